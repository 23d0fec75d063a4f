"""How a command reports: results on standard output, the rest on standard error, and a status.

`foveagate --help` imports this module, so whatever is slow to import is imported on use.
"""

import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from edge.errors import FoveagateError, InputError, UsageError, in_words

Item = TypeVar("Item")


def progress(items: Iterable[Item], noun: str, total: int | None = None) -> Iterable[Item]:
    """Shows a bar on a terminal, once the work has taken a second."""
    from tqdm import tqdm

    return tqdm(items, total=total, unit=f" {noun}", delay=1, disable=None, leave=False)


def say(text: str) -> None:
    from tqdm import tqdm

    encoding = sys.stdout.encoding or "utf-8"  # a file's name need not be valid text
    tqdm.write(text.encode(encoding, "backslashreplace").decode(encoding), sys.stdout)
    sys.stdout.flush()


def note(text: str) -> None:
    from tqdm import tqdm

    tqdm.write(text, sys.stderr)


def result(as_json: bool, record: Mapping[str, object], text: str) -> None:
    import json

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


def exit_status(command: Callable[[], int]) -> int:
    try:
        return command()
    except UsageError as error:
        return _fail(error, 2)
    except FoveagateError as error:
        return _fail(error, 1)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        return _fail(in_words(error), 1)
    except KeyboardInterrupt:
        return _fail("interrupted", 130)
    except Exception as error:
        import sqlite3

        from edge.store.database import cause

        if not isinstance(error, sqlite3.Error):
            raise
        return _fail(cause(error), 1)


def _fail(why: object, status: int) -> int:
    print(f"foveagate: {why}", file=sys.stderr)
    return status
