"""The running door. Capture and vision have their own threads, so relocking waits for neither."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from queue import Empty, SimpleQueue

from edge.access.decision import Decision, Reason
from edge.doorkeeper import Doorkeeper
from edge.errors import HardwareError
from edge.hardware import systemd
from edge.hardware.frames import Frame, Frames
from edge.hardware.locks import Lock
from edge.kiosk import Kiosk

TICK_SECONDS = 0.02
LOG_REPEAT_SECONDS = 10.0
_QUIET = {Reason.NO_FACE, Reason.TOO_FAR, Reason.TOO_FEW_FRAMES, Reason.ALREADY_ADMITTED}
log = logging.getLogger(__name__)


class Service:
    def __init__(self, frames: Frames, kiosk: Kiosk, lock: Lock, unlock_seconds: float) -> None:
        self._frames, self._kiosk, self._lock = frames, kiosk, lock
        self._keeper = Doorkeeper(lock, unlock_seconds)
        self._newest: SimpleQueue[Frame | None] = SimpleQueue()
        self._events: SimpleQueue[Decision | Exception] = SimpleQueue()
        self._stopping = False
        self._logged: dict[Reason, float] = {}

    def stop(self) -> None:
        """Safe in a signal handler."""
        self._stopping = True

    def run(self) -> None:
        """Until it is stopped, the frames end or anything fails. It leaves the door locked."""
        capture, vision = self._start(self._capture), self._start(self._watch)
        try:
            self._keep_door(vision)
        finally:
            self.stop()
            self._lock.close()
            systemd.notify("STOPPING=1")
            self._newest.put(None)
            vision.join(1)
            capture.join(3)

    def _start(self, work: Callable[[], None]) -> threading.Thread:
        def report_failure() -> None:
            try:
                work()
            except Exception as error:
                self._events.put(error)

        thread = threading.Thread(target=report_failure, name=work.__name__, daemon=True)
        thread.start()
        return thread

    def _capture(self) -> None:
        with closing(self._frames):
            for frame in self._frames:
                if self._stopping:
                    break
                with suppress(Empty):
                    self._newest.get_nowait()  # a frame that waited is dropped
                self._newest.put(frame)
        self._newest.put(None)

    def _watch(self) -> None:
        while frame := self._newest.get():
            self._events.put(self._kiosk.decide(frame, time.monotonic(), self._keeper.free))

    def _keep_door(self, vision: threading.Thread) -> None:
        patience = systemd.watchdog_seconds()
        fed: float | None = None
        progress = time.monotonic()
        while not self._stopping:
            if not vision.is_alive() and self._events.empty() and self._keeper.free:
                return
            event = None
            with suppress(Empty):
                event = self._events.get(timeout=TICK_SECONDS)
            if isinstance(event, Exception):
                raise event
            now = time.monotonic()
            opened = self._keeper.advance(now, event)
            if event:
                self._log(event, opened, now)
            if event and event.reason is not Reason.STALE:  # capture and vision both work
                progress = now
                if fed is None or now - fed > patience / 4:
                    systemd.notify("WATCHDOG=1" if fed else "READY=1")
                    fed = now
            elif now - progress > patience and vision.is_alive():
                raise HardwareError(f"no fresh frame was judged for {patience:.0f} s")

    def _log(self, decision: Decision, opened: bool, now: float) -> None:
        reason = decision.reason
        if decision.person:
            log.info("%s for %s", "unlocked" if opened else "too late", decision.person.name)
        elif reason not in _QUIET and now >= self._logged.get(reason, now):
            self._logged[reason] = now + LOG_REPEAT_SECONDS
            log.info("stays locked: %s", decision.explanation)
