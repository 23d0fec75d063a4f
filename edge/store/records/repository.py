"""Reads and writes the records. Every change to people, groups, doors and admins comes by here."""

import hashlib
import secrets
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from datetime import date, datetime
from typing import Any, TypeVar

from pydantic_core import to_jsonable_python

from edge.store.connection import Connection, Repository
from edge.store.records import merging
from edge.store.records.merging import MARK, Fields, Record
from edge.store.records.subjects import Values, kind_of, read_values, token_of
from edge.store.records.tables import Tables

Kind = TypeVar("Kind", bound=Values)
NO_PICTURES: Mapping[str, bytes] = {}
_NOTHING = "{}"


class Records(Repository):
    def __init__(self, connection: Connection, clock: Callable[[], datetime | None]) -> None:
        """`clock` gives None while the time is not trusted."""
        super().__init__(connection)
        self._clock, self._origin = clock, secrets.token_hex(4)
        self.tables = Tables(connection)

    def text(self, subject: str) -> str:
        row = self._sql.execute(
            "SELECT fields FROM records WHERE subject = ?", [subject]
        ).fetchall()
        return row[0][0] if row else _NOTHING

    def get(self, subject: str) -> dict[str, Record]:
        return merging.from_text(self.text(subject))

    def values(self, kind: type[Kind], token: str = "") -> Kind:
        return read_values(kind, self.text(kind.subject(token)))

    def all_values(self, kind: type[Kind]) -> dict[str, Kind]:
        """Gives every subject of this kind, by its token."""
        query = (
            "SELECT subject, fields FROM records WHERE subject > ?1 || ':' AND subject < ?1 || ';'"
        )
        rows = self._sql.execute(query, [kind.kind]).fetchall()
        return {token_of(subject): read_values(kind, text) for subject, text in rows}

    def all_texts(self) -> Iterator[tuple[str, str]]:
        yield from self._sql.execute("SELECT subject, fields FROM records WHERE digest")

    def digest(self, subject: str) -> int:
        return max(self._column("SELECT digest FROM records WHERE subject = ?", subject), default=0)

    def digests(self, since: int = -1) -> dict[str, int]:
        """Gives a hash of each subject that has changed after that revision, or 0 if it is gone."""
        query = "SELECT subject, digest FROM records WHERE revision > ?"
        return dict(self._sql.execute(query, [since]).fetchall())

    def marked(self, marks: Iterable[str]) -> list[str]:
        """Gives the subjects that have any of these marks."""
        query = "SELECT subject FROM marks WHERE mark = ?"
        return list(dict.fromkeys(each for mark in marks for each in self._column(query, mark)))

    def has_people_apart_from(self, subjects: Container[str]) -> bool:
        """Says whether there are other people than these, counting those who were removed."""
        query = "SELECT subject FROM records WHERE digest AND subject GLOB 'person:*'"
        return any(subject not in subjects for [subject] in self._sql.execute(query))

    def stamp(self) -> str:
        """Makes a stamp that is later than any which this store has seen. Use a transaction."""
        self._db.current.clock = count = self._count() + 1
        return merging.stamp_of(count, self._origin)

    def today(self) -> date | None:
        """Gives the day by a trusted clock, and none before a stamp that this store has seen.

        Erasing counts from such a day, so a clock that is behind must not backdate it.
        """
        if not (now := self._clock()):
            return None
        seen = self._column("SELECT clock FROM store")[0] / 1e6
        return max(now, datetime.fromtimestamp(min(seen, 1e11), now.tzinfo)).date()

    def decide(
        self, subject: str, values: Mapping[str, Any], pictures: Mapping[str, bytes] = NO_PICTURES
    ) -> None:
        """Records an admin's word on these fields, even where it only repeats their values."""
        with self._db.transaction():
            stamp, plain = self.stamp(), to_jsonable_python(values)
            self.merge(subject, {field: Record(stamp, plain[field]) for field in plain}, pictures)

    def retract(self, subject: str, field: str) -> None:
        self.merge(subject, {field: merging.retracted(self.get(subject)[field])})

    def lift(self, marks: Iterable[str]) -> None:
        for mark in marks:
            for subject in self.marked([mark]):
                self.decide(subject, {MARK + mark: None})

    def merge(
        self, subject: str, fields: Fields, pictures: Mapping[str, bytes] = NO_PICTURES
    ) -> bool:
        """Takes in records from anywhere, and says whether any was news."""
        with self._db.transaction():
            old = self.get(subject)
            return self._put(subject, old, merging.merge(old, fields), pictures)

    def replace(
        self, subject: str, fields: Fields, pictures: Mapping[str, bytes] = NO_PICTURES
    ) -> None:
        """Sets aside what is here. With no fields, the store forgets the subject altogether."""
        with self._db.transaction():
            self._put(subject, self.get(subject), fields, pictures)

    def forget(self, *kinds: type[Values]) -> None:
        """Drops every subject of these kinds, without a record of that."""
        for subject in list(self.digests()):
            if kind_of(subject) in kinds:
                self.replace(subject, {})

    def save_clock(self) -> None:
        self._sql.execute(
            """UPDATE store SET clock = max(clock, ?),
            last_number = max(last_number, (SELECT coalesce(max(number), 0) FROM people))""",
            [self._count()],
        )

    def _put(self, subject: str, old: Fields, new: Fields, pictures: Mapping[str, bytes]) -> bool:
        if new == old and not (old and pictures):
            return False
        lacking, text = self.tables.update(subject, old, new, pictures), merging.to_text(new)
        # A missing picture counts, so that a door which has it is asked for it.
        content = hashlib.blake2b(f"{subject}{text}{lacking}".encode(), digest_size=7).digest()
        self._sql.execute(
            "REPLACE INTO records VALUES (?, ?, ?, ?)",
            [subject, self._db.raise_revision(), int.from_bytes(content) if new else 0, text],
        )
        latest = max((stamp for stamp, _ in new.values()), default=merging.UNSTAMPED)
        self._db.current.clock = max(self._count(), merging.count_of(latest))
        self._db.current.written.append((subject, old, new))
        return new != old

    def _count(self) -> int:
        """This is a hybrid logical clock: it counts on, and keeps up with a trusted time."""
        current = self._db.current
        if current.clock is None:
            now = self._clock()
            microseconds = int(now.timestamp() * 1e6) if now else 0
            current.clock = max(self._column("SELECT clock FROM store")[0], microseconds)
        return current.clock
