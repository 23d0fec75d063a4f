import re

import pytest

from edge.access.reasons import Reason
from edge.cli.main import foveagate


def words_of(command):
    yield from (each.opts[0] for each in command.params if each.param_type_name == "option")
    for name, each in getattr(command, "commands", {}).items():
        yield name
        yield from words_of(each)


@pytest.mark.parametrize("words", [set(words_of(foveagate)), set(Reason)])
def test_the_manual_has_every_command_option_and_reason(root, words):
    quoted = " ".join(re.findall(r"`([^`]+)`", (root / "docs/commands.md").read_text("utf-8")))
    assert words - set(re.findall(r"[\w-]+", quoted)) == set()
