"""Questions, which are asked only on a terminal."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import click

from edge.errors import InputError, UsageError
from edge.terminal import Problems, note

if TYPE_CHECKING:
    from edge.admin.people.identity import Question

_SKIP = "skip"
MAX_NAMES = 50
MAX_SECRET = 4096  # bytes


def secret(what: str, *, new: bool) -> str:
    """A secret is typed unseen, or else it is the first line of standard input."""
    if sys.stdin.isatty():
        prompt = f"New {what}" if new else what.capitalize()
        return click.prompt(prompt, hide_input=True, confirmation_prompt=new, err=True)
    try:
        lines = sys.stdin.buffer.readline(MAX_SECRET).decode("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise UsageError(f"the {what} on standard input is not UTF-8 text") from None
    if not (lines and lines[0]):
        raise UsageError(f"give the {what} on standard input, or run this on a terminal")
    return lines[0]


def agrees(question: str, default: bool = False) -> bool:
    return sys.stdin.isatty() and click.confirm(question, default, err=True)


def choose(question: str, choices: Mapping[str, str], default: str | None = None) -> str:
    note("\n".join([question, *(f"  {key}: {words}" for key, words in choices.items())]))
    kind = click.Choice([str(each) for each in choices])
    return click.prompt("Your answer", default, type=kind, err=True)


def go_ahead(question: str) -> None:
    if sys.stdin.isatty() and not agrees(question):
        raise InputError("nothing was changed")


def wait_for_enter(instruction: str) -> None:
    note(instruction)
    if sys.stdin.isatty():
        click.prompt("Press Enter when you are ready", default="", show_default=False, err=True)


def listing(names: list[str]) -> str:
    more = len(names) - MAX_NAMES
    return ", ".join(names[:MAX_NAMES]) + f" and {more} more" * (more > 0) or "nobody"


def ask(questions: Sequence[Question]) -> dict[str, str]:
    """Puts each open question, and gives the answers by their keys."""
    answers = {}
    for each in questions if sys.stdin.isatty() else ():
        if not each.answer:
            answers[each.key] = choose(each.text, {**each.choices, _SKIP: "Leave them out"}, _SKIP)
    return {key: answer for key, answer in answers.items() if answer != _SKIP}


def report_unanswered(questions: Sequence[Question], problems: Problems) -> None:
    for each in questions:
        if not each.answer:
            options = " or ".join(f"--answer {each.key}={choice}" for choice in each.choices)
            outcome = "They are left out, and keep any access that they have"
            problems.report(InputError(f"{each.text} {outcome}, unless you give {options}"))
