"""The event log. It holds people's tokens, so that erasing a person takes their name out too."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from edge.store import reserve
from edge.store.subject import Subject, conditions

GIVE_WAY = 200  # events, each time that the disk is full
BATCH = 5000
# A restore may have given a former person's number to somebody else. It then names nobody.
OWNER_JOINS = """LEFT JOIN people ON people.token = log.person
    LEFT JOIN former_people ON former_people.token = log.person"""
OWNER_NAME = "coalesce(people.name, former_people.name)"
OWNER_NUMBER = """CASE WHEN people.token NOT NULL THEN people.number
    WHEN NOT EXISTS (SELECT 1 FROM people AS other WHERE other.number = log.number)
    THEN log.number END"""
_INSERT = """INSERT OR IGNORE INTO events
    (time, clock_trusted, reason, person, number, actor, detail, door, sequence)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"""


class Event(NamedTuple):
    time: float  # seconds since 1970
    clock_trusted: bool
    reason: str  # perhaps one that this version does not know
    person: str | None = None  # their token
    number: int | None = None
    actor: str | None = None  # the admin, or the program, that asked for it
    detail: str = ""
    # The store fills in the rest.
    name: str | None = None  # None once they are erased
    id: int = 0  # the order of events, which a wrong clock cannot upset
    door: str | None = None  # the token of another door that sent it
    door_name: str | None = None


@dataclass(frozen=True)
class Filter:
    person: str | None = None
    actor: str | None = None  # in any case
    since: float | None = None
    until: float | None = None
    reasons: Collection[str] | None = None
    not_reasons: Collection[str] | None = None
    door: str | None = None


class Events(Subject):
    def add(self, events: list[Event], most: int) -> None:
        """On a full disk the oldest events give way, and half of the reserve is left."""

        def change() -> None:
            self._sql.executemany(_INSERT, [(*event[:7], None, None) for event in events])
            self._drop("(SELECT max(id) FROM events) - ?", most)

        def give_way() -> None:
            self._drop("(SELECT min(id) FROM events) + ?", GIVE_WAY + len(events))
            change()

        try:
            self._store.with_disk_reserve(change, leave=reserve.SIZE * 3 // 4)
        except sqlite3.OperationalError as error:
            if not reserve.is_full(error):
                raise
            self._store.with_disk_reserve(give_way, leave=reserve.SIZE // 2)

    def add_from(self, door: str, events: Iterable[Event]) -> None:
        """Another door's, each with the id that it has there. One that is here is not doubled."""
        with self._store.transaction():
            self._sql.executemany(_INSERT, [(*event[:7], door, event.id) for event in events])

    def drop_before(self, time: float) -> None:
        """An event under an untrusted clock goes only with a later one whose age is known."""
        with self._store.transaction():
            self._drop(
                """(SELECT max(id) FROM events WHERE clock_trusted AND id < coalesce(
                (SELECT min(id) FROM events WHERE clock_trusted AND time >= ?), 1e18))""",
                time,
            )

    def newest(self, wanted: Filter, limit: int, before: int | None = None) -> list[Event]:
        return self._select(wanted, {"log.id < ?": before}, "DESC", limit)

    def after(self, id: int, limit: int) -> list[Event]:
        """This door's own, the oldest first."""
        return self._select(Filter(door=self._store.doors.own()), {"log.id > ?": id}, "ASC", limit)

    def last_id(self) -> int:
        return int(self._column("SELECT coalesce(max(id), 0) FROM events")[0])

    def all(self, wanted: Filter) -> Iterator[Event]:
        """The oldest first, in batches, so that a slow reader holds nothing open."""
        after = 0
        while batch := self._select(wanted, {"log.id > ?": after}, "ASC", BATCH):
            yield from batch
            after = batch[-1].id

    def _select(
        self, wanted: Filter, bound: dict[str, int | None], order: str, limit: int
    ) -> list[Event]:
        door = "" if wanted.door and wanted.door == self._store.doors.own() else wanted.door
        where, values = conditions(
            {
                "person = ?": wanted.person,
                "casefold(actor) = casefold(?)": wanted.actor,
                "time >= ?": wanted.since,
                "time < ?": wanted.until,
                "reason IN (SELECT value FROM json_each(?))": _listed(wanted.reasons),
                "reason NOT IN (SELECT value FROM json_each(?))": _listed(wanted.not_reasons),
                "coalesce(door, '') = ?": door,
                **bound,
            }
        )
        rows = self._sql.execute(
            f"""SELECT time, clock_trusted, reason, person, {OWNER_NUMBER}, actor, detail,
            {OWNER_NAME}, log.id, door, doors.name
            FROM events AS log {OWNER_JOINS} LEFT JOIN doors ON doors.token = door
            WHERE {where} ORDER BY log.id {order} LIMIT ?""",
            [*values, limit],
        )
        return list(map(Event._make, rows))

    def _drop(self, last: str, value: float) -> None:
        self._sql.execute(f"DELETE FROM events WHERE id <= {last}", [value])


def _listed(reasons: Collection[str] | None) -> str | None:
    return None if reasons is None else json.dumps(list(reasons))
