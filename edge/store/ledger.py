"""Every revocation again, in a file beside the store, so that they outlive its damage."""

import json
import os
import re
import zlib
from collections.abc import Collection, Iterable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from edge.store import reserve
from edge.store.names import digest

FILE_NAME = "ledger"
_PERSON_LINE = re.compile(rb'^\["\w+", "person", "(?P<token>\w+)".*', re.MULTILINE)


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
    lines = (json.dumps(each) for each in revocations)
    text = "".join(f"\n{line} {zlib.crc32(line.encode())}" for line in lines).encode()

    def write() -> None:
        with open(folder / FILE_NAME, "ab", opener=_private) as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())

    with suppress(OSError):  # the change itself has been made
        reserve.with_room(folder, write)


def erase_limits(folder: Path, tokens: Collection[str]) -> None:
    """Of people who are erased. It blanks their lines in place, so no other is ever at risk."""
    if not (tokens and (folder / FILE_NAME).exists()):
        return
    with (folder / FILE_NAME).open("r+b") as file:
        for line in _PERSON_LINE.finditer(file.read()):
            if line["token"].decode() in tokens:
                file.seek(line.start())
                file.write(b" " * len(line[0]))
        file.flush()
        os.fsync(file.fileno())


def read(folder: Path) -> list[Revocation]:
    """The oldest first, without the lines that are damaged."""
    path = folder / FILE_NAME
    lines = path.read_text(errors="replace").splitlines() if path.exists() else []
    revocations = []
    for number, line in enumerate(lines):
        text, _, end = line.rpartition(" ")
        if text and end == str(zlib.crc32(text.encode())):
            revocations.append(Revocation(*json.loads(text)))
        elif end in ("removed", "suspended", "resumed") and re.fullmatch("[0-9a-f]{32}", text):
            revocations.append(_from_format_2(number, text, end))
    return revocations


def _from_format_2(line: int, token: str, word: str) -> Revocation:
    mark = digest(f"{line} {token} {word}".encode()).hex()[:32]
    if word == "removed":
        return Revocation(mark, Kind.REMOVED, token, {}, [])
    rules = {"suspended": word == "suspended", "pin_alone": True}
    return Revocation(mark, Kind.PERSON, token, {"rules": rules}, [])


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
