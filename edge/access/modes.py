"""The door's modes: held unlocked for a time or through its unlock hours, and lockdown."""

import math
from enum import StrEnum

from edge.access.authorise import Request, Situation, authorise
from edge.access.decision import Decision
from edge.access.lock import STALE_SECONDS
from edge.access.reasons import Reason

MAX_HOLD_SECONDS = 24 * 3600
NEEDS_TIMER = (
    "this kind of lock cannot be held open; "
    'that needs kind = "kernel" or "shelly" under [lock], whose timers outlast a crash'
)
MAX_SITUATION_AGE = 5.0  # seconds; a door that would not hear of a lockdown is not held unlocked


class Mode(StrEnum):
    NORMAL = "normal"
    HOLD_OPEN = "hold_open"
    UNLOCK_HOURS = "unlock_hours"
    LOCKDOWN = "lockdown"


class Modes:
    def __init__(self, situation: Situation, pulse_seconds: float) -> None:
        self.situation = situation
        self.hold: Request | None = None
        self._max_gap = max(pulse_seconds, STALE_SECONDS)
        self._read = self._renewed = -math.inf

    @property
    def mode(self) -> Mode:
        if self.situation.lockdown:
            return Mode.LOCKDOWN
        return Mode(self.hold.reason) if self.hold else Mode.NORMAL

    def seconds_left(self, now: float) -> float:
        return max(0, self.hold.time + self.hold.seconds - now) if self.hold else 0

    def follow(self, situation: Situation, now: float) -> Reason | None:
        """Says if a lockdown has begun or ended."""
        changed = self._read > -math.inf and situation.lockdown != self.situation.lockdown
        self.situation, self._read = situation, now
        if not changed:
            return None
        return Reason.LOCKDOWN if situation.lockdown else Reason.LOCKDOWN_ENDED

    def begins_unlock_hours(self, entry: Decision) -> bool:
        """A courier with a one-time PIN does not leave the building open behind them."""
        trusted = entry.person and not entry.spends_pin
        return bool(trusted and self.situation.in_unlock_hours and not self.hold)

    def begin(self, hold: Request, now: float) -> None:
        self.hold, self._renewed = hold, now

    def end(self) -> None:
        self.hold = None

    def renews(self, now: float) -> bool:
        """Whether the hold goes on. After a freeze it does not, as the last pulse has run out."""
        if not (hold := self.hold):
            return False
        running = now - self._renewed <= self._max_gap and now - self._read <= MAX_SITUATION_AGE
        self._renewed = now
        in_time = hold.reason is Reason.UNLOCK_HOURS or self.seconds_left(now) > 0
        return running and in_time and authorise(hold, self.situation).granted
