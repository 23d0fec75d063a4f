import subprocess
import sys

import pytest

from edge import __version__

EVERY_HELP = """
import sys
before = set(sys.modules)
from edge.cli.main import foveagate, main

def ask(command, *words):
    assert main([*words, "--help"]) == 0
    for name, each in getattr(command, "commands", {}).items():
        ask(each, *words, name)

ask(foveagate)
print(*{name.split(".")[0] for name in set(sys.modules) - before}, file=sys.stderr)
"""


def test_no_help_imports_a_library_but_click(root):
    line = [sys.executable, "-c", EVERY_HELP]
    done = subprocess.run(line, cwd=root, capture_output=True, text=True, check=True)
    assert "Usage: foveagate doors join" in done.stdout
    assert set(done.stderr.split()) - sys.stdlib_module_names == {"click", "edge"}


def test_the_version_is_printed(foveagate):
    done = foveagate("--version")
    assert (done.status, done.out) == (0, f"foveagate {__version__}\n")


@pytest.mark.parametrize(
    "line",
    [
        "", "nonsense", "people --nonsense", "people --json --csv", "events --json --csv",
        "report --json --csv", "events --limit -1", "hold", "hold 0 --end", "hold soon", "pin",
        "pin ann --missing", "card ann 1 --tap", "card ann --tap --revoke", "backup", "explain",
        "faces ann --remove 1 --remove-learned", "unlock-hours always --off", "models", "enrol",
        "demo --camera 0 --faces .", "admin ann --remove --role admin", "holidays --close",
        "holidays --close 2030-01-01 2030-01-02 2030-01-03", "snapshot put-back a b",
    ],
)  # fmt: skip
def test_a_wrong_command_line_has_status_2_and_makes_no_store(foveagate, state, line):
    done = foveagate(*line.split())
    assert (done.status, done.out, bool(done.err), state.exists()) == (2, "", True, False)


def test_options_may_stand_between_the_arguments(foveagate, photos):
    first, second = sorted((photos / "ann").iterdir())[:2]
    done = foveagate("enroll", "--new", "ann", "--no-pin", first, "--hours", "always", second)
    assert (done.status, done.out) == (0, "ann: enrolled, 2 faces\n")


def test_a_new_password_is_asked_for_until_it_is_typed_twice_alike(foveagate, monkeypatch):
    answers = ["a long password", "a long pasword", "a long password", "a long password"]
    monkeypatch.setattr("click.termui.hidden_prompt_func", lambda _: answers.pop(0))
    sys.stdin.isatty = lambda: True
    done = foveagate("admin", "ann")
    assert (done.out, answers) == ("ann: password set\n", [])


def test_the_end_of_input_is_no_answer_to_a_question(foveagate, store, photos):
    sys.stdin.isatty = lambda: True
    done = foveagate("enrol", "ann", photos / "ann")
    assert (done.status, done.out, "interrupted" in done.err) == (130, "", True)
