"""Wrong guesses at PINs and passwords, and the one-time PINs that have been used.

They have a small database of their own, so that the door never waits for an admin's write to
count a guess. It needs no new room on a full disk, and no restart or restore forgives anything.
"""

import sqlite3
from collections.abc import Callable, Sequence
from typing import TypeVar

from edge.access.throttling import Misses
from edge.store import database, reserve
from edge.store.connection import Connection
from edge.store.names import digest

FILE_NAME = "throttles.db"
KEYPAD, LOGINS, INVITATIONS = "keypad", "login", "invitations"  # the budgets
BUSY_SECONDS = 2.0  # every transaction here writes a few rows
SPARE = 128 << 10  # bytes that the file and its journal hold ready
# Writing the spare pages twice puts them in the journal too, which PERSIST then keeps.
_CREATE = f"""BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS misses (
        secret TEXT PRIMARY KEY, number REAL NOT NULL, last REAL NOT NULL) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS spent (pin BLOB PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS spare AS SELECT randomblob({SPARE});
    COMMIT;
    BEGIN IMMEDIATE; DROP TABLE IF EXISTS spare; PRAGMA user_version = 1; COMMIT;"""

Result = TypeVar("Result")


class Throttles:
    def __init__(self, store: Connection) -> None:
        self._store = store
        self._connection: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def of(self, secrets: Sequence[str], budget: str, exempt: bool = False) -> "Throttle":
        """`exempt` guesses draw on the budget, but never wait for it."""
        return Throttle(self, secrets, budget, exempt)

    def rebase(self, now: float) -> None:
        """Counts an earlier boot's misses from now, or they would come due again later."""
        self.change(lambda sql: sql.execute("UPDATE misses SET last = ?1 WHERE last > ?1", [now]))

    def clear_logins(self) -> None:
        self.change(lambda sql: sql.execute(f"DELETE FROM misses WHERE secret LIKE '{LOGINS}%'"))

    def spend(self, pin_hash: str) -> bool:
        insert, pin = "INSERT OR IGNORE INTO spent VALUES (?)", digest(pin_hash.encode())
        return self.change(lambda sql: bool(sql.execute(insert, [pin]).rowcount))

    def is_spent(self, pin_hash: str) -> bool:
        query = "SELECT 1 FROM spent WHERE pin = ?"
        return bool(self.sql.execute(query, [digest(pin_hash.encode())]).fetchall())

    def change(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        def attempt() -> Result:
            self.sql.execute("BEGIN IMMEDIATE")
            with self.sql:
                return work(self.sql)

        return reserve.with_room(self._store.folder, attempt)

    @property
    def sql(self) -> sqlite3.Connection:
        if not self._connection:
            self._connection = reserve.with_room(self._store.folder, self._open)
        return self._connection

    def _open(self) -> sqlite3.Connection:
        path = self._store.folder.resolve() / FILE_NAME
        if not (self._store.is_writable or path.exists()):
            return _prepared(database.connect(":memory:", BUSY_SECONDS))
        if not path.exists():
            path.touch(0o600)
        try:
            return _prepared(database.connect(path, BUSY_SECONDS))
        except sqlite3.DatabaseError as error:
            if not database.is_damage(error):
                raise
        path.write_bytes(b"")  # losing the counts is better than refusing every PIN
        return _prepared(database.connect(path, BUSY_SECONDS))


class Throttle:
    """Throttles one guess at one secret or several, and draws on a budget that others share."""

    def __init__(
        self, throttles: Throttles, secrets: Sequence[str], budget: str, exempt: bool
    ) -> None:
        self._throttles, self._exempt = throttles, exempt
        self._secrets, self._budget = secrets, budget
        self._before: dict[str, Misses] = {}

    def wait(self, now: float) -> float:
        """Gives the seconds until the next guess would be admitted, and counts nothing."""
        shared = 0 if self._exempt else self._read(self._budget, now).budget_delay(now)
        return max([shared, *(self._read(secret, now).delay(now) for secret in self._secrets)])

    def admit(self, now: float) -> float:
        """Gives the seconds still to wait.

        At 0, the guess is already counted as wrong. Counting first means that cutting the power
        during the check refunds nothing.
        """

        def count(_: sqlite3.Connection) -> float:
            if wait := self.wait(now):
                return wait
            self._before = {key: self._read(key, now) for key in (*self._secrets, self._budget)}
            for key, misses in self._before.items():
                self._write(key, misses.drawn(now) if key == self._budget else misses.one_more(now))
            return 0

        return self._throttles.change(count)

    def was_right(self, *clear: str) -> None:
        """Takes the guess back, and the earlier misses of the secrets in `clear` too."""

        def refund(sql: sqlite3.Connection) -> None:
            for key, misses in self._before.items():
                self._write(key, Misses() if key in clear else misses)
            sql.execute("DELETE FROM misses WHERE number = 0")

        self._throttles.change(refund)

    def _read(self, secret: str, now: float) -> Misses:
        query = "SELECT number, last FROM misses WHERE secret = ?"
        misses = Misses(*next(iter(self._throttles.sql.execute(query, [secret]).fetchall()), ()))
        if misses.last > now:  # of an earlier boot, or of a thread that has overtaken this one
            self._write(secret, misses := misses._replace(last=now))
        return misses

    def _write(self, secret: str, misses: Misses) -> None:
        self._throttles.sql.execute("REPLACE INTO misses VALUES (?, ?, ?)", [secret, *misses])


def _prepared(connection: sqlite3.Connection) -> sqlite3.Connection:
    try:
        for pragma in "journal_mode=PERSIST", "synchronous=FULL", "secure_delete=ON":
            connection.execute(f"PRAGMA {pragma}")
        if not database.format_of(connection):
            connection.executescript(_CREATE)
        for table in "misses", "spent":  # so that damage is found now
            connection.execute(f"SELECT count(*) FROM {table}").fetchall()
    except sqlite3.Error:
        connection.close()
        raise
    return connection
