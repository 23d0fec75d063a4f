"""The door's modes: held unlocked for a time or through its unlock hours, and lockdown."""

import math
from dataclasses import replace
from enum import StrEnum

from edge.access.authorise import Request, Situation, authorise
from edge.access.decision import Decision
from edge.access.lock import STALE_SECONDS
from edge.access.reasons import Reason

MAX_HOLD_SECONDS = 24 * 3600
NEEDS_TIMER = (
    "this kind of lock cannot be held open; "
    "that needs a relay that the kernel times, or a Shelly, whose timers outlast a crash"
)
MAX_SITUATION_AGE = 5.0  # seconds; a door that would not hear of a lockdown is not held unlocked


class Mode(StrEnum):
    NORMAL = "normal"
    HOLD_OPEN = "hold_open"
    UNLOCK_HOURS = "unlock_hours"
    LOCKDOWN = "lockdown"


class HoursState(StrEnum):
    """This says where the door's unlock hours stand at present."""

    OUTSIDE = "outside"
    WAITING = "waiting"  # for the first person
    BEGUN = "begun"
    ENDED = "ended"  # early, by an admin


class Modes:
    """An admin's hold and the unlock hours run side by side, and either keeps the door unlocked."""

    def __init__(self, situation: Situation, pulse_seconds: float) -> None:
        self.situation = situation
        self._holds: dict[Reason, Request] = {}
        self._max_gap = max(pulse_seconds, STALE_SECONDS)
        self._read = self._renewed = -math.inf

    @property
    def hold(self) -> Request | None:
        return self._holds.get(Reason.HOLD_OPEN) or self._holds.get(Reason.UNLOCK_HOURS)

    @property
    def hours(self) -> HoursState:
        situation = self.situation
        if Reason.UNLOCK_HOURS in self._holds:
            return HoursState.BEGUN
        if situation.in_unlock_hours:
            return HoursState.WAITING if situation.can_hold else HoursState.OUTSIDE
        was_ended = situation.unlock_hours_ended
        due = was_ended and replace(situation, unlock_hours_ended=None).in_unlock_hours
        return HoursState.ENDED if due else HoursState.OUTSIDE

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
        begun = Reason.UNLOCK_HOURS in self._holds
        return bool(trusted and self.situation.in_unlock_hours and not begun)

    def begin(self, hold: Request, now: float) -> None:
        self._holds[hold.reason], self._renewed = hold, now

    def end(self, *reasons: Reason) -> None:
        self._holds = {key: hold for key, hold in self._holds.items() if key not in reasons}

    def renew(self, now: float) -> list[Reason]:
        """Returns the holds that are over. After a freeze all are, as the last pulse ran out."""
        running = now - self._renewed <= self._max_gap and now - self._read <= MAX_SITUATION_AGE
        self._renewed = now
        return [
            key for key, hold in self._holds.items() if not (running and self._lasts(hold, now))
        ]

    def _lasts(self, hold: Request, now: float) -> bool:
        in_time = hold.reason is Reason.UNLOCK_HOURS or now < hold.time + hold.seconds
        return in_time and authorise(hold, self.situation).granted
