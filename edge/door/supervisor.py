"""The service's worker threads, and what is wrong with the parts that they look after."""

import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeAlias

from edge.access.decision import Decision, Reason
from edge.errors import FoveagateError, HardwareError
from edge.store.database import FILE_NAME, cause
from edge.store.people import Store

RETRY_SECONDS = 2.0
STORE_SECONDS = 3.0  # spent waiting for another writer: well inside the watchdog's time
EXPECTED = FoveagateError, sqlite3.Error, OSError

Pause: TypeAlias = Callable[[float], None]  # shows progress and waits; it raises to stop a worker


class _StopError(Exception):
    pass


class Supervisor:
    def __init__(self, post: Callable[[Decision], None]) -> None:
        self.faults: dict[str, str | None] = {}  # each part that has reported; None if it works
        self._post, self._stopping = post, threading.Event()
        self._threads: list[threading.Thread] = []
        self._progress: dict[str, float] = {}
        self._failure: Exception | None = None

    def start(self, name: str, work: Callable[[Pause], None], *, watched: bool = True) -> None:
        """The door goes on without a worker that is not `watched`."""

        def pause(seconds: float) -> None:
            if watched:
                self._progress[name] = time.monotonic() + seconds
            if self._stopping.wait(seconds):
                raise _StopError

        def run() -> None:
            try:
                with suppress(_StopError):
                    pause(0)
                    work(pause)
            except Exception as error:
                if watched:
                    self._failure = error
                else:
                    self.report(name, error)
            self._progress.pop(name, None)

        self._threads.append(threading.Thread(target=run, name=name, daemon=True))
        self._threads[-1].start()

    def keep_trying(
        self, part: str, work: Callable[[Pause], None], *, watched: bool = True
    ) -> None:
        """Like `start`, but a failure with a known cause is reported, and the work begins again."""

        def persist(pause: Pause) -> None:
            while True:
                try:
                    return work(pause)
                except EXPECTED as error:
                    self.report(part, error)
                pause(RETRY_SECONDS)

        self.start(part, persist, watched=watched)

    def allow(self, name: str, seconds: float) -> None:
        """More time for the one step that a worker is about to take."""
        self._progress[name] = time.monotonic() + seconds

    def report(self, part: str, fault: Exception | str | None) -> None:
        text = cause(fault) if isinstance(fault, sqlite3.Error) else str(fault or "") or None
        before, self.faults[part] = self.faults.get(part), text
        if text != before:
            reason = Reason.FAULT if text else Reason.RECOVERED
            self._post(
                Decision(time.monotonic(), reason, detail=f"{part}: {text}" if text else part)
            )

    def require_progress(self, now: float, patience: float) -> None:
        if self._failure:
            raise self._failure
        for name, last in self._progress.copy().items():
            if now - last > patience:
                raise HardwareError(f"{name}: no progress for {patience:.0f} s")

    def stop(self, seconds: float) -> None:
        self._stopping.set()
        deadline = time.monotonic() + seconds
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))


def open_store(folder: Path) -> closing[Store]:
    """For one worker. A store that has gone is a fault, not an empty one."""
    if not (folder / FILE_NAME).exists():
        raise FoveagateError(f"{folder}: the store is missing; run `foveagate restore`")
    return closing(Store(folder, patience=STORE_SECONDS))
