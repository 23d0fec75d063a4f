"""What admins set in the store and not in the configuration: JSON, by key."""

import json
from typing import Any

from edge.access.calendar import Calendar
from edge.store.ledger import Kind
from edge.store.subject import Subject

CALENDAR, UNLOCK_HOURS, LOCKDOWN = "calendar", "unlock_hours", "lockdown"
ON_ACCESS = CALENDAR, UNLOCK_HOURS, LOCKDOWN  # a restore keeps what was set since its backup
_RETENTION_CLOCK = "retention_clock"
MAX_CLOCK_STEP = 24 * 3600.0  # seconds by which retention follows the clock at once
DOUBT_SECONDS = 3 * 24 * 3600.0  # of running, after which it follows a longer step


class Settings(Subject):
    def get(self, key: str, default: Any = None) -> Any:
        found = self._column("SELECT value FROM settings WHERE key = ?", key)
        return json.loads(found[0]) if found else default

    def set(self, key: str, value: Any) -> None:
        """None deletes it."""
        with self._store.transaction():
            self.put(key, value)
            if key in ON_ACCESS:
                self._store.revocations.record(Kind.SETTING, key, {"value": value})

    def put(self, key: str, value: Any) -> None:
        """Copies it from a backup or another door, which records no revocation."""
        with self._store.transaction():
            self._store.raise_revision()
            self._write(key, value, local=False)

    def set_local(self, key: str, value: Any) -> None:
        """A note of this card's own, which is not backed up and raises no revision."""
        with self._store.transaction():
            self._write(key, value, local=True)

    def shared(self) -> dict[str, Any]:
        """Those that a backup holds."""
        rows = self._sql.execute("SELECT key, value FROM settings WHERE NOT local")
        return {key: json.loads(value) for key, value in rows}

    def calendar(self) -> Calendar:
        return Calendar.from_json(self.get(CALENDAR))

    def retention_time(self, now: float, ran: float) -> float:
        """The time by which old faces and events may be erased, in seconds since 1970.

        `now` is from a trusted clock, and the door has run for `ran` seconds since it last asked.
        A clock that has jumped ahead is believed only when it has stood for days uncorrected.
        """
        believed, doubted = self.get(_RETENTION_CLOCK, (now, 0))
        if now - believed <= MAX_CLOCK_STEP or doubted + ran >= DOUBT_SECONDS:
            self.set_local(_RETENTION_CLOCK, (now, 0))
            return now
        self.set_local(_RETENTION_CLOCK, (believed, doubted + ran))
        return float(believed)

    def believe_clock(self, now: float) -> None:
        self.set_local(_RETENTION_CLOCK, (now, 0))

    def _write(self, key: str, value: Any, local: bool) -> None:
        if value is None:
            self._sql.execute("DELETE FROM settings WHERE key = ?", [key])
        else:
            row = key, json.dumps(value), local
            self._sql.execute("REPLACE INTO settings VALUES (?, ?, ?)", row)
