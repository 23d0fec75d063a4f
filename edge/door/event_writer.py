"""Writes the event log, so that the door's thread never waits for the disk."""

import logging
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

from edge.access.decision import Alarm, Decision, Fault
from edge.access.person import Person
from edge.access.reasons import Reason
from edge.config import RetentionConfig
from edge.door.supervisor import EXPECTED, Pause, Supervisor, open_store
from edge.hardware.clock import WallClock
from edge.store.events import Event
from edge.store.store import Store

MAX_UNWRITTEN = 1000
log = logging.getLogger(__name__)


class EventWriter:
    def __init__(self, folder: Path, config: RetentionConfig, clock: WallClock) -> None:
        self._folder, self._config, self._clock = folder, config, clock
        self._unwritten: deque[Event] = deque()

    def record(self, event: Decision | Alarm | Fault) -> None:
        person = event.person if isinstance(event, Decision) else None
        actor = "" if isinstance(event, Fault) else event.actor
        self.add(event.reason, person, event.detail, actor)

    def add(self, reason: Reason, person: Person | None, detail: str = "", actor: str = "") -> None:
        # The journal outlives an erasure, so it gets numbers and never names.
        whom = f" for number {person.number}" if person else ""
        log.info("%s%s: %s", reason.result, whom, f"{reason.explanation} {detail}".strip())
        if len(self._unwritten) < MAX_UNWRITTEN:
            token, number = (person.token, person.number) if person else (None, None)
            trusted = self._clock() is not None
            self._unwritten.append(
                Event(time.time(), trusted, reason, token, number, actor or None, detail or actor)
            )

    def run(self, supervisor: Supervisor, pause: Pause) -> None:
        with open_store(self._folder) as store:
            try:
                while True:
                    self._write(store)
                    supervisor.report("store", None)
                    pause(0.05)
            finally:
                with suppress(*EXPECTED):
                    self._write(store)

    def _write(self, store: Store) -> None:
        store.revision()  # which fails if the store has been deleted or replaced
        if events := list(self._unwritten.copy()):
            store.events.add(events, self._config.most_events)
            for _ in events:
                self._unwritten.popleft()
