"""The event log. It holds people's tokens, so that erasing a person takes their name out too."""

import json
import sqlite3
import struct
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from edge.access.hours import DAY, WEEK, Hours
from edge.store import reserve
from edge.store.connection import Connection, conditions
from edge.store.doors import Doors
from edge.store.logs import BATCH, OWNER_JOINS, OWNER_NAME, OWNER_NUMBER, Log
from edge.store.schema import ALARM_KIND, IS_STANDING_ALARM

DROPPED_WHEN_FULL = 200  # events, each time that the disk is full
_COLUMNS = "time, clock_trusted, reason, person, number, actor, detail"
_DOOR_NAME = (
    "(SELECT json_extract(fields, '$.name[1]') FROM records WHERE subject = 'door:' || door)"
)
_CURSOR = struct.Struct(">dq")
_EPOCH = date(1970, 1, 1)
# This counts the minutes since the epoch in local time. Its parameter is the zone's name.
_LOCAL_MINUTES = "(CAST(time AS INT) + utc_offset(CAST(time AS INT) / 900, ?)) / 60"
_MINUTE_OF_WEEK = f"({_LOCAL_MINUTES} + {_EPOCH.weekday() * DAY}) % {WEEK}"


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
    id: int = 0  # the order of one door's events, which a wrong clock cannot upset
    door: str | None = None  # the token of another door that sent it
    door_name: str | None = None
    serial: int = 0  # with the time, it tells this event from any other at any door

    @property
    def cursor(self) -> str:
        """This marks its place in the log. Its id would not do, since a restore can change that."""
        return _CURSOR.pack(self.time, self.serial).hex()


@dataclass(frozen=True)
class Filter:
    person: str | None = None
    actor: str | None = None  # in any case
    since: float | None = None
    until: float | None = None
    reasons: Collection[str] | None = None
    not_reasons: Collection[str] | None = None
    door: str | None = None
    hours: Hours | None = None
    zone: tzinfo | None = None  # of the hours, and of the days that are counted


class DayCount(NamedTuple):
    """This counts one day's events of one person, or those that are nobody's."""

    person: str | None
    number: int | None
    name: str | None
    day: date
    events: int


class Events(Log):
    table = "events"
    columns = (
        "time",
        "serial",
        "clock_trusted",
        "reason",
        "person",
        "number",
        "actor",
        "detail",
        "door",
    )

    def __init__(self, connection: Connection, doors: Doors) -> None:
        super().__init__(connection)
        self._doors = doors

    def add(self, events: list[Event], max_events: int) -> None:
        """On a full disk the oldest events are dropped, and half of the reserve is left."""

        def change() -> None:
            insert = f"INSERT INTO events ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)"
            self._sql.executemany(insert, [event[:7] for event in events])
            self._drop("(SELECT max(id) FROM events) - ?", max_events)

        def make_room() -> None:
            self._drop("(SELECT min(id) FROM events) + ?", DROPPED_WHEN_FULL + len(events))
            change()

        try:
            self._db.with_disk_reserve(change, leave=reserve.SIZE * 3 // 4)
        except sqlite3.OperationalError as error:
            if not reserve.is_full(error):
                raise
            self._db.with_disk_reserve(make_room, leave=reserve.SIZE // 2)

    def add_from(self, door: str | None, events: Iterable[Event]) -> None:
        """Takes in a door's events, or with None this one's. No event is stored twice."""
        with self._db.transaction():
            self._sql.executemany(
                f"""INSERT OR IGNORE INTO events ({_COLUMNS}, door, serial)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
                [(*event[:7], door, event.serial) for event in events],
            )

    def id_of(self, time: float, serial: int) -> int:
        """Gives 0 if the event is not here."""
        query = "SELECT id FROM events WHERE time = ? AND serial = ?"
        return max(self._column(query, time, serial), default=0)

    def drop_before(self, time: float, now: float) -> None:
        """An event whose own time says nothing goes with a later one of known age.

        That is so under an untrusted clock, and under one that was ahead of `now`.
        """
        with self._db.transaction():
            self._sql.execute(
                """WITH old AS (SELECT door, max(id) AS last FROM events INDEXED BY events_once
                    WHERE time < ?1 AND clock_trusted GROUP BY door)
                DELETE FROM events WHERE id <= (SELECT max(last) FROM old) AND CASE
                    WHEN clock_trusted AND time <= ?2 THEN time < ?1
                    ELSE id < (SELECT max(last) FROM old
                        WHERE old.door IS NULL OR old.door = events.door) END""",
                [time, now],
            )

    def newest(self, wanted: Filter, limit: int, before: int | None = None) -> list[Event]:
        """`before` is the id of the event with which the last page ended."""
        last = self.get(before) if before else None
        return [] if before and not last else self._page(wanted, last, limit, backwards=True)

    def get(self, id: int) -> Event | None:
        return next(iter(self._select("log.id = ?", [id], "log.id", 1)), None)

    def alarms_after(self, id: int) -> list[tuple[Event, int]]:
        """Gives the latest of each kind at each door with their count, the newest first."""
        alarms = f"FROM events WHERE {IS_STANDING_ALARM} AND {ALARM_KIND}"
        # It leaps through the index from kind to kind, where GROUP BY would read every alarm.
        kinds = self._sql.execute(
            f"""WITH RECURSIVE kinds (kind) AS (VALUES ('') UNION ALL
                SELECT (SELECT min({ALARM_KIND}) {alarms} > kind) FROM kinds WHERE kind NOT NULL)
            SELECT (SELECT max(id) {alarms} = kind), (SELECT count(*) {alarms} = kind AND id > ?)
            FROM kinds""",
            [id],
        ).fetchall()
        found = [(event, times) for last, times in kinds if times and (event := self.get(last))]
        return sorted(found, key=lambda each: each[0].time, reverse=True)

    def after(self, id: int, limit: int) -> list[Event]:
        """Gives this door's own events after `id`, the oldest first."""
        return self._select("door IS NULL AND log.id > ?", [id], "log.id", limit)

    def following(self, cursor: str | None, limit: int) -> list[Event]:
        """Gives every door's events after a cursor, in the order in which they were logged.

        If the cursor's own event has gone, it begins with the first that is later in time.
        """
        time, serial = _CURSOR.unpack(bytes.fromhex(cursor)) if cursor else (0, 0)
        first_later = "SELECT min(id) - 1 FROM events INDEXED BY events_once WHERE time > ?"
        id = self.id_of(time, serial) or self._column(first_later, time)[0]
        return [] if id is None else self._select("log.id > ?", [id], "log.id", limit)

    def last_cursor(self) -> str:
        return (self.get(self.last_id()) or Event(0, False, "")).cursor

    def oldest(self) -> Event | None:
        return next(iter(self._select("true", [], "log.id", 1)), None)

    def count_by_reason(self, wanted: Filter) -> list[tuple[str, int, int]]:
        """Counts the events of each reason, and how many of those had an untrusted clock."""
        where, values = self._where(wanted)
        query = f"""SELECT reason, count(*), sum(NOT clock_trusted) FROM events WHERE {where}
            GROUP BY reason ORDER BY min(id)"""
        return self._sql.execute(query, values).fetchall()

    def count_by_day(self, wanted: Filter) -> list[DayCount]:
        where, values = self._where(wanted)
        rows = self._sql.execute(
            f"""SELECT person, {OWNER_NUMBER}, {OWNER_NAME}, day, events FROM (
                SELECT person, number, {_LOCAL_MINUTES} / {DAY} AS day, count(*) AS events,
                min(id) AS first FROM events WHERE {where} GROUP BY day, person, number
            ) AS log {OWNER_JOINS} ORDER BY first""",
            [_zone_name(wanted.zone), *values],
        )
        return [
            DayCount(person, number, name, _EPOCH + timedelta(day), events)
            for person, number, name, day, events in rows
        ]

    def all(self, wanted: Filter) -> Iterator[Event]:
        """Gives the events, the oldest first, in batches so a slow reader holds nothing open."""
        last = None
        while batch := self._page(wanted, last, BATCH):
            yield from batch
            last = batch[-1]

    def _page(
        self, wanted: Filter, last: Event | None, limit: int, backwards: bool = False
    ) -> list[Event]:
        """Another door's events may arrive days late, so those of several go by their time."""
        where, values = self._where(wanted)
        is_mixed = not (wanted.door or self._doors.primary_name()) and len(self._doors.all()) > 1
        keys = ["time", "id"] if is_mixed else ["id"]
        columns = [f"log.{key}" for key in keys]
        if last:
            where += f" AND ({', '.join(columns)}) {'><'[backwards]} ({', '.join('?' * len(keys))})"
            values += [getattr(last, key) for key in keys]
        order = ", ".join(column + " DESC" * backwards for column in columns)
        return self._select(where, values, order, limit)

    def _select(self, where: str, values: list[object], order: str, limit: int) -> list[Event]:
        rows = self._sql.execute(
            f"""SELECT time, clock_trusted, reason, person, {OWNER_NUMBER}, actor, detail,
            {OWNER_NAME}, log.id, door, CASE WHEN door NOT NULL THEN {_DOOR_NAME} END, serial
            FROM events AS log {OWNER_JOINS}
            WHERE {where} ORDER BY {order} LIMIT ?""",
            [*values, limit],
        )
        return list(map(Event._make, rows))

    def _where(self, wanted: Filter) -> tuple[str, list[object]]:
        door = "" if wanted.door and wanted.door == self._doors.own() else wanted.door
        where, values = conditions(  # the plus signs keep SQLite to the order of the page
            {
                "person = ?": wanted.person,
                "casefold(actor) = casefold(?)": wanted.actor,
                "+time >= ?": wanted.since,
                "+time < ?": wanted.until,
                "reason IN (SELECT value FROM json_each(?))": _listed(wanted.reasons),
                "reason NOT IN (SELECT value FROM json_each(?))": _listed(wanted.not_reasons),
                "coalesce(door, '') = ?": door,
            }
        )
        if wanted.hours:
            where += f" AND substr(?, {_MINUTE_OF_WEEK} + 1, 1) = x'01'"
            values += [_by_minute(wanted.hours), _zone_name(wanted.zone)]
        return where, values

    def _drop(self, last: str, value: float) -> None:
        self._sql.execute(f"DELETE FROM events WHERE id <= {last}", [value])


@lru_cache(1)
def utc_offset(quarter: int, zone_name: str | None) -> int:
    """Gives SQL a zone's offset in seconds. Every zone changes its offset on a quarter hour."""
    zone = ZoneInfo(zone_name) if zone_name else None
    offset = datetime.fromtimestamp(quarter * 900, zone).astimezone(zone).utcoffset()
    return int(offset.total_seconds()) if offset else 0


def _zone_name(zone: tzinfo | None) -> str | None:
    return str(zone) if zone else None


def _by_minute(hours: Hours) -> bytearray:
    """Gives a byte for each minute of the week, which is 1 if the hours cover it."""
    covered = bytearray(WEEK)
    for start, length in hours.spans:
        for minute in range(start, start + length):
            covered[minute % WEEK] = 1
    return covered


def _listed(reasons: Collection[str] | None) -> str | None:
    return None if reasons is None else json.dumps(list(reasons))
