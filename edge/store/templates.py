"""Templates and their index vectors: a cache of the faces, with a checksum against damage."""

import zlib

from edge.access.person import Person
from edge.store.connection import Repository
from edge.store.faces import StoredFace
from edge.store.store import Store

_PERSON = "token, number, name, twin"


class Templates(Repository):
    """This is one generation of templates, and all that a gallery reads."""

    def __init__(self, store: Store, fingerprint: str) -> None:
        super().__init__(store)
        self._store, self.fingerprint = store, fingerprint

    def revision(self) -> int:
        return self._store.revision()

    def setup(self) -> str:
        return self._store.setup()

    def changes(self, since: int) -> tuple[list[tuple[Person, bytes | None]], list[str]]:
        """Gives who has changed, with their index vector if it is sound, and who has gone."""
        with self._store.snapshot():
            rows = self._sql.execute(
                f"""SELECT {_PERSON}, index_vector, vector_checksum FROM people
                LEFT JOIN templates ON person = token AND fingerprint = ? WHERE revision > ?""",
                [self.fingerprint, since],
            )
            changed = [(Person(*row[:4]), _if_sound(*row[4:])) for row in rows]
            gone = self._column(
                """SELECT substr(subject, length('person:') + 1) AS gone
                FROM records INDEXED BY records_changed WHERE revision > ?1 AND ?1 >= 0
                AND subject GLOB 'person:*' AND gone NOT IN (SELECT token FROM people)""",
                since,
            )
        return changed, gone

    def template(self, token: str) -> bytes | None:
        """Gives a person's template, or None if it is missing or damaged."""
        query = "SELECT template, checksum FROM templates WHERE person = ? AND fingerprint = ?"
        rows = self._sql.execute(query, [token, self.fingerprint]).fetchall()
        return _if_sound(*rows[0]) if rows else None

    def faces(self, token: str) -> list[StoredFace]:
        return self._store.faces.of(token)

    def put(self, token: str, template: bytes, index_vector: bytes | None) -> None:
        """Stores a template, which must be of the faces that they have in this transaction."""
        with self._store.transaction():
            self._store.faces.touch(token)
            vector_checksum = zlib.crc32(index_vector) if index_vector else None
            self._sql.execute(
                "REPLACE INTO templates VALUES (?, ?, ?, ?, ?, ?)",
                [
                    token,
                    self.fingerprint,
                    vector_checksum,
                    index_vector,
                    zlib.crc32(template),
                    template,
                ],
            )

    def missing(self) -> list[Person]:
        """Finds those who have faces and no template."""
        rows = self._sql.execute(
            f"""SELECT {_PERSON} FROM people WHERE token IN (SELECT person FROM faces)
            AND token NOT IN (SELECT person FROM templates WHERE fingerprint = ?)
            ORDER BY search_key""",
            [self.fingerprint],
        )
        return [Person(*row) for row in rows]

    def damaged(self) -> list[Person]:
        """Finds those whose templates are damaged, which means reading every template."""
        rows = self._sql.execute(
            f"""SELECT {_PERSON}, template, checksum, index_vector, vector_checksum
            FROM templates JOIN people ON token = person WHERE fingerprint = ?""",
            [self.fingerprint],
        )
        return [
            Person(*row[:4])
            for row in rows
            if not _if_sound(*row[4:6]) or _if_sound(*row[6:]) != row[6]
        ]

    def without_index_vector(self) -> list[str]:
        query = "SELECT person FROM templates WHERE fingerprint = ? AND vector_checksum IS NULL"
        return self._column(query, self.fingerprint)


def templates_of(store: Store, token: str) -> dict[str, tuple[bytes, bytes | None]]:
    """Gives each sound template of a person with its index vector, by fingerprint."""
    rows = store.sql.execute(
        """SELECT fingerprint, template, checksum, index_vector, vector_checksum
        FROM templates WHERE person = ?""",
        [token],
    )
    return {row[0]: (row[1], _if_sound(*row[3:])) for row in rows if _if_sound(*row[1:3])}


def adopt_templates(store: Store, copy: Store) -> None:
    """Takes the copy's templates, but for people whose faces have changed since it was made."""
    own, copied = store.faces.all_digests(), copy.faces.all_digests()
    with store.transaction():
        for token in (token for token, faces in own.items() if faces == copied.get(token)):
            for fingerprint, (template, index_vector) in templates_of(copy, token).items():
                Templates(store, fingerprint).put(token, template, index_vector)


def _if_sound(data: bytes | None, checksum: int | None) -> bytes | None:
    return data if isinstance(data, bytes) and zlib.crc32(data) == checksum else None
