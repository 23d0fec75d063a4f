"""The lock's states, and what the door contact means."""

import math
from enum import Enum, auto

from edge.access.decision import Decision
from edge.access.reasons import Reason

STALE_SECONDS = 1.0  # an older frame or card no longer says who is there
COOLDOWN_SECONDS = 0.5
DELIVERY_SECONDS = 1.0  # after which a pulse that has not reached the lock is given up


def is_fresh(taken: float, now: float) -> bool:
    return abs(now - taken) <= STALE_SECONDS


class State(Enum):
    LOCKED = auto()
    UNLOCKED = auto()  # for one pulse, which nothing lengthens
    HELD = auto()  # unlocked by a mode
    COOLDOWN = auto()  # locked whatever is granted, so that two pulses never run into one


class LockState:
    def __init__(self, unlock_seconds: float) -> None:
        self.state = State.LOCKED
        self.until = 0.0  # when this state ends
        self._unlock_seconds = unlock_seconds

    @property
    def unlocked(self) -> bool:
        return self.state in (State.UNLOCKED, State.HELD)

    def advance(self, now: float) -> None:
        if now >= self.until and self.unlocked:
            self.relock(now)
        elif now >= self.until:
            self.state = State.LOCKED

    def pulse(self, grant: Decision, now: float) -> bool:
        if started := self.state is State.LOCKED and grant.granted and is_fresh(grant.time, now):
            self.state, self.until = State.UNLOCKED, now + self._unlock_seconds
        return started

    def hold(self, grant: Decision, now: float) -> bool:
        """Unlocks until `relock` if this is a fresh grant, and says whether it did."""
        if started := grant.granted and is_fresh(grant.time, now):
            self.state, self.until = State.HELD, math.inf
        return started

    def relock(self, now: float) -> None:
        if self.unlocked:
            self.state, self.until = State.COOLDOWN, now + COOLDOWN_SECONDS

    def give_up(self) -> None:
        """The lock did not take the pulse, so there is nothing to cool down from."""
        self.state, self.until = State.LOCKED, 0.0


class Contact:
    def __init__(self, held_open_seconds: float) -> None:
        self.is_open: bool | None = None  # None until the contact has been read
        self.held = False
        self._limit, self._opened = held_open_seconds, 0.0

    def change(self, is_open: bool, now: float, lock: State) -> Reason | None:
        forced = is_open and self.is_open is False and lock is State.LOCKED
        self.is_open, self.held, self._opened = is_open, False, now
        return Reason.FORCED if forced else None

    def advance(self, now: float, lock: State) -> Reason | None:
        if lock is State.HELD:  # it may be propped open until the mode ends
            self.held, self._opened = False, now
        elif self.is_open and not self.held and now - self._opened > self._limit:
            self.held = True
            return Reason.HELD_OPEN
        return None
