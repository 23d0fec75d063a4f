"""Opens the SQLite file safely, and says what its errors mean."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from edge.errors import DamagedStoreError, FoveagateError, UsageError
from edge.store import reserve
from edge.store.schema import FORMAT

FILE_NAME, LEDGER_NAME = "foveagate.db", "ledger"
DAMAGED = "the store is damaged, so run `foveagate restore` with a backup"
_UNWRITABLE = "the disk is read-only, or this user may not write there (try sudo)"
_DAMAGE = sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB
_CAUSES = {
    **dict.fromkeys(_DAMAGE, DAMAGED),
    sqlite3.SQLITE_READONLY: _UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: _UNWRITABLE,
    sqlite3.SQLITE_FULL: "the disk is full, so free some space",
    sqlite3.SQLITE_IOERR: "the disk is full, read-only or failing",
    sqlite3.SQLITE_BUSY: "another command is changing the store, so try again",
}


def exists(folder: Path) -> bool:
    """Says whether the folder has a store. A lost store is an error, not an empty door."""
    path = folder / FILE_NAME
    if folder.is_file():
        raise UsageError(f"{folder} is a file; the state is a folder")
    was_used = any((folder / name).exists() for name in (LEDGER_NAME, reserve.FILE_NAME))
    if path.stat().st_size if path.exists() else not was_used:
        return path.exists()
    raise DamagedStoreError(
        f"{path}: the store is {'empty' if path.exists() else 'missing'}, so run `foveagate "
        "restore` with a backup; to start again with nobody, delete all that is in its folder "
        "and run the installer again"
    )


def open_file(folder: Path, found: bool, writable: bool, timeout: float) -> sqlite3.Connection:
    """If there is no store and none may be created, this gives an empty one in memory."""
    if not writable:
        return _connect_read_only(folder / FILE_NAME, timeout) if found else connect(":memory:", 0)
    if not found:
        _create_file(folder)
    return connect((folder / FILE_NAME).resolve(), timeout)


def _create_file(folder: Path) -> None:
    """The file appears whole, so that one of no bytes can only be damage."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    draft = folder / f".{FILE_NAME}.{os.urandom(4).hex()}"
    try:
        draft.touch(0o600)
        with closing(sqlite3.connect(draft)) as connection:
            connection.execute("PRAGMA journal_mode=WAL")
        os.link(draft, folder / FILE_NAME)
    except FileExistsError:
        pass  # another process was quicker
    finally:
        draft.unlink(missing_ok=True)


def connect(target: Path | str, timeout: float) -> sqlite3.Connection:
    return sqlite3.connect(target, timeout, isolation_level=None, check_same_thread=False, uri=True)


def _connect_read_only(path: Path, timeout: float) -> sqlite3.Connection:
    """An older format is copied to a temporary file, so that its upgrade leaves `path` alone."""
    is_in_use = any(path.parent.glob(f"{path.name}-*"))  # or else SQLite would leave a log there
    original = connect(f"{path.resolve().as_uri()}?mode=ro&immutable={int(not is_in_use)}", timeout)
    if format_of(original) >= FORMAT:
        return original
    with closing(original):
        original.backup(copy := connect("", timeout))
    return copy


def make_durable(connection: sqlite3.Connection) -> None:
    # FULL, because a power cut must not undo a removal.
    for pragma in "journal_mode=WAL", "synchronous=FULL", "secure_delete=ON":
        connection.execute(f"PRAGMA {pragma}")


def format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def cause(error: sqlite3.Error) -> str:
    """Says what went wrong and what to do. Only a fault that nobody foresaw quotes SQLite."""
    return _CAUSES.get(_code(error), f"the store has met an unexpected fault ({error})")


def is_damage(error: Exception) -> bool:
    return isinstance(error, DamagedStoreError) or _code(error) in _DAMAGE


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def unopenable(path: Path, error: sqlite3.Error) -> FoveagateError:
    kind = DamagedStoreError if is_damage(error) else FoveagateError
    return kind(f"{path}: the store cannot be opened: {cause(error)}")
