"""A file that holds some of the disk back, so that a full disk cannot stop a revocation."""

import errno
import os
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

FILE_NAME = "reserve"
SIZE, STEP = 8 << 20, 256 << 10  # bytes
_NO_ROOM = {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE, sqlite3.SQLITE_IOERR_WRITE}

Result = TypeVar("Result")


def top_up(folder: Path) -> None:
    """Makes the reserve whole if the disk has room to spare, or takes back what it has lent."""
    path = folder / FILE_NAME
    missing, free = SIZE - _size(path), shutil.disk_usage(folder).free
    if missing > 0 and (path.exists() or free > 2 * SIZE):
        with suppress(OSError):
            path.touch(0o600)
            with path.open("ab") as file:
                file.write(bytes(min(missing, free)))


def fault(folder: Path) -> str | None:
    """Gives the words to tell the owner while the disk is too full for the reserve."""
    if shutil.disk_usage(folder).free + _size(folder / FILE_NAME) >= SIZE + STEP:
        return None
    return "the disk is full, so free some space; PINs and revocations work from a small reserve"


def with_room(folder: Path, attempt: Callable[[], Result], leave: int = 0) -> Result:
    """Tries again for as long as the disk is full and more than `leave` bytes are held back.

    Whatever filled the disk would take what is left over, so that goes back at once.
    """
    path, has_lent = folder / FILE_NAME, False
    while True:
        try:
            result = attempt()
        except (sqlite3.OperationalError, OSError) as error:
            if not is_full(error) or _size(path) <= leave:
                raise
            os.truncate(path, max(0, _size(path) - STEP))
            has_lent = True
        else:
            if has_lent:
                top_up(folder)
            return result


def is_full(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return getattr(error, "sqlite_errorcode", None) in _NO_ROOM


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
