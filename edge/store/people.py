"""The enrolled people. Their faces are the record; templates are a cache of them."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from edge.errors import FoveagateError, InputError
from edge.store.database import FILE_NAME, connect, transaction
from edge.store.names import clean_name, name_digest, name_key


class Entry(NamedTuple):
    id: int
    name: str
    revision: int  # the store's, when this person last changed
    faces: int
    twin: bool


class Store:
    def __init__(self, folder: Path, *, create: bool = True) -> None:
        self.folder = folder
        self._sql = connect(folder, create)
        self._opened = self._inode()

    def close(self) -> None:
        self._sql.close()

    def changing(self) -> AbstractContextManager[None]:
        """Makes everything inside one change, with no other writer in between."""
        return transaction(self._sql)

    def snapshot(self) -> AbstractContextManager[None]:
        """Makes every read inside see the same revision."""
        return transaction(self._sql, "DEFERRED")

    def setup(self) -> str:
        return str(self._sql.execute("SELECT setup FROM door").fetchone()[0])

    def revision(self) -> int:
        if self._inode() != self._opened:  # or the door would go on admitting from the old file
            raise FoveagateError(f"{self.folder}: the store was deleted or replaced while in use")
        return int(self._sql.execute("SELECT revision FROM door").fetchone()[0])

    def people(self) -> list[Entry]:
        rows = self._sql.execute(
            """SELECT id, name, revision, (SELECT count(*) FROM faces WHERE person = people.id),
            twin FROM people ORDER BY name_key"""
        )
        return [
            Entry(id, name, revision, faces, bool(twin)) for id, name, revision, faces, twin in rows
        ]

    def faces(self, name: str) -> list[bytes]:
        rows = self._sql.execute(
            """SELECT crop FROM faces JOIN people ON people.id = person
            WHERE name_key = ? ORDER BY faces.id""",
            [name_key(name)],
        )
        return [crop for (crop,) in rows]

    def template(self, person: int, fingerprint: str) -> bytes | None:
        row = self._sql.execute(
            "SELECT units FROM templates WHERE person = ? AND fingerprint = ?",
            [person, fingerprint],
        ).fetchone()
        return row[0] if row else None

    def save(self, name: str, new_faces: list[bytes], fingerprint: str, template: bytes) -> None:
        """Adds faces to a person, who may be new, with the template of all their faces."""
        with self.changing():
            [(person,)] = self._sql.execute(
                """INSERT INTO people (name, name_key, revision) VALUES (?, ?, ?)
                ON CONFLICT (name_key) DO UPDATE SET revision = excluded.revision RETURNING id""",
                [clean_name(name), name_key(name), self._raise_revision()],
            )
            self._sql.executemany(
                "INSERT INTO faces (person, crop) VALUES (?, ?)",
                [(person, crop) for crop in new_faces],
            )
            self._sql.execute("DELETE FROM templates WHERE person = ?", [person])
            self.add_template(name, fingerprint, template)
            self._sql.execute("DELETE FROM removed WHERE name_digest = ?", [name_digest(name)])

    def add_template(self, name: str, fingerprint: str, template: bytes) -> None:
        self._sql.execute(
            "INSERT OR REPLACE INTO templates SELECT id, ?, ? FROM people WHERE name_key = ?",
            [fingerprint, template, name_key(name)],
        )

    def switch(self, setup: str, fingerprint: str) -> None:
        """Records the set-up, and drops every other generation of templates."""
        with self.changing():
            self._sql.execute("UPDATE door SET setup = ?", [setup])
            self._sql.execute("DELETE FROM templates WHERE fingerprint != ?", [fingerprint])
            self._raise_revision()

    def mark_twins(self, names: list[str]) -> None:
        with self.changing():
            revision = self._raise_revision()
            self._sql.executemany(
                "UPDATE people SET twin = 1, revision = ? WHERE name_key = ?",
                [(revision, name_key(name)) for name in names],
            )

    def remove(self, name: str) -> None:
        with self.changing():
            gone = self._sql.execute("DELETE FROM people WHERE name_key = ?", [name_key(name)])
            if not gone.rowcount:
                raise InputError(f"{name}: nobody of that name is enrolled in {self.folder}")
            self._sql.execute("INSERT INTO removed VALUES (?)", [name_digest(name)])
            self._raise_revision()
        # Until this checkpoint, the deleted pages are still in both files.
        if self._sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise FoveagateError(
                f"{name} is removed, but their faces stay on the disk until every other program "
                f"has closed the store in {self.folder}"
            )

    def was_removed(self, name: str) -> bool:
        """Whether this door has removed someone of this name, and not enrolled them since."""
        rows = self._sql.execute("SELECT 1 FROM removed WHERE name_digest = ?", [name_digest(name)])
        return bool(rows.fetchall())

    def _inode(self) -> int | None:
        path = self.folder / FILE_NAME
        return path.stat().st_ino if path.exists() else None

    def _raise_revision(self) -> int:
        self._sql.execute("UPDATE door SET revision = revision + 1")
        return self.revision()
