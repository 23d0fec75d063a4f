"""People's faces, which are the record. Changing a person's drops their templates."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from enum import StrEnum
from typing import Any, NamedTuple

from edge.store.names import digest
from edge.store.subject import Subject

MAX_FACES = 100  # enrolled, for one person
_FACES = "SELECT id, crop, day, origin, source_digest FROM faces"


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

    @property
    def learned(self) -> bool:
        return self.origin == Origin.LEARNED


class FaceDigests(NamedTuple):
    """A face without its picture."""

    origin: str
    digest: bytes
    source_digest: bytes | None

    @property
    def both(self) -> list[bytes]:
        return [self.digest, self.source_digest] if self.source_digest else [self.digest]


class Faces(Subject):
    def of(self, token: str) -> list[StoredFace]:
        """Enrolled and learned, the oldest first."""
        rows = self._sql.execute(f"{_FACES} WHERE person = ? ORDER BY id", [token])
        return [_face(row) for row in rows]

    def enrolled(self, token: str) -> list[StoredFace]:
        return [face for face in self.of(token) if not face.learned]

    def get(self, token: str, id: int) -> StoredFace | None:
        rows = self._sql.execute(f"{_FACES} WHERE person = ? AND id = ?", [token, min(id, 1 << 62)])
        return next(map(_face, rows.fetchall()), None)

    def digests(self, token: str) -> list[FaceDigests]:
        query = "SELECT origin, digest, source_digest FROM faces WHERE person = ? ORDER BY id"
        return list(map(FaceDigests._make, self._sql.execute(query, [token])))

    def all_digests(self) -> dict[str, list[FaceDigests]]:
        """By their owner's token."""
        digests = defaultdict(list)  # the plus keeps SQLite on the index, and off the pictures
        for token, *face in self._sql.execute(
            "SELECT person, origin, digest, source_digest FROM faces ORDER BY +id"
        ):
            digests[token].append(FaceDigests(*face))
        return dict(digests)

    def learned_before(self, day: date) -> list[tuple[str, int]]:
        """The owner and the id of each. One with no day counts as old."""
        query = "SELECT person, id FROM faces WHERE origin = 'learned' AND coalesce(day, '') < ?"
        return self._sql.execute(query, [day.isoformat()]).fetchall()

    def add(self, token: str, faces: Sequence[StoredFace]) -> None:
        """Enrolled faces lift the tombstones on them, so ask `Tombstones` first."""
        store = self._store
        with store.transaction():
            self._changed(token)
            self._insert(token, [(digest(face.crop), face) for face in faces])
            if enrolled := [digests_of(face) for face in faces if not face.learned]:
                store.tombstones.on_faces_added(token, enrolled)

    def remove(self, token: str, id: int) -> None:
        """Erases one face, which no folder or restore then gives back to this person."""
        self._store.erasures.erase_face(token, id)

    def erase(self, token: str) -> None:
        """Erases them all, with the person's consent, and leaves their tombstones."""
        self._store.erasures.erase_faces(token, for_good=True)

    def expire(self, token: str) -> None:
        """As `erase`, by the clock. That may be wrong, so a restore can bring them back."""
        self._store.erasures.erase_faces(token, for_good=False)

    def drop_learned(self, token: str, ids: Iterable[int] | None = None) -> None:
        """All of them, or those that have aged or been replaced."""
        with self._store.transaction():
            query = "SELECT id FROM faces WHERE person = ? AND origin = 'learned'"
            learned = set(self._column(query, token))
            self.delete(token, learned if ids is None else learned & set(ids))

    def put(self, token: str, faces: Sequence[StoredFace], keep_learned: bool = False) -> None:
        """Makes these their faces, as a backup or another door has them."""
        with self._store.transaction():
            query = "SELECT digest, id, origin FROM faces WHERE person = ?"
            stored = self._sql.execute(query, [token]).fetchall()
            wanted = {digest(face.crop): face for face in faces}
            self.delete(
                token,
                [
                    id
                    for known, id, origin in stored
                    if not wanted.pop(known, None)
                    and not (keep_learned and faces and origin == Origin.LEARNED)
                ],
            )
            if wanted:
                self._changed(token)
                self._insert(token, wanted.items())

    def delete(self, token: str, ids: Iterable[int]) -> None:
        """For the store's other parts: it leaves no tombstone, and the snapshots alone."""
        if self._sql.executemany("DELETE FROM faces WHERE id = ?", zip(ids)).rowcount > 0:
            self._changed(token)

    def _insert(self, token: str, faces: Iterable[tuple[bytes, StoredFace]]) -> None:
        """Each after its digest."""
        self._sql.executemany(
            """INSERT INTO faces (person, day, origin, digest, source_digest, crop)
            VALUES (?, ?, ?, ?, ?, ?)""",
            [
                (token, f.day and str(f.day), str(f.origin), known, f.source_digest, f.crop)
                for known, f in faces
            ],
        )

    def _changed(self, token: str) -> None:
        self._store.people.update(token)
        self._sql.execute("DELETE FROM templates WHERE person = ?", [token])


def digests_of(face: StoredFace) -> FaceDigests:
    return FaceDigests(str(face.origin), digest(face.crop), face.source_digest)


def _face(row: tuple[Any, ...]) -> StoredFace:
    id, crop, day, origin, source_digest = row
    return StoredFace(id, crop, date.fromisoformat(day) if day else None, origin, source_digest)
