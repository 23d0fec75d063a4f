"""One connection to a store's file, with its transactions, and the base of the repositories."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from edge.errors import DamagedStoreError, FoveagateError
from edge.store import database, reserve
from edge.store.database import DAMAGED, FILE_NAME

Result = TypeVar("Result")
_NESTED = nullcontext()


@dataclass
class Transaction:
    """This is what the open transaction has done so far."""

    revision: int | None = None
    change: int | None = None  # the id under which an admin can undo it
    clock: int | None = None  # the latest count in any stamp
    written: list[tuple[str, Any, Any]] = field(default_factory=list)  # subject, before, after
    erases: bool = False


class Connection:
    def __init__(self, folder: Path, sql: sqlite3.Connection, timeout: float, writable: bool):
        self.folder, self.sql, self.timeout, self.is_writable = folder, sql, timeout, writable
        self.current, self._path = Transaction(), folder / FILE_NAME
        self._opened = self._inode()

    def transaction(self) -> AbstractContextManager[None]:
        """Does all or nothing, with no other writer between. Inside another, it is part of that."""
        return _NESTED if self.sql.in_transaction else self._transaction()

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self.sql.execute("BEGIN IMMEDIATE")
        self.current = Transaction()
        try:
            with self.sql:
                yield
                self._before_commit()
            self._after_commit()
        finally:
            self.current = Transaction()

    def with_disk_reserve(self, change: Callable[[], Result], leave: int = 0) -> Result:
        """Runs one transaction that a full disk must not stop. `change` may be called again."""
        if self.sql.in_transaction:
            return change()

        def attempt() -> Result:
            with self.transaction():
                return change()

        try:
            return attempt()
        except sqlite3.OperationalError as error:
            if not reserve.is_full(error):
                raise
        with suppress(sqlite3.OperationalError):  # so that the log is used again from its start
            reserve.with_room(self.folder, lambda: self._checkpoint("RESTART"), leave)
        return reserve.with_room(self.folder, attempt, leave)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Makes every read inside see the same revision."""
        if self.sql.in_transaction:
            yield
            return
        self.sql.execute("BEGIN")
        with self.sql:
            yield

    def revision(self) -> int:
        """Gives a number that rises with each change to a record, a face or a template."""
        if self._inode() != self._opened:  # or the door would go on admitting from the old file
            raise FoveagateError(f"{self.folder}: the store was deleted or replaced while in use")
        return int(self.sql.execute("SELECT revision FROM store").fetchone()[0])

    def raise_revision(self) -> int:
        """Raises the revision, but only once in each transaction."""
        if self.current.revision is None:
            self.sql.execute("UPDATE store SET revision = revision + 1")
            self.current.revision = self.revision()
        return self.current.revision

    def require_whole(self) -> None:
        """Reads every page, and raises an error if one is damaged."""
        try:
            finding = self.sql.execute("PRAGMA quick_check(1)").fetchone()[0]
        except sqlite3.DatabaseError as error:
            if not database.is_damage(error):
                raise
            finding = str(error)
        if finding != "ok":
            raise DamagedStoreError(f"{self.folder / FILE_NAME}: {DAMAGED}")

    def flush(self, seconds: float = 0, leave: int = 0) -> bool:
        """Empties the write-ahead log, which holds deleted pages until this has succeeded.

        It waits up to `seconds` for readers, and does not hold the write lock meanwhile.
        """
        deadline = time.monotonic() + seconds
        while not reserve.with_room(self.folder, lambda: self._checkpoint("TRUNCATE"), leave):
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.05)
        if (self.folder / reserve.FILE_NAME).exists():
            reserve.top_up(self.folder)  # before whatever fills the disk takes the log's room
        return True

    def _before_commit(self) -> None:
        """A subclass finishes the transaction's work here."""

    def _after_commit(self) -> None:
        """A subclass does here what must wait until the transaction is on the disk."""

    def _checkpoint(self, mode: str) -> bool:
        self.sql.execute("PRAGMA busy_timeout = 0")
        try:
            self.sql.execute("PRAGMA wal_checkpoint(PASSIVE)")  # the slow part, with no write lock
            return not self.sql.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()[0]
        finally:
            self.sql.execute(f"PRAGMA busy_timeout = {round(self.timeout * 1000)}")

    def _inode(self) -> int | None:
        try:
            found = self._path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return found.st_ino if found.st_size else None


class Repository:
    """A repository serves one kind of data. Each write is a transaction, or joins the caller's."""

    def __init__(self, connection: Connection) -> None:
        self._db, self._sql = connection, connection.sql

    def _column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self._sql.execute(query, values)]


def conditions(tests: Mapping[str, object]) -> tuple[str, list[object]]:
    """Gives a WHERE clause of the tests that have a value, and those values."""
    given = {test: value for test, value in tests.items() if value is not None}
    return " AND ".join(given) or "true", list(given.values())
