"""The site's calendar and list layout, and the notes that this SD card keeps for itself."""

import json
from typing import Any

from edge.access.calendar import Calendar
from edge.store.connection import Connection, Repository
from edge.store.records.repository import Records
from edge.store.records.subjects import SiteValues

_RETENTION_CLOCK = "retention_clock"
MAX_CLOCK_STEP = 24 * 3600.0  # seconds by which retention follows the clock at once
DOUBT_SECONDS = 3 * 24 * 3600.0  # of running, after which it follows a longer step


class Settings(Repository):
    def __init__(self, connection: Connection, records: Records) -> None:
        super().__init__(connection)
        self._records = records

    def calendar(self) -> Calendar:
        return self._records.values(SiteValues).calendar

    def set_calendar(self, calendar: Calendar) -> None:
        self._records.decide(SiteValues.subject(), {"calendar": calendar})

    def list_layout(self) -> dict[str, Any]:
        return self._records.values(SiteValues).list_layout

    def set_list_layout(self, layout: dict[str, Any]) -> None:
        if layout != self.list_layout():
            self._records.decide(SiteValues.subject(), {"list_layout": layout})

    def get(self, key: str, default: Any = None) -> Any:
        found = self._column("SELECT value FROM notes WHERE key = ?", key)
        return json.loads(found[0]) if found else default

    def set_local(self, key: str, value: Any) -> None:
        """Keeps a note, which is not backed up and raises no revision. None deletes it."""
        with self._db.transaction():
            self._sql.execute("DELETE FROM notes WHERE key = ?", [key])
            if value is not None:
                self._sql.execute("INSERT INTO notes VALUES (?, ?)", [key, json.dumps(value)])

    def retention_time(self, now: float, ran: float) -> float:
        """Gives the time by which old faces and events may be erased, in seconds since 1970.

        `now` is from a trusted clock, and the door has run for `ran` seconds since it last asked.
        A clock that has jumped ahead is believed only when it has stood for days uncorrected.
        """
        believed, doubted = self.get(_RETENTION_CLOCK, (now, 0))
        if now - believed <= MAX_CLOCK_STEP or doubted + ran >= DOUBT_SECONDS:
            self.believe_clock(now)
            return now
        self.set_local(_RETENTION_CLOCK, (believed, doubted + ran))
        return float(believed)

    def believe_clock(self, now: float) -> None:
        self.set_local(_RETENTION_CLOCK, (now, 0))
