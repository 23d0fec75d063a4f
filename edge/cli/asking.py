"""Questions, which are asked only on a terminal."""

import sys

import click

from edge.errors import InputError, UsageError
from edge.terminal import note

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


def agrees(question: str) -> bool:
    return sys.stdin.isatty() and click.confirm(question, err=True)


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
