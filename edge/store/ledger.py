"""Every revocation again, in a file beside the store, so that they outlive its damage."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from edge.store import reserve
from edge.store.names import digest

FILE_NAME = "ledger"


class Kind(StrEnum):
    PERSON = "person"  # the most that they may do from now on
    GROUP = "group"  # the most that it allows
    SETTING = "setting"
    REMOVED = "removed"  # a person, for good
    ERASED = "erased"  # faces, a PIN or a lost card, which its tombstones stand for
    EXPELLED = "expelled"  # a door


class Revocation(NamedTuple):
    """It names nobody, and is plain JSON."""

    mark: str  # random; a backup that lacks it was made before it, or on another card
    kind: str
    subject: str  # a token, or the key of a setting
    limits: dict[str, Any]
    tombstones: list[str]  # in hexadecimal


def append(folder: Path, revocations: Iterable[Revocation]) -> None:
    # Each begins a line, so that one that was torn spoils no other.
    text = "".join(f"\n{json.dumps(each)}" for each in revocations).encode()

    def write() -> None:
        with open(folder / FILE_NAME, "ab", opener=_private) as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())

    with suppress(OSError):  # the change itself has been made
        reserve.with_room(folder, write)


def read(folder: Path) -> list[Revocation]:
    """The oldest first."""
    path = folder / FILE_NAME
    lines = path.read_text(errors="replace").splitlines() if path.exists() else []
    revocations = []
    for number, line in enumerate(lines):
        with suppress(ValueError, TypeError, KeyError):
            is_json = line.startswith("[")
            revocations.append(
                Revocation(*json.loads(line)) if is_json else _from_words(number, line)
            )
    return revocations


def _from_words(number: int, line: str) -> Revocation:
    """Format 2 wrote a token and one word."""
    token, word = line.split()
    mark = digest(f"{number} {line}".encode()).hex()[:32]
    if word == "removed":
        return Revocation(mark, Kind.REMOVED, token, {}, [])
    rules = {"suspended": {"suspended": True, "resumed": False}[word], "pin_alone": True}
    return Revocation(mark, Kind.PERSON, token, {"rules": rules}, [])


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
