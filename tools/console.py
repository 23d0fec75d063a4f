"""What the tools print, and how they end."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from tqdm import tqdm

from edge.errors import FoveagateError, UsageError

Item = TypeVar("Item")


def progress(items: Iterable[Item], noun: str) -> Iterable[Item]:
    return tqdm(items, unit=f" {noun}", delay=1, disable=None, leave=False)


def say(text: str) -> None:
    tqdm.write(text, sys.stdout)
    sys.stdout.flush()


def note(text: str) -> None:
    tqdm.write(text, sys.stderr)


def result(as_json: bool, record: Mapping[str, object], text: str) -> None:
    say(json.dumps(record) if as_json else text)


def exit_status(command: Callable[[], int]) -> int:
    try:
        return command()
    except (FoveagateError, OSError) as error:
        note(str(error))
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130
