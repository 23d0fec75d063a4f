"""Watches the disk and the power, and erases what has been kept long enough."""

import time
from collections.abc import Callable
from datetime import date, datetime, timedelta
from pathlib import Path

from edge.access.reasons import Reason
from edge.config import RetentionConfig
from edge.door.event_writer import EventWriter
from edge.door.supervisor import Pause, Supervisor, open_store
from edge.hardware.board import power_fault
from edge.hardware.clock import WallClock, local_time
from edge.recognition.recogniser import Recogniser
from edge.store import reserve
from edge.store.audit import Action
from edge.store.store import Store
from edge.training.learning import age_out

WATCH_SECONDS, TIDY_SECONDS, RETENTION_SECONDS = 1.0, 60.0, 600.0
ACTOR = "the door"  # in the audit trail
POWER_SECONDS = 600.0  # for which a dip stays a fault


class Maintenance:
    def __init__(
        self,
        folder: Path,
        config: RetentionConfig,
        clock: WallClock,
        events: EventWriter,
        recogniser: Callable[[], Recogniser | None],
    ) -> None:
        self._folder, self._config, self._clock = folder, config, clock
        self._events, self._recogniser = events, recogniser
        self._flushed: int | None = None
        self._last_erased: float | None = None

    def run(self, supervisor: Supervisor, pause: Pause) -> None:
        with open_store(self._folder, self._clock) as store:
            store.throttles.rebase(time.monotonic())
            tidy_at = power_back_at = 0.0
            while True:
                now = time.monotonic()
                if dip := power_fault():
                    power_back_at = now + POWER_SECONDS
                if dip or now > power_back_at:
                    supervisor.report("power", dip)
                reserve.top_up(self._folder)
                supervisor.report("disk", reserve.fault(self._folder))
                if not store.doors.primary_name():  # or it is the primary that records them
                    store.credentials.clear_spent_pins()
                if now >= tidy_at:
                    self._tidy(store, now, pause)
                    tidy_at = now + TIDY_SECONDS
                supervisor.report("maintenance", None)
                pause(WATCH_SECONDS)

    def _tidy(self, store: Store, now: float, pause: Pause) -> None:
        last = self._last_erased
        if (last is None or now - last >= RETENTION_SECONDS) and (moment := self._clock()):
            # The store doubts a clock that has leapt ahead, since no erasure can be undone.
            ran = 0 if last is None else min(now - last, 2 * RETENTION_SECONDS)
            believed = store.with_disk_reserve(
                lambda: store.settings.retention_time(moment.timestamp(), ran),
                leave=reserve.SIZE // 2,
            )
            self._last_erased = now
            self._erase(store, local_time(believed, moment.tzinfo), pause)
        store.erasures.finish(0)  # one that was cut off, or held up by a reader
        if (revision := store.revision()) != self._flushed and store.flush(leave=reserve.SIZE):
            self._flushed = revision

    def _erase(self, store: Store, moment: datetime, pause: Pause) -> None:
        now = moment.timestamp()
        store.events.drop_before(now - self._config.event_days * 24 * 3600, time.time())
        store.history.drop_before(now)
        if recogniser := self._recogniser():
            age_out(store, recogniser, moment.date())
        if store.doors.primary_name():  # its faces are the primary's to erase
            return
        # A night shift that began on somebody's last day may still be running.
        day = min(self._config.erases_before(moment.date()), moment.date() - timedelta(1))
        lapsed = store.people.lapsed()
        self._date_lapses(store, [token for token, since in lapsed.items() if not since], moment)
        due = [each.person.token for each in store.people.ended_before(day) if each.faces]
        due += [token for token, since in lapsed.items() if since and since < day]
        for token in dict.fromkeys(due):
            pause(0)
            self._erase_person(store, token, day)

    def _date_lapses(self, store: Store, tokens: list[str], moment: datetime) -> None:
        """Whoever lapsed while the clock was not trusted counts as having lapsed today."""
        if tokens:
            with store.transaction():
                today = store.records.today() or moment.date()
                for token in store.people.lapsed().keys() & tokens:
                    store.people.set(token, lapsed_on=today)

    def _erase_person(self, store: Store, token: str, day: date) -> None:
        """Erases what is due of somebody, if their access ended before that day."""
        with store.transaction():
            if not (account := store.people.get(token)):
                return
            ends = [account.rules.last_day]
            if account.rules.lapsed:
                if not (since := store.people.values(token).lapsed_on):
                    return
                if since < day - timedelta(self._config.lapsed_days):
                    store.audit.add(ACTOR, Action.REMOVED, token, f"lapsed on {since}")
                    store.people.remove(token)
                    return
                # A list's last day that was long past when it came may have a mistyped year.
                earliest = self._config.erases_before(since)
                ends = [since, *(each for each in ends if each and each >= earliest)]
            if not (account.faces and any(each and each < day for each in ends)):
                return
            store.faces.expire(token)
        self._events.add(Reason.FACES_ERASED, account.person)
