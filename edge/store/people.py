"""The enrolled people. Their faces are the record; templates are a cache of them."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from edge.errors import FoveagateError, InputError
from edge.store.database import connect, transaction
from edge.store.names import clean_name, name_key


class Entry(NamedTuple):
    id: int
    name: str
    revision: int  # the store's, when this person last changed
    faces: int


class Store:
    def __init__(self, folder: Path, *, create: bool = True) -> None:
        self._folder = folder
        self._sql = connect(folder, create)

    def close(self) -> None:
        self._sql.close()

    def changing(self) -> AbstractContextManager[None]:
        """Makes everything inside one change, with no other writer in between."""
        return transaction(self._sql)

    def snapshot(self) -> AbstractContextManager[None]:
        """Makes every read inside see the same revision."""
        return transaction(self._sql, "DEFERRED")

    def revision(self) -> int:
        return int(self._sql.execute("SELECT revision FROM door").fetchone()[0])

    def people(self) -> list[Entry]:
        rows = self._sql.execute(
            """SELECT id, name, revision, (SELECT count(*) FROM faces WHERE person = people.id)
            FROM people ORDER BY name_key"""
        )
        return [Entry(*row) for row in rows]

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
            self._sql.execute(
                "INSERT INTO templates VALUES (?, ?, ?)", [person, fingerprint, template]
            )

    def remove(self, name: str) -> None:
        with self.changing():
            gone = self._sql.execute("DELETE FROM people WHERE name_key = ?", [name_key(name)])
            if not gone.rowcount:
                raise InputError(f"{name}: nobody of that name is enrolled in {self._folder}")
            self._raise_revision()
        # Until this checkpoint, the deleted pages are still in both files.
        if self._sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise FoveagateError(
                f"{name} is removed, but their faces stay on the disk until every other program "
                f"has closed the store in {self._folder}"
            )

    def _raise_revision(self) -> int:
        self._sql.execute("UPDATE door SET revision = revision + 1")
        return self.revision()
