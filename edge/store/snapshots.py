"""Copies of the store from before an import, a restore or an upgrade. Each is a state folder."""

import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from edge.store import reserve
from edge.store.database import FILE_NAME
from edge.store.names import digest, name_key

FOLDER_NAME = "kept"
DAMAGED = "damaged"
MAX_COPIES = 3  # for each kind of occasion
_NAMED = "name_key IN (?1, replace(?1, char(0x27), char(0x2019)))"  # format 1 has either apostrophe
_THEIRS = f"person IN (SELECT id FROM people WHERE {_NAMED})"


def keep(folder: Path, occasion: str) -> Path:
    """Copies what is committed, whole or not at all."""
    place = _place(folder, f"before-{occasion}-{max(_numbered(folder, occasion), default=0) + 1}")
    draft = place / "draft"
    try:
        draft.touch(0o600)
        with (
            closing(sqlite3.connect(folder / FILE_NAME)) as store,
            closing(sqlite3.connect(draft)) as copy,
        ):
            store.backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")
        draft.replace(place / FILE_NAME)
    except BaseException:
        shutil.rmtree(place)
        raise
    return place


def is_from_before(occasion: str, place: Path) -> bool:
    return place.resolve().name.startswith(f"before-{occasion}-")


def prune(folder: Path, occasion: str) -> None:
    for _, place in sorted(_numbered(folder, occasion).items())[:-MAX_COPIES]:
        shutil.rmtree(place)


def set_aside(folder: Path) -> Path:
    """Moves a store that cannot be opened out of the way."""
    place = _place(folder, DAMAGED)
    for path in sorted(folder.glob(f"{FILE_NAME}*"), reverse=True):  # the store after its journals
        path.replace(place / path.name)
    return place


def traces(folder: Path, name: str) -> tuple[set[bytes], set[bytes]]:
    """The tokens, and the digests of the faces, that the copies hold under this name."""
    tokens: set[bytes] = set()
    faces: set[bytes] = set()

    def look(copy: sqlite3.Connection) -> None:
        copy.row_factory, key = sqlite3.Row, [name_key(name)]
        people = map(dict, copy.execute(f"SELECT * FROM people WHERE {_NAMED}", key))
        tokens.update(person["token"] for person in people if "token" in person)
        crops = copy.execute(f"SELECT crop FROM faces WHERE {_THEIRS}", key)
        faces.update(digest(crop) for (crop,) in crops)

    for place in _places(folder):
        _within(place, look)
    return tokens, faces


def erase(folder: Path, name: str, faces_only: bool) -> None:
    deletions = [f"DELETE FROM {table} WHERE {_THEIRS}" for table in ("templates", "faces")]
    deletions += [] if faces_only else [f"DELETE FROM people WHERE {_NAMED}"]

    def delete(copy: sqlite3.Connection) -> None:
        for pragma in "journal_mode=DELETE", "secure_delete=ON", "foreign_keys=ON":
            copy.execute(f"PRAGMA {pragma}")
        with copy:
            for deletion in deletions:
                copy.execute(deletion, [name_key(name)])

    for place in _places(folder):
        if not reserve.with_room(folder, partial(_within, place, delete)):
            shutil.rmtree(place)  # it cannot be edited, and must not go on holding them


def _within(place: Path, work: Callable[[sqlite3.Connection], None]) -> bool:
    """Whether the copy is sound. Plain SQL leaves it in the format that its version reads."""
    if place.name == DAMAGED or not (place / FILE_NAME).exists():
        return False
    try:
        with closing(sqlite3.connect(place / FILE_NAME, 30)) as copy:
            work(copy)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL):
            raise
        return False
    return True


def _places(folder: Path) -> list[Path]:
    return sorted((folder / FOLDER_NAME).glob("*/"))


def _numbered(folder: Path, occasion: str) -> dict[int, Path]:
    ends = {place: place.name.removeprefix(f"before-{occasion}-") for place in _places(folder)}
    return {int(end): place for place, end in ends.items() if end.isdecimal()}


def _place(folder: Path, label: str) -> Path:
    for place in folder / FOLDER_NAME, folder / FOLDER_NAME / label:
        place.mkdir(0o700, exist_ok=True)
    return place
