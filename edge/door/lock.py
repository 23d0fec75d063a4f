"""Keeps the lock in step with the door's state."""

from edge.access.decision import Decision
from edge.access.lock import Door, State
from edge.hardware.locks import Lock


class LockController:
    def __init__(self, lock: Lock, unlock_seconds: float) -> None:
        self._lock, self._door = lock, Door(unlock_seconds)

    @property
    def state(self) -> State:
        return self._door.state

    @property
    def free(self) -> bool:
        """Whether a grant would unlock the door now."""
        return self._door.state is State.LOCKED

    def advance(self, now: float, decision: Decision | None = None) -> bool:
        """Says whether `decision` unlocked the door."""
        was_unlocked = self._door.state is State.UNLOCKED
        self._door.advance(now, decision)
        unlocked = self._door.state is State.UNLOCKED
        if unlocked != was_unlocked:
            self._lock.set(unlocked)
        return unlocked and not was_unlocked

    def relock(self, now: float) -> None:
        self._door.cut_short(now)
        self.advance(now)
