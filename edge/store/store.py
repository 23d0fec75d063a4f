"""A state folder's store, with a repository for each kind of data."""

import secrets
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from edge.errors import FoveagateError
from edge.store import database, reserve
from edge.store.admins import Admins
from edge.store.audit import Audit
from edge.store.connection import Connection
from edge.store.credentials import Credentials
from edge.store.database import FILE_NAME
from edge.store.doors import Doors
from edge.store.erasures import Erasures
from edge.store.events import Events, utc_offset
from edge.store.faces import Faces
from edge.store.groups import Groups
from edge.store.integrations import Integrations, Webhooks
from edge.store.invitations import Invitations
from edge.store.people import People
from edge.store.records.history import History
from edge.store.records.ledger import Ledger
from edge.store.records.repository import Records
from edge.store.records.subjects import TokenValues
from edge.store.replication import Replication
from edge.store.schema import FORMAT
from edge.store.settings import Settings
from edge.store.throttles import Throttles


class Store(Connection):
    def __init__(
        self,
        folder: Path,
        *,
        create: bool = True,
        timeout: float = 30,
        read_only: bool = False,
        clock: Callable[[], datetime | None] = lambda: None,
        sql: sqlite3.Connection | None = None,
    ) -> None:
        """Without `create`, a folder that has never had a store is empty and gets no file.

        `timeout` is how many seconds it waits for another writer. Stamps use `clock` while that
        gives a time. `sql` is a temporary database to use in place of the folder's.
        """
        path, found = folder / FILE_NAME, not sql and database.exists(folder)
        modified = path.stat().st_mtime if found else time.time()  # before it is opened
        writable = (found or create) and not (read_only or sql)
        try:
            sql = sql or database.open_file(folder, found, writable, timeout)
        except sqlite3.Error as error:
            raise database.unopenable(path, error) from None
        super().__init__(folder, sql, timeout, writable)
        self.records = records = Records(self, clock)
        self.ledger, self.history = Ledger(self, records), History(self)
        self.erasures = Erasures(self, self.ledger)
        self.throttles, self.replication = Throttles(self), Replication(self)
        self.people, self.faces = People(self, records, self.throttles), Faces(self, records)
        self.credentials = Credentials(self, records, self.people, self.faces, self.throttles)
        self.groups, self.doors = Groups(self, records), Doors(records, self.replication)
        self.settings, self.admins = Settings(self, records), Admins(records)
        self.events, self.audit = Events(self, self.doors), Audit(self)
        self.tokens = Integrations(records, TokenValues)
        self.webhooks = Webhooks(records, self.settings, self.events)
        self.invitations = Invitations(
            self, self.people, self.faces, self.credentials, self.doors, self.events, self.audit
        )
        try:
            reserve.with_room(folder, lambda: self._prepare(modified))
        except sqlite3.Error as error:
            self.close()
            raise database.unopenable(path, error) from None

    def close(self) -> None:
        self.throttles.close()
        self.sql.close()

    def identity(self) -> str:
        """Gives an id that differs from that of any other store, unless one was copied."""
        return str(self.sql.execute("SELECT identity FROM store").fetchone()[0])

    def renew_identity(self) -> None:
        self.sql.execute("UPDATE store SET identity = ?", [secrets.token_hex(4)])

    def setup(self) -> str:
        return str(self.sql.execute("SELECT setup FROM store").fetchone()[0])

    def switch(self, setup: str, fingerprint: str) -> None:
        """Records the set-up, and drops every other generation of templates."""
        with self.transaction():
            self.sql.execute("UPDATE store SET setup = ?", [setup])
            self.sql.execute("DELETE FROM templates WHERE fingerprint != ?", [fingerprint])
            self.raise_revision()

    def _before_commit(self) -> None:
        if self.current.clock is not None:
            self.records.save_clock()
        if self.current.change:
            self.history.save()
        if self.current.erases:
            self.history.drop_erased()
        # A follower is mended by joining its primary again, so it needs no ledger.
        if self.current.written and self.is_writable and not self.doors.primary_name():
            self.ledger.append()

    def _after_commit(self) -> None:
        if self.current.erases:
            with suppress(sqlite3.OperationalError):  # it stays pending, for the door to finish
                self.erasures.finish()

    def _prepare(self, modified: float) -> None:
        found = database.format_of(self.sql)
        if found > FORMAT:
            raise FoveagateError(
                f"{self.folder / FILE_NAME}: written by a newer Foveagate; upgrade to open it"
            )
        if self.is_writable:
            database.make_durable(self.sql)
        if found < FORMAT:
            from edge.store import migrations  # which most starts can do without

            with self.transaction():
                if last_used := migrations.upgrade(self, self.records, self.throttles, modified):
                    self.settings.believe_clock(min(time.time(), last_used))
                if self.is_writable:
                    self.ledger.rewrite()
        self.sql.execute("PRAGMA foreign_keys=ON")
        self.sql.create_function("casefold", 1, lambda text: text and text.casefold())
        self.sql.create_function("utc_offset", 2, utc_offset)
