"""The service's worker threads, and what is wrong with the parts that they look after."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from edge.access.decision import Fault
from edge.errors import DamagedStoreError, FoveagateError, HardwareError, in_words
from edge.hardware.clock import WallClock
from edge.store import database
from edge.store.store import Store

RETRY_SECONDS = 2.0
STORE_SECONDS = 8.0  # spent waiting for another writer: well inside the watchdog's time
EXPECTED = FoveagateError, sqlite3.Error, OSError

Pause: TypeAlias = Callable[[float], None]  # shows progress and waits; it raises to stop a worker


class _StopError(Exception):
    pass


class Supervisor:
    def __init__(self, post: Callable[[Fault], None]) -> None:
        self._stopping = threading.Event()
        self._post = post
        self._reported: dict[str, str | None] = {}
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

        thread = threading.Thread(target=run, name=name, daemon=True)
        thread.start()
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]

    def keep_trying(
        self, part: str, work: Callable[[Pause], None], *, watched: bool = True
    ) -> None:
        """Starts a worker whose failures of a known cause are reported, and which begins again."""

        def persist(pause: Pause) -> None:
            while True:
                try:
                    return work(pause)
                except EXPECTED as error:
                    self.report(part, error)
                pause(RETRY_SECONDS)

        self.start(part, persist, watched=watched)

    def allow(self, name: str, seconds: float) -> None:
        """Allows more time for the one step that a worker is about to take."""
        self._progress[name] = time.monotonic() + seconds

    def report(self, part: str, fault: Exception | str | None) -> None:
        text = cause_of(fault) if fault else None
        if text != self._reported.get(part):
            self._post(Fault(part, text))
        self._reported[part] = text

    def has_heard_from(self, part: str) -> bool:
        return part in self._reported

    def require_progress(self, now: float, timeout: float) -> None:
        if self._failure:
            raise self._failure
        for name, last in self._progress.copy().items():
            if now - last > timeout:
                raise HardwareError(f"{name}: no progress for {timeout:.0f} s")

    def stop(self, seconds: float) -> None:
        self._stopping.set()
        deadline = time.monotonic() + seconds
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))


def cause_of(fault: Exception | str) -> str:
    if isinstance(fault, sqlite3.Error):
        return database.cause(fault)
    return fault if isinstance(fault, str) else in_words(fault) or repr(fault)


def open_store(folder: Path, clock: WallClock = lambda: None) -> closing[Store]:
    """Opens the store for one worker. A store that has gone is a fault, not an empty one."""
    if not database.exists(folder):
        raise DamagedStoreError(f"{folder}: the store is missing; run `foveagate restore`")
    return closing(Store(folder, timeout=STORE_SECONDS, clock=clock))


class SharedStore:
    """Keeps a connection open for whoever must answer at once, and renews it after a fault."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._turn = folder, threading.Lock()
        self._store: Store | None = None

    @contextmanager
    def opened(self) -> Iterator[Store]:
        with self._turn:
            if self._store:
                try:
                    self._store.revision()  # which fails if a restore has replaced the file
                except EXPECTED:
                    self.close()
            self._store = self._store or open_store(self._folder).__enter__()
            try:
                yield self._store
            except EXPECTED:
                self.close()
                raise

    def close(self) -> None:
        store, self._store = self._store, None
        if store:
            store.close()
