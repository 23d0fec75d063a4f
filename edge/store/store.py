"""One connection to a state folder's store, with its transactions."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from edge.errors import DamagedStoreError, FoveagateError
from edge.store import database, ledger, migration, reserve
from edge.store.admins import Admins
from edge.store.audit import Audit
from edge.store.credentials import Credentials
from edge.store.database import DAMAGED, FILE_NAME
from edge.store.doors import Doors
from edge.store.erasures import Erasures
from edge.store.events import Events, utc_offset
from edge.store.faces import Faces
from edge.store.groups import Groups
from edge.store.people import People
from edge.store.replication import Replication
from edge.store.revocations import Revocations
from edge.store.schema import FORMAT
from edge.store.settings import Settings
from edge.store.snapshots import Snapshots
from edge.store.throttles import Throttles
from edge.store.tombstones import Tombstones

Result = TypeVar("Result")


@dataclass
class Change:
    """What the open transaction has done so far."""

    revision: int | None = None
    added: set[str] = field(default_factory=set)  # people, whom no backup can have yet
    changed: set[str] = field(default_factory=set)  # people whose access is not what it was
    revocations: list[ledger.Revocation] = field(default_factory=list)
    erases: bool = False


class Store:
    def __init__(
        self, folder: Path, *, create: bool = True, timeout: float = 30, read_only: bool = False
    ) -> None:
        """Without `create`, a folder that has never had a store is empty and gets no file.

        `timeout` is how many seconds it waits for another writer.
        """
        self.folder, self.timeout, self.change = folder, timeout, Change()
        path, found = folder / FILE_NAME, database.exists(folder)
        self.modified = path.stat().st_mtime if found else time.time()  # before it was opened
        self.is_writable = (found or create) and not read_only
        try:
            if self.is_writable:
                if not found:
                    database.create_file(folder)
                self.sql = database.connect(path.resolve(), timeout)
            elif found:
                self.sql = database.connect_read_only(path, timeout)
            else:
                self.sql = database.connect(":memory:", timeout)
        except sqlite3.Error as error:
            raise database.unopenable(path, error) from None
        self._opened = self._inode()
        self.people, self.faces, self.credentials = People(self), Faces(self), Credentials(self)
        self.groups, self.doors, self.settings = Groups(self), Doors(self), Settings(self)
        self.events, self.audit, self.admins = Events(self), Audit(self), Admins(self)
        self.revocations, self.tombstones = Revocations(self), Tombstones(self)
        self.erasures, self.snapshots = Erasures(self), Snapshots(folder)
        self.throttles, self.replication = Throttles(self), Replication(self)
        try:
            reserve.with_room(folder, self._prepare)
        except sqlite3.Error as error:
            self.close()
            raise database.unopenable(path, error) from None

    def close(self) -> None:
        self.throttles.close()
        self.sql.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, with no other writer in between. Inside another, it is part of that."""
        if self.sql.in_transaction:
            yield
            return
        self.sql.execute("BEGIN IMMEDIATE")
        change = self.change = Change()
        with self.sql:
            yield
            self.revocations.record_people(change.changed - change.added)
        if change.revocations and self.is_writable:
            ledger.append(self.folder, change.revocations)
        if change.erases:
            with suppress(sqlite3.OperationalError):  # it stays pending, for the door to finish
                self.erasures.finish()

    def with_disk_reserve(self, change: Callable[[], Result], leave: int = 0) -> Result:
        """One transaction that a full disk must not stop. `change` may be called again."""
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
        """It rises with each change to people, groups, doors or settings."""
        if self._inode() != self._opened:  # or the door would go on admitting from the old file
            raise FoveagateError(f"{self.folder}: the store was deleted or replaced while in use")
        return int(self.sql.execute("SELECT revision FROM store").fetchone()[0])

    def raise_revision(self) -> int:
        """Once for each transaction."""
        if self.change.revision is None:
            self.sql.execute("UPDATE store SET revision = revision + 1")
            self.change.revision = self.revision()
        return self.change.revision

    def identity(self) -> str:
        """Differs from that of any other store, and so of a new card's."""
        return str(self.sql.execute("SELECT identity FROM store").fetchone()[0])

    def setup(self) -> str:
        return str(self.sql.execute("SELECT setup FROM store").fetchone()[0])

    def switch(self, setup: str, fingerprint: str) -> None:
        """Records the set-up, and drops every other generation of templates."""
        with self.transaction():
            self.sql.execute("UPDATE store SET setup = ?", [setup])
            self.sql.execute("DELETE FROM templates WHERE fingerprint != ?", [fingerprint])
            self.raise_revision()

    def require_whole(self) -> None:
        """Reads every page."""
        try:
            finding = self.sql.execute("PRAGMA quick_check(1)").fetchone()[0]
        except sqlite3.DatabaseError as error:
            if DAMAGED not in database.cause(error):
                raise
            finding = str(error)
        if finding != "ok":
            raise DamagedStoreError(f"{self.folder / FILE_NAME}: {DAMAGED}")

    def flush(self, seconds: float = 0, leave: int = 0) -> bool:
        """Until this has succeeded, deleted pages are still in the store's files.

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

    def _checkpoint(self, mode: str) -> bool:
        self.sql.execute("PRAGMA busy_timeout = 0")
        try:
            self.sql.execute("PRAGMA wal_checkpoint(PASSIVE)")  # the slow part, with no write lock
            return not self.sql.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()[0]
        finally:
            self.sql.execute(f"PRAGMA busy_timeout = {round(self.timeout * 1000)}")

    def _prepare(self) -> None:
        found = database.format_of(self.sql)
        if found > FORMAT:
            raise FoveagateError(
                f"{self.folder / FILE_NAME}: written by a newer Foveagate; upgrade to open it"
            )
        if self.is_writable:
            database.make_durable(self.sql)
        if found < FORMAT:
            with self.transaction():
                migration.upgrade(self)
            if self.is_writable:
                ledger.append(self.folder, [])  # its presence shows that there has been a store
        self.sql.execute("PRAGMA foreign_keys=ON")
        self.sql.create_function("casefold", 1, lambda text: text and text.casefold())
        self.sql.create_function("utc_offset", 2, utc_offset)

    def _inode(self) -> int | None:
        path = self.folder / FILE_NAME
        return path.stat().st_ino if path.exists() and path.stat().st_size else None
