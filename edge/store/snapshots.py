"""Copies of the store from before an import, a restore or an upgrade. Each is a state folder.

A copy stays in the format that it was made in, which the version of that time must still read.
"""

import os
import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from edge.store import reserve
from edge.store.database import FILE_NAME, format_of
from edge.store.migration import token_in_format_1
from edge.store.names import digest, name_digests, name_key

FOLDER_NAME = "kept"
DAMAGED = "damaged"
MAX_COPIES = 3  # for each kind of occasion
# A PIN is counted on the disk, and would wait behind one sync of the whole copy.
_SYNC_PAGES = 2048
_FORGET = (
    "UPDATE former_people SET name = NULL, name_key = NULL WHERE token = ?",
    "UPDATE revocations SET limits = '{}' WHERE subject = ?",
    "DELETE FROM traces WHERE person = ?",
)


class Erasure(NamedTuple):
    token: str
    name_digest: bytes
    whole: bool  # or only their faces
    face: bytes | None  # the digest of the only face to go


class _Row(NamedTuple):
    key: str | int  # what the copy's other tables know them by
    token: str
    name: str


class Snapshots:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def take(self, occasion: str) -> Path:
        """Copies what is committed, whole or not at all. It needs no lock."""
        number = max(self._numbered(occasion), default=0) + 1
        place = self._place(f"before-{occasion}-{number}")
        try:
            (place / "taken").touch(0o600)  # an erasure changes the time of the copy itself
            copy_store(self._folder, place)
        except BaseException:
            shutil.rmtree(place)
            raise
        return place

    def before(self, occasion: str) -> list[Path]:
        """The newest first."""
        places = [place for _, place in sorted(self._numbered(occasion).items(), reverse=True)]
        return [place for place in places if (place / FILE_NAME).exists()]

    def prune(self, occasion: str) -> None:
        for _, place in sorted(self._numbered(occasion).items())[:-MAX_COPIES]:
            shutil.rmtree(place)

    def set_aside(self) -> Path:
        """Moves a store that cannot be opened out of the way."""
        place = self._place(DAMAGED)
        for path in sorted(self._folder.glob(f"{FILE_NAME}*"), reverse=True):  # its journals first
            path.replace(place / path.name)
        return place

    def traces(self, name: str) -> tuple[set[str], dict[str, list[bytes]]]:
        """The tokens that the copies have under this name, and the digests of each one's faces."""
        tokens: set[str] = set()
        faces: dict[str, list[bytes]] = defaultdict(list)
        key = name_key(name)

        def look(copy: sqlite3.Connection) -> None:
            digests = "digest, source_digest" if format_of(copy) > 2 else "sha256(crop)"
            for row in _people(copy):
                if name_key(row.name) == key:
                    tokens.add(row.token)
                    for face in copy.execute(
                        f"SELECT {digests} FROM faces WHERE person = ?", [row.key]
                    ):
                        faces[row.token] += filter(None, face)

        for place in self._places():
            _within(place, look)
        return tokens, faces

    def erase(self, erasures: list[Erasure]) -> None:
        def delete(copy: sqlite3.Connection) -> None:
            for pragma in "journal_mode=DELETE", "secure_delete=ON", "foreign_keys=ON":
                copy.execute(f"PRAGMA {pragma}")
            with copy:
                _erase(copy, erasures)

        for place in self._places():
            if not reserve.with_room(self._folder, partial(_within, place, delete)):
                shutil.rmtree(place)  # it cannot be edited, and must not go on holding them

    def _places(self) -> list[Path]:
        return sorted((self._folder / FOLDER_NAME).glob("*/"))

    def _numbered(self, occasion: str) -> dict[int, Path]:
        ends = {place: place.name.removeprefix(f"before-{occasion}-") for place in self._places()}
        return {int(end): place for place, end in ends.items() if end.isdecimal()}

    def _place(self, label: str) -> Path:
        for place in self._folder / FOLDER_NAME, self._folder / FOLDER_NAME / label:
            place.mkdir(0o700, exist_ok=True)
        return place


def time_taken(place: Path) -> float:
    return min(file.stat().st_mtime for file in place.iterdir())


def copy_store(source: Path, target: Path) -> None:
    """From one state folder to a new one, in its own format, even while the door runs."""
    target.mkdir(0o700, parents=True, exist_ok=True)
    draft = target / "draft"
    draft.unlink(missing_ok=True)
    draft.touch(0o600)
    with (
        closing(sqlite3.connect(source / FILE_NAME, 30)) as store,
        draft.open("r+b") as file,
        closing(sqlite3.connect(draft)) as copy,
    ):
        store.executescript("BEGIN; PRAGMA user_version")  # or each change would start it again
        store.backup(copy, pages=_SYNC_PAGES, progress=lambda *_: os.fsync(file.fileno()))
        copy.execute("PRAGMA journal_mode=DELETE")
    for log in target.glob(f"{FILE_NAME}-*"):  # of the copy that this one replaces
        log.unlink()
    draft.replace(target / FILE_NAME)


def _people(copy: sqlite3.Connection) -> list[_Row]:
    match format_of(copy):
        case 0:
            return []
        case 1:
            rows = copy.execute("SELECT id, name FROM people")
            return [_Row(id, token_in_format_1(id, name), name) for id, name in rows]
        case 2:
            query = "SELECT id, lower(hex(token)), name FROM people"
        case _:
            query = "SELECT token, token, name FROM people"
    return list(map(_Row._make, copy.execute(query)))


def _erase(copy: sqlite3.Connection, erasures: list[Erasure]) -> None:
    found = format_of(copy)
    # Format 1 has no tokens, and the upgrade to format 2 made random ones.
    keys = {
        name_digests(row.name)[0] if found == 1 else row.token: row.key for row in _people(copy)
    }
    keys |= {row.token: row.key for row in _people(copy)} if found == 1 else {}
    for token, name_digest, whole, face in erasures:
        if whole and found > 2:
            for statement in _FORGET:
                copy.execute(statement, [token])
        if (key := keys.get(token, keys.get(name_digest))) is None:
            continue
        copy.execute("DELETE FROM templates WHERE person = ?", [key])
        copy.execute(
            "DELETE FROM faces WHERE person = ?1 AND (?2 IS NULL OR sha256(crop) = ?2)", [key, face]
        )
        if whole:
            copy.execute(f"DELETE FROM people WHERE {'token' if found > 2 else 'id'} = ?", [key])


def _within(place: Path, work: Callable[[sqlite3.Connection], None]) -> bool:
    """Whether the copy is sound."""
    if place.name == DAMAGED or not (place / FILE_NAME).exists():
        return False
    try:
        with closing(sqlite3.connect(place / FILE_NAME, 30)) as copy:
            copy.create_function("sha256", 1, digest)
            work(copy)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL):
            raise
        return False
    return True
