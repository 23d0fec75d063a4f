"""Keeps the tables by which people are looked up in step with the records."""

from collections.abc import Mapping

from pydantic_core import to_json

from edge.store.connection import Repository
from edge.store.names import member_key, name_key, search_key
from edge.store.records.merging import Fields
from edge.store.records.subjects import CardValues, PersonValues, kind_of, token_of

_IDENTITY = {"name", "number"}
_COLUMNS = """number, name, name_key, search_key, member_id, member_key, membership, twin,
    suspended, pin_alone, hours, dates, pin_hash, pin_once, consent_day, revision"""
_PLACES = ", ".join(f"?{place}" for place in range(2, 2 + len(_COLUMNS.split(","))))
_PUT_PERSON = f"""INSERT INTO people (token, {_COLUMNS}) VALUES (?1, {_PLACES})
    ON CONFLICT (token) DO UPDATE SET ({_COLUMNS}) = ({_PLACES})"""


class Tables(Repository):
    def update(
        self, subject: str, old: Fields, new: Fields, pictures: Mapping[str, bytes]
    ) -> list[str]:
        """Gives the digests of the faces whose pictures are neither here nor in `pictures`."""
        values, token = kind_of(subject).of(new), token_of(subject)
        if old:
            self._sql.execute("DELETE FROM marks WHERE subject = ?", [subject])
        if values.marks:
            rows = [(subject, mark) for mark in values.marks]
            self._sql.executemany("INSERT INTO marks VALUES (?, ?)", rows)
        if isinstance(values, CardValues):
            if old:
                self._sql.execute("DELETE FROM cards WHERE token = ?", [token])
            if values.holder:
                self._sql.execute("REPLACE INTO cards VALUES (?, ?, ?, ?)", [token, *values.holder])
        elif isinstance(values, PersonValues) and values.number:
            self._put_person(token, values, is_new=not old)
            unlearns = old.get("unlearned") != new.get("unlearned")
            return self._put_faces(token, values, pictures, unlearns) if old or values.faces else []
        elif isinstance(values, PersonValues) and _IDENTITY & (old.keys() - new.keys()):
            self._sql.execute("DELETE FROM people WHERE token = ?", [token])
            self.schedule_erasure(token)
        return []

    def schedule_erasure(self, token: str) -> None:
        """Has every file in the state folder cleared of what was just deleted of this person."""
        self._sql.execute("INSERT INTO erasures (token) VALUES (?)", [token])
        self._db.current.erases = True

    def _put_person(self, token: str, values: PersonValues, is_new: bool) -> None:
        name, member_id = values.shown_name, values.member_id
        self._sql.execute(
            _PUT_PERSON,
            [
                *(token, values.number, name, name_key(name), search_key(name)),
                *(member_id, member_id and member_key(member_id), values.membership, values.twin),
                *(values.suspended, values.pin_alone, values.hours and values.hours.text),
                to_json(values.dates).decode() if any(values.dates) else None,
                *(values.pin.hash, values.pin.once, values.consent and str(values.consent)),
                self._db.raise_revision(),
            ],
        )
        if not is_new:
            self._sql.execute("DELETE FROM memberships WHERE person = ?", [token])
        if values.groups:
            rows = [(token, group) for group in set(values.groups)]
            self._sql.executemany("INSERT INTO memberships VALUES (?, ?)", rows)

    def _put_faces(
        self, token: str, values: PersonValues, pictures: Mapping[str, bytes], unlearns: bool
    ) -> list[str]:
        # In the order of enrolment, which a field's name begins with.
        missing = {face.digest: face for _, face in sorted(values.faces.items())}
        query = "SELECT id, lower(hex(digest)), origin = 'learned' FROM faces WHERE person = ?"
        unwanted = []
        for id, digest, learned in self._sql.execute(query, [token]).fetchall():
            if (unlearns or not values.faces) if learned else not missing.pop(digest, None):
                unwanted.append(id)
                if not learned:
                    self.schedule_erasure(token)
        self._sql.executemany("DELETE FROM faces WHERE id = ?", zip(unwanted))
        rows = [
            (token, day and str(day), origin, *map(_bytes, (digest, source)), pictures[digest])
            for digest, source, day, origin in missing.values()
            if digest in pictures
        ]
        self._sql.executemany(
            """INSERT INTO faces (person, day, origin, digest, source_digest, crop)
            VALUES (?, ?, ?, ?, ?, ?)""",
            rows,
        )
        if unwanted or rows:
            self._sql.execute("DELETE FROM templates WHERE person = ?", [token])
        return sorted(missing.keys() - pictures.keys())


def _bytes(digest: str | None) -> bytes | None:
    return bytes.fromhex(digest) if digest else None
