import re

import pytest

from edge.access.reasons import Reason
from edge.cli.parser import build_parser


def words_of(parser):
    for action in parser._actions:
        yield from action.option_strings[:1]
        if isinstance(action.choices, dict):
            for name, command in action.choices.items():
                yield name
                yield from words_of(command)


@pytest.mark.parametrize("words", [set(words_of(build_parser())) - {"-h"}, set(Reason)])
def test_the_manual_has_every_command_option_and_reason(root, words):
    quoted = " ".join(re.findall(r"`([^`]+)`", (root / "docs/commands.md").read_text("utf-8")))
    assert words - set(re.findall(r"[\w-]+", quoted)) == set()
