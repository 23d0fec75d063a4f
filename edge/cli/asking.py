"""Questions, which are asked only on a terminal."""

import getpass
import sys

from edge.errors import InputError, UsageError
from edge.terminal import note

MAX_NAMES = 50
MAX_SECRET = 4096  # bytes


def secret(what: str, *, new: bool) -> str:
    """Typed unseen, or else the first line of standard input."""
    if not sys.stdin.isatty():
        try:
            lines = sys.stdin.buffer.readline(MAX_SECRET).decode("utf-8-sig").splitlines()
        except UnicodeDecodeError:
            raise UsageError(f"the {what} on standard input is not UTF-8 text") from None
        if not (lines and lines[0]):
            raise UsageError(f"give the {what} on standard input, or run this on a terminal")
        return lines[0]
    typed = getpass.getpass(f"{'New ' + what if new else what.capitalize()}: ")
    if new and getpass.getpass("Once more: ") != typed:
        raise InputError(f"the two {what}s differ; nothing was changed")
    return typed


def agrees(question: str) -> bool:
    return sys.stdin.isatty() and _answer(f"{question} [y/N] ").lower() in ("y", "yes")


def go_ahead(question: str) -> None:
    if sys.stdin.isatty() and not agrees(question):
        raise InputError("nothing was changed")


def wait_for_enter(instruction: str) -> None:
    note(instruction)
    if sys.stdin.isatty():
        _answer("Press Enter when you are ready. ")


def listing(names: list[str]) -> str:
    more = len(names) - MAX_NAMES
    return ", ".join(names[:MAX_NAMES]) + f" and {more} more" * (more > 0) or "nobody"


def _answer(question: str) -> str:
    print(question, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()
