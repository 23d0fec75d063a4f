"""The enrolled people. Their faces are the record; templates are a cache of them."""

import sqlite3
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, TypeVar

from edge.errors import DamagedStoreError, FoveagateError, InputError
from edge.store import reserve, snapshots
from edge.store.database import DAMAGED, FILE_NAME, cause, connect, transaction
from edge.store.names import clean_name, digest, name_digests, name_key

Result = TypeVar("Result")


class Entry(NamedTuple):
    id: int
    name: str
    revision: int  # the store's, when this person last changed
    faces: int
    twin: int  # equal for those who share a face; 0 for everyone else


class Store:
    def __init__(self, folder: Path, *, create: bool = True, patience: float = 30) -> None:
        """`patience` is how many seconds it waits for another writer."""
        self.folder = folder
        self.sql = connect(folder, create, patience)
        self._opened = self._inode()

    def close(self) -> None:
        self.sql.close()

    def transaction(self) -> AbstractContextManager[None]:
        """Makes everything inside one change, with no other writer in between."""
        return transaction(self.sql)

    def with_disk_reserve(self, change: Callable[[], Result], leave: int = 0) -> Result:
        """Makes one change that a full disk must not stop."""
        if self.sql.in_transaction:
            return change()

        def attempt() -> Result:
            with self.transaction():
                return change()

        return reserve.with_room(self.folder, attempt, leave)

    def snapshot(self) -> AbstractContextManager[None]:
        """Makes every read inside see the same revision."""
        return transaction(self.sql, "DEFERRED")

    def setup(self) -> str:
        return str(self.sql.execute("SELECT setup FROM door").fetchone()[0])

    def identity(self) -> str:
        """Differs from that of any other store, and so of a new card's."""
        return str(self.sql.execute("SELECT identity FROM door").fetchone()[0])

    def require_whole(self) -> None:
        """Reads every page."""
        try:
            finding = self.sql.execute("PRAGMA quick_check(1)").fetchone()[0]
        except sqlite3.DatabaseError as error:
            if DAMAGED not in cause(error):
                raise
            finding = str(error)
        if finding != "ok":
            raise DamagedStoreError(f"{self.folder / FILE_NAME}: {DAMAGED}")

    def keep(self, occasion: str) -> Path | None:
        """Copies the store as it was before the change in hand, unless it holds nobody."""
        if not self.sql.execute("SELECT 1 FROM people LIMIT 1").fetchall():
            return None
        return snapshots.keep(self.folder, occasion)

    def revision(self) -> int:
        if self._inode() != self._opened:  # or the door would go on admitting from the old file
            raise FoveagateError(f"{self.folder}: the store was deleted or replaced while in use")
        return int(self.sql.execute("SELECT revision FROM door").fetchone()[0])

    def people(self) -> list[Entry]:
        rows = self.sql.execute(
            """SELECT id, name, revision, (SELECT count(*) FROM faces WHERE person = people.id),
            twin FROM people ORDER BY name_key"""
        )
        return [Entry(*row) for row in rows]

    def has(self, name: str) -> bool:
        rows = self.sql.execute("SELECT 1 FROM people WHERE name_key = ?", [name_key(name)])
        return bool(rows.fetchall())

    def id_of(self, name: str) -> int:
        for (person,) in self.sql.execute(
            "SELECT id FROM people WHERE name_key = ?", [name_key(name)]
        ).fetchall():
            return int(person)
        raise InputError(f"{name}: nobody of that name is enrolled in {self.folder}")

    def faces(self, name: str) -> list[bytes]:
        rows = self.sql.execute(
            """SELECT crop FROM faces JOIN people ON people.id = person
            WHERE name_key = ? ORDER BY faces.id""",
            [name_key(name)],
        )
        return [crop for (crop,) in rows]

    def template(self, person: int, fingerprint: str) -> bytes | None:
        row = self.sql.execute(
            "SELECT units FROM templates WHERE person = ? AND fingerprint = ?",
            [person, fingerprint],
        ).fetchone()
        return row[0] if row else None

    def save(self, name: str, new_faces: list[bytes], fingerprint: str, template: bytes) -> None:
        """Adds faces to a person, who may be new, with the template of all their faces."""
        with self.transaction():
            person = self.add(name)
            self.sql.executemany(
                "INSERT INTO faces (person, crop) VALUES (?, ?)",
                [(person, crop) for crop in new_faces],
            )
            self.sql.execute("DELETE FROM templates WHERE person = ?", [person])
            self.add_template(name, fingerprint, template)
            self.clear_tombstone(map(digest, new_faces))

    def add(self, name: str) -> int:
        """The id of this person, who is marked as changed and may be new."""
        with self.transaction():
            revision, key = self.raise_revision(), name_key(name)
            self.sql.execute("UPDATE people SET revision = ? WHERE name_key = ?", [revision, key])
            self.sql.execute(
                """INSERT INTO people (name, name_key, revision, token)
                SELECT ?, ?, ?, randomblob(16) WHERE changes() = 0""",
                [clean_name(name), key, revision],
            )
            self.clear_tombstone(name_digests(name))
            return self.id_of(name)

    def add_template(self, name: str, fingerprint: str, template: bytes) -> None:
        self.sql.execute(
            "INSERT OR REPLACE INTO templates SELECT id, ?, ? FROM people WHERE name_key = ?",
            [fingerprint, template, name_key(name)],
        )

    def switch(self, setup: str, fingerprint: str) -> None:
        """Records the set-up, and drops every other generation of templates."""
        with self.transaction():
            self.sql.execute("UPDATE door SET setup = ?", [setup])
            self.sql.execute("DELETE FROM templates WHERE fingerprint != ?", [fingerprint])
            self.raise_revision()

    def mark_twins(self, names: list[str]) -> None:
        with self.transaction():
            revision, people = self.raise_revision(), [self.id_of(name) for name in names]
            self.sql.executemany(
                """UPDATE people SET twin = :group, revision = :revision WHERE id = :id
                OR twin = (SELECT nullif(twin, 0) FROM people WHERE id = :id)""",
                [{"group": max(people), "revision": revision, "id": each} for each in people],
            )

    def flush(self, leave: int = 0) -> bool:
        """Until this has succeeded, deleted pages are still in the store's files."""

        def checkpoint() -> bool:
            return not self.sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

        return reserve.with_room(self.folder, checkpoint, leave)

    def clear_tombstone(self, marks: Iterable[bytes]) -> None:
        self.sql.executemany("DELETE FROM removed WHERE digest = ?", zip(marks))

    def _inode(self) -> int | None:
        path = self.folder / FILE_NAME
        return path.stat().st_ino if path.exists() else None

    def raise_revision(self) -> int:
        self.sql.execute("UPDATE door SET revision = revision + 1")
        return self.revision()
