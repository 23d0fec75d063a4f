"""The event log. It holds people's numbers, so that erasing a person takes their name out too."""

import sqlite3
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from edge.access.decision import Reason
from edge.store import reserve
from edge.store.people import Store

GIVE_WAY = 200  # events, each time that the disk is full
BATCH = 5000


class Event(NamedTuple):
    time: float  # seconds since 1970
    clock_trusted: bool
    reason: Reason  # read back as its text, which compares and hashes alike
    person: int | None
    detail: str
    name: str | None = None  # None once they are erased
    id: int = 0  # the order of events, which a wrong clock cannot upset


@dataclass(frozen=True)
class Filter:
    person: int | None = None
    since: float | None = None
    until: float | None = None
    reasons: Collection[str] | None = None


class Events:
    def __init__(self, store: Store) -> None:
        self._store, self._sql = store, store.sql

    def add(self, events: list[Event], most: int) -> None:
        def change() -> None:
            self._sql.executemany(
                """INSERT INTO events (time, clock_trusted, reason, person, detail)
                VALUES (?, ?, ?, ?, ?)""",
                [event[:5] for event in events],
            )
            self._drop("(SELECT max(id) FROM events) - ?", most)

        def give_way() -> None:
            self._drop("(SELECT min(id) FROM events) + ?", GIVE_WAY + len(events))
            change()

        try:
            with self._store.transaction():
                change()
        except sqlite3.OperationalError as error:
            if not reserve.is_full(error):
                raise
            self._store.flush(leave=reserve.SIZE // 2)
            self._store.with_disk_reserve(give_way, leave=reserve.SIZE // 2)

    def drop_before(self, time: float) -> None:
        """An event under an untrusted clock goes only with a later one whose age is known."""
        self._drop(
            """(SELECT max(id) FROM events WHERE clock_trusted AND id < coalesce(
            (SELECT min(id) FROM events WHERE clock_trusted AND time >= ?), 1e18))""",
            time,
        )

    def newest(self, wanted: Filter, limit: int, before: int | None = None) -> list[Event]:
        return self._select(wanted, "<", before or 1 << 62, "DESC", limit)

    def all(self, wanted: Filter) -> Iterator[Event]:
        """The oldest first, in batches, so that a slow reader holds nothing open."""
        after = 0
        while batch := self._select(wanted, ">", after, "ASC", BATCH):
            yield from batch
            after = batch[-1].id

    def _select(self, wanted: Filter, side: str, id: int, order: str, limit: int) -> list[Event]:
        tests = {"person = ?": wanted.person, "time >= ?": wanted.since, "time < ?": wanted.until}
        tests = {test: value for test, value in tests.items() if value is not None}
        reasons = list(wanted.reasons or [])
        among = [] if wanted.reasons is None else [f"reason IN ({','.join('?' * len(reasons))})"]
        rows = self._sql.execute(
            f"""SELECT time, clock_trusted, reason, person, detail, name, events.id
            FROM events LEFT JOIN people ON people.id = person
            WHERE {" AND ".join([*tests, *among, f"events.id {side} ?"])}
            ORDER BY events.id {order} LIMIT ?""",
            [*tests.values(), *reasons, id, limit],
        )
        return list(map(Event._make, rows))

    def _drop(self, last: str, value: float) -> None:
        self._sql.execute(f"DELETE FROM events WHERE id <= {last}", [value])
