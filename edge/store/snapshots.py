"""Copies of the store that an upgrade or a restore has set aside. Each is a state folder."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from edge.store import database
from edge.store.database import FILE_NAME

FOLDER_NAME = "kept"
# A PIN is counted on the disk, and would wait behind one sync of the whole copy.
_SYNC_PAGES = 2048


def set_aside(folder: Path) -> Path:
    """Moves a store that cannot be opened out of the way."""
    place = folder / FOLDER_NAME / "damaged"
    place.mkdir(0o700, exist_ok=True)
    for path in sorted(folder.glob(f"{FILE_NAME}*"), reverse=True):  # its journals first
        path.replace(place / path.name)
    return place


def delete_all(folder: Path) -> None:
    """An erasure calls this, since each copy may hold what was erased."""
    for place in (folder / FOLDER_NAME).glob("*/"):
        shutil.rmtree(place, ignore_errors=True)


def setup_of(folder: Path) -> str:
    """Reads the set-up of a store of any format, without upgrading it."""
    with closing(database.connect(folder / FILE_NAME, 30)) as sql:
        found = database.format_of(sql)
        query = f"SELECT setup FROM {'store' if found > 2 else 'door'}"
        return str(sql.execute(query).fetchone()[0]) if found else "embedded"


def copy_store(source: Path, target: Path) -> None:
    """Copies a store to a new state folder, in its own format, even while the door runs."""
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
