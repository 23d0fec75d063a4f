"""People's faces. Enrolled ones are on record, and learned ones stay at the door that saw them.

Changing a person's faces drops their templates.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from datetime import date
from enum import StrEnum
from typing import Any, NamedTuple

from edge.errors import InputError
from edge.store.connection import Connection, Repository
from edge.store.names import digest
from edge.store.records import marks
from edge.store.records.merging import FACE, WITHDRAWN
from edge.store.records.repository import Records
from edge.store.records.subjects import Face, PersonValues

MAX_FACES = 100  # enrolled, for one person
_FACES = """SELECT id, crop, day, origin, source_digest, coalesce(hours, 0)
    FROM faces LEFT JOIN learned_hours ON face = id"""
_LEARN = "INSERT INTO faces (person, day, origin, digest, crop) VALUES (?, ?, 'learned', ?, ?)"


class Origin(StrEnum):
    PHOTO = "photo"
    CAMERA = "camera"
    GALLERY = "gallery"
    LEARNED = "learned"


class StoredFace(NamedTuple):
    id: int  # 0 until it is stored
    crop: bytes
    day: date | None  # None where an earlier format did not record it
    origin: str
    source_digest: bytes | None = None  # the SHA-256 of the photo's file
    hours: float = 0  # when it was learned, by the door's running time; only differences count

    @property
    def learned(self) -> bool:
        return self.origin == Origin.LEARNED

    @property
    def digests(self) -> list[bytes]:
        return [digest(self.crop), *filter(None, [self.source_digest])]


class Faces(Repository):
    def __init__(self, connection: Connection, records: Records) -> None:
        super().__init__(connection)
        self._records = records

    def of(self, token: str) -> list[StoredFace]:
        """Gives the enrolled and the learned faces, the oldest first."""
        return self._where("person = ?", token)

    def enrolled(self, token: str) -> list[StoredFace]:
        return self._where("person = ? AND origin != 'learned'", token)

    def learned(self, token: str) -> list[StoredFace]:
        return self._where("person = ? AND origin = 'learned'", token)

    def get(self, token: str, id: int) -> StoredFace | None:
        return next(iter(self._where("person = ? AND id = ?", token, min(id, 1 << 62))), None)

    def digests(self, token: str) -> set[str]:
        """Gives the digests of their enrolled faces."""
        query = "SELECT digest FROM faces WHERE person = ? AND origin != 'learned'"
        return {each.hex() for each in self._column(query, token)}

    def lacking(self, token: str) -> set[str]:
        """Gives the digests of those on record whose pictures are not here."""
        return {face.digest for _, face in self._on_record(token)} - self.digests(token)

    def pictures(self, token: str, apart_from: Container[str] = ()) -> dict[str, bytes]:
        """Gives the pictures of their enrolled faces, by their digests."""
        query = "SELECT digest, crop FROM faces WHERE person = ? AND origin != 'learned'"
        rows = self._sql.execute(query, [token]).fetchall()
        return {known.hex(): crop for known, crop in rows if known.hex() not in apart_from}

    def all_digests(self) -> dict[str, set[bytes]]:
        """Gives the digests of all faces and of their photos, by their owner's token."""
        found: dict[str, set[bytes]] = defaultdict(set)
        for token, *both in self._sql.execute("SELECT person, digest, source_digest FROM faces"):
            found[token].update(filter(None, both))
        return dict(found)

    def learned_before(self, day: date) -> list[tuple[str, int]]:
        """Gives the owner and the id of each. One with no day counts as old."""
        query = "SELECT person, id FROM faces WHERE origin = 'learned' AND coalesce(day, '') < ?"
        return self._sql.execute(query, [day.isoformat()]).fetchall()

    def add(self, token: str, faces: Sequence[StoredFace]) -> None:
        """Enrolling a face lifts the marks that its erasure left, so look for those first."""
        with self._db.transaction():
            self._changed(token)
            values, pictures = {}, {}
            for face in faces:
                known, source = digest(face.crop), face.source_digest
                if face.learned:
                    row = [token, face.day and str(face.day), known, face.crop]
                    id = self._sql.execute(_LEARN, row).lastrowid
                    self._sql.execute("INSERT INTO learned_hours VALUES (?, ?)", [id, face.hours])
                    continue
                record: Any = known.hex(), source and source.hex(), face.day, face.origin
                values[FACE + self._records.stamp()] = Face(*record)
                pictures[known.hex()] = face.crop
                for each in filter(None, [known, source]):
                    self._records.lift([marks.of_digest(each), marks.of_misfiled(token, each)])
            if values:
                self._records.decide(PersonValues.subject(token), values, pictures)

    def remove(self, token: str, id: int) -> None:
        """Erases one face, which no folder then gives back to this person.

        An enrolled face may have taught the door a stranger's look, so the learned ones go too.
        """
        with self._db.transaction():
            if not (face := self.get(token, id)):
                raise InputError("that face has been removed already")
            others = [each for each in self.learned(token) if face.learned and each != face]
            known = digest(face.crop).hex()
            fields = [field for field, each in self._on_record(token) if each.digest == known]
            left = [marks.of_misfiled(token, each) for each in face.digests if not face.learned]
            self._decide(token, dict.fromkeys(fields) | marks.as_values(left))
            self.unlearn(token)
            self.add(token, others)
            self._records.tables.schedule_erasure(token)

    def erase(self, token: str, today: date) -> None:
        """Withdraws their consent, which erases every face that any copy has of them."""
        with self._db.transaction():
            digests = {each for _, face in self._on_record(token) for each in face[:2] if each}
            left = marks.as_values(marks.of_digest(bytes.fromhex(each)) for each in digests)
            self._decide(token, {WITHDRAWN: today, "consent": None, **left})

    def expire(self, token: str) -> None:
        """Erases their faces and their consent by age. Their photos may be enrolled again."""
        with self._db.transaction():
            fields = [field for field, _ in self._on_record(token)]
            self._decide(token, dict.fromkeys([*fields, "consent"]))

    def unlearn(self, token: str) -> None:
        """Has every door drop what it has learned of this person."""
        with self._db.transaction():
            self._decide(token, {"unlearned": self._records.stamp()})

    def drop_learned(self, token: str, ids: Iterable[int]) -> None:
        """Drops learned faces at this door alone, as when they have aged or been replaced."""
        delete = "DELETE FROM faces WHERE person = ? AND id = ? AND origin = 'learned'"
        with self._db.transaction():
            if self._sql.executemany(delete, [(token, id) for id in ids]).rowcount > 0:
                self._changed(token)

    def touch(self, token: str) -> None:
        """Has the running door load this person again."""
        update = "UPDATE people SET revision = ? WHERE token = ?"
        if not self._sql.execute(update, [self._db.raise_revision(), token]).rowcount:
            raise InputError("that person has been removed meanwhile")

    def _on_record(self, token: str) -> Iterable[tuple[str, Face]]:
        return PersonValues.of(self._records.get(PersonValues.subject(token))).faces.items()

    def _decide(self, token: str, values: dict[str, Any]) -> None:
        self.touch(token)
        self._records.decide(PersonValues.subject(token), values)

    def _changed(self, token: str) -> None:
        self.touch(token)
        self._sql.execute("DELETE FROM templates WHERE person = ?", [token])

    def _where(self, condition: str, *values: object) -> list[StoredFace]:
        rows = self._sql.execute(f"{_FACES} WHERE {condition} ORDER BY id", values).fetchall()
        return list(map(_face, rows))


def _face(row: tuple[Any, ...]) -> StoredFace:
    id, crop, day, *rest = row
    return StoredFace(id, crop, date.fromisoformat(day) if day else None, *rest)
