"""The door's state machine."""

from enum import Enum, auto

from edge.access.decision import Decision

STALE_SECONDS = 1.0  # an older frame no longer says who is there
COOLDOWN_SECONDS = 0.5


class State(Enum):
    LOCKED = auto()
    UNLOCKED = auto()
    COOLDOWN = auto()  # locked and deaf, so that two pulses never run into one


class Door:
    def __init__(self, unlock_seconds: float) -> None:
        self.state = State.LOCKED
        self._unlock_seconds = unlock_seconds
        self._until = 0.0

    def advance(self, now: float, decision: Decision | None = None) -> None:
        if self.state is State.UNLOCKED and now >= self._until:
            self.state, self._until = State.COOLDOWN, now + COOLDOWN_SECONDS
        elif self.state is State.COOLDOWN and now >= self._until:
            self.state = State.LOCKED
        granted = decision and decision.granted and is_fresh(decision.time, now)
        if granted and self.state is State.LOCKED:
            self.state, self._until = State.UNLOCKED, now + self._unlock_seconds

    def cut_short(self, now: float) -> None:
        """Ends any pulse at the next `advance`."""
        if self.state is State.UNLOCKED:
            self._until = now


def is_fresh(taken: float, now: float) -> bool:
    return abs(now - taken) <= STALE_SECONDS
