"""Enrolment and identification on an emulated Pi 4 processor, with Bookworm's versions."""

import json
import os
import subprocess
import sys

import pytest

from edge.vision.photos import people_in

pytestmark = pytest.mark.slow

RESIDENTS, STRANGERS = ["p051", "p052"], ["p053", "p054"]
# One process for all the commands, because emulated imports are slow.
COMMANDS = """
import json, platform, sys
from edge.cli.main import main
for command in json.loads(sys.argv[1]):
    assert main(command) == 0, command
print(json.dumps({"machine": platform.machine()}))
"""


@pytest.fixture(scope="module")
def emulated(root):
    python = root / ".venv-aarch64/python"
    if not python.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs .ci/aarch64 to have run")
    return python


@pytest.mark.parametrize("with_networks", [False, True])
def test_the_decisions_are_those_of_this_machine(root, shared, emulated, tmp_path, with_networks):
    photos = people_in(shared / "faces/faces96")
    commands = [["models", "install", "--from", shared / "models"]] * with_networks
    commands += [["enrol", name, *photos[name][:5]] for name in RESIDENTS]
    commands += [["identify", "--json", *(photos[name][6] for name in RESIDENTS + STRANGERS)]]

    def run(python, state):
        words = [["--state", str(tmp_path / state), *map(str, command)] for command in commands]
        out = subprocess.check_output([python, "-c", COMMANDS, json.dumps(words)], cwd=root)
        return [json.loads(line) for line in out.splitlines() if line.startswith(b"{")]

    (*here, _), (*there, board) = run(sys.executable, "here"), run(emulated, "there")
    assert board == {"machine": "aarch64"}
    assert [record["person"] for record in there] == [*RESIDENTS, None, None]
    for ours, theirs in zip(here, there, strict=True):
        assert (theirs["person"], theirs["reason"]) == (ours["person"], ours["reason"])
        assert theirs["box"] == pytest.approx(ours["box"], abs=1)
        best = ours["candidates"][0]["score"]
        assert theirs["candidates"][0]["score"] == pytest.approx(best, abs=0.05)
