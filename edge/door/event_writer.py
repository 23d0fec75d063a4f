"""Writes the event log, and erases what has been kept long enough."""

import logging
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

from edge.access.decision import Decision, Reason
from edge.access.messages import RESULTS
from edge.config import RetentionConfig
from edge.door.supervisor import EXPECTED, Pause, Supervisor, open_store
from edge.hardware.clock import WallClock
from edge.store import misses, removals, reserve
from edge.store.accounts import Accounts
from edge.store.events import Event, Events
from edge.store.people import Store

MAX_UNWRITTEN = 1000
TIDY_SECONDS = 60.0
log = logging.getLogger(__name__)


class EventWriter:
    def __init__(
        self, folder: Path, config: RetentionConfig, clock: WallClock, supervisor: Supervisor
    ) -> None:
        self._folder, self._config, self._clock, self._supervisor = (
            folder,
            config,
            clock,
            supervisor,
        )
        self._unwritten: deque[Event] = deque()
        self._flushed: int | None = None

    def record(self, decision: Decision) -> None:
        """Never waits for the disk."""
        person = decision.person
        words = RESULTS[decision.reason] + (f" for {person.name}" if person else "")
        log.info("%s: %s", words, f"{decision.explanation} {decision.detail}".strip())
        if len(self._unwritten) < MAX_UNWRITTEN:
            now, trusted = time.time(), self._clock() is not None
            self._unwritten.append(
                Event(now, trusted, decision.reason, person and person.id, decision.detail)
            )

    def keep_books(self, pause: Pause) -> None:
        with open_store(self._folder) as store:
            try:
                misses.rebase(store, time.monotonic())
                due = 0.0
                while True:
                    self._write(store)
                    self._supervisor.report("store", None)
                    if time.monotonic() > due:
                        self._tidy(store, pause)
                        due = time.monotonic() + TIDY_SECONDS
                    pause(0.1)
            finally:
                with suppress(*EXPECTED):
                    self._write(store)

    def _write(self, store: Store) -> None:
        store.revision()  # which fails if the store has been deleted or replaced
        if events := list(self._unwritten.copy()):
            Events(store).add(events, self._config.most_events)
            for _ in events:
                self._unwritten.popleft()

    def _tidy(self, store: Store, pause: Pause) -> None:
        reserve.top_up(store.folder)
        if moment := self._clock():
            Events(store).drop_before(moment.timestamp() - self._config.event_days * 24 * 3600)
            ended = Accounts(store).ended_before(self._config.erases_before(moment.date()))
            for person in (account.person for account in ended if account.faces):
                pause(0)
                removals.erase_faces(store, person.name)
                self.record(Decision(time.monotonic(), Reason.FACES_ERASED, person))
        # An erasure that was cut off, or held up by a reader, is finished here.
        if (revision := store.revision()) != self._flushed and store.flush(reserve.SIZE):
            self._flushed = revision
