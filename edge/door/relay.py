"""Carries the door's orders out on the lock, so that the door never waits for it."""

import logging
import threading
import time
from concurrent.futures import Future
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from typing import NamedTuple

from edge.access.lock import DELIVERY_SECONDS
from edge.door.supervisor import Pause, Supervisor
from edge.errors import FoveagateError, HardwareError
from edge.hardware.locks import Lock

CHECK_SECONDS = 2.0  # between looks at a lock that is not in use
IDLE_SECONDS = 0.2
MAX_ORDER_SECONDS = 2 * DELIVERY_SECONDS + 0.5  # a pulse, and then its confirmation
log = logging.getLogger(__name__)


class Relay:
    """Each order is carried out at once, which suits a simulated lock."""

    def __init__(self, lock: Lock) -> None:
        self._lock = lock

    def pulse(self, seconds: float) -> Future[bool]:
        """The result says whether the lock has confirmed the pulse."""
        self._lock.pulse(seconds, time.monotonic() + DELIVERY_SECONDS)
        confirmed: Future[bool] = Future()
        confirmed.set_result(True)
        return confirmed

    def end_pulse(self) -> None:
        self._lock.end_pulse()


class _Pulse(NamedTuple):
    seconds: float
    deadline: float
    confirmed: Future[bool]


class RelayWorker(Relay):
    """Orders are carried out in turn on a thread of their own. A pulse is tried once and in time,
    but the end of one is tried until it succeeds.
    """

    def __init__(self, lock: Lock, supervisor: Supervisor) -> None:
        super().__init__(lock)
        self._supervisor = supervisor
        self._orders: SimpleQueue[_Pulse | None] = SimpleQueue()  # None ends a pulse
        self._last_pulse: _Pulse | None = None
        self._end_is_due = True  # the last run may have been killed during a pulse
        self._turn, self._closed = threading.Lock(), False

    def pulse(self, seconds: float) -> Future[bool]:
        self._last_pulse = _Pulse(seconds, time.monotonic() + DELIVERY_SECONDS, Future())
        self._orders.put(self._last_pulse)
        return self._last_pulse.confirmed

    def end_pulse(self) -> None:
        self._orders.put(None)

    def confirms_last_pulse(self) -> bool:
        """Waits for the lock's answer, and so is not for the door's own thread."""
        with suppress(TimeoutError):
            return not self._last_pulse or self._last_pulse.confirmed.result(MAX_ORDER_SECONDS)
        return False

    def answers(self) -> bool:
        """Asks the lock now whether it works, and so is not for the door's own thread."""
        if self._closed or not self._turn.acquire(timeout=DELIVERY_SECONDS):
            return False  # no turn comes while the lock hangs
        try:
            self._lock.check()
        except FoveagateError:
            return False
        finally:
            self._turn.release()
        return True

    def run(self, pause: Pause) -> None:
        next_check = 0.0
        while True:
            pause(0)
            try:
                wait = min(max(next_check - time.monotonic(), 0), IDLE_SECONDS)
                order = self._orders.get(timeout=wait)
                self._end_is_due |= order is None
            except Empty:
                if time.monotonic() < next_check:
                    continue
                order = None
            began = time.monotonic()
            with self._turn:
                if self._closed:
                    return
                self._carry_out(order)
            # A relay that hangs must find the end of a pulse waiting, whenever it wakes.
            hangs = self._end_is_due and time.monotonic() - began >= DELIVERY_SECONDS
            next_check = time.monotonic() + (0 if hangs else CHECK_SECONDS)

    def close(self) -> None:
        """Locks, and lets go of the lock. No pulse can follow."""
        self._closed = True
        with self._turn, closing(self._lock):
            try:
                self._lock.end_pulse()
            except FoveagateError as error:
                log.warning("%s", error)

    def _carry_out(self, pulse: _Pulse | None) -> None:
        fault = None
        try:
            if pulse:
                self._send(pulse)
            else:
                self._look_after()
        except FoveagateError as error:
            fault = error
        self._supervisor.report("lock", fault)
        if pulse:
            pulse.confirmed.set_result(not fault)

    def _send(self, pulse: _Pulse) -> None:
        if time.monotonic() >= pulse.deadline:
            raise HardwareError(f"{self._lock} could not be reached in time")
        self._lock.pulse(pulse.seconds, pulse.deadline)
        self._end_is_due = False

    def _look_after(self) -> None:
        if self._end_is_due:
            self._lock.end_pulse()
            self._end_is_due = False
        if self._orders.empty():
            self._lock.check()
