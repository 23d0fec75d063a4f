"""Results go to standard output; progress and complaints to standard error."""

import io
import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from tqdm import tqdm

from edge.errors import InputError

Item = TypeVar("Item")


def progress(items: Iterable[Item], noun: str, total: int | None = None) -> Iterable[Item]:
    """A bar, on a terminal, once the work has taken a second."""
    return tqdm(items, total=total, unit=f" {noun}", delay=1, disable=None, leave=False)


def say(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"  # a file's name need not be valid text
    tqdm.write(text.encode(encoding, "backslashreplace").decode(encoding), sys.stdout)
    sys.stdout.flush()


def note(text: str) -> None:
    tqdm.write(text, sys.stderr)


def result(as_json: bool, record: Mapping[str, object], text: str) -> None:
    say(json.dumps(record) if as_json else text)


def write_lines(lines: Iterable[str], encoding: str) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace", newline="")
    sys.stdout.writelines(lines)
    sys.stdout.flush()


def write_csv(lines: Iterable[str]) -> None:
    write_lines(lines, "utf-8")


def count(number: int, one: str, many: str) -> str:
    return f"{number} {one if number == 1 else many}"


class Problems:
    """Reports each unusable input on a line of its own, and lets the work go on."""

    def __init__(self) -> None:
        self.status = 0

    @contextmanager
    def reported(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.report(error)

    def report(self, error: InputError) -> None:
        note(str(error))
        self.status = 1
