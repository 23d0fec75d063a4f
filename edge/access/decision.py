"""The one record that drives the lock and the log."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Reason(StrEnum):
    RECOGNISED = "recognised"
    UNREADABLE = "unreadable"
    NO_FACE = "no_face"
    TOO_FAR = "too_far"
    NOT_FACING = "not_facing"
    TOO_DARK = "too_dark"
    BLURRED = "blurred"
    MOVING = "moving"
    STALE = "stale"
    FROZEN = "frozen"
    UNKNOWN = "unknown"
    AMBIGUOUS = "ambiguous"
    NOT_LIVE = "not_live"
    PIN_NEEDED = "pin_needed"
    TOO_FEW_FRAMES = "too_few_frames"
    TOO_MANY_ATTEMPTS = "too_many_attempts"
    DOOR_BUSY = "door_busy"
    ALREADY_ADMITTED = "already_admitted"


# What a visitor can do about a refusal. None of these tells a stranger how close they came.
HINTS = {
    Reason.TOO_FAR: "come closer",
    Reason.NOT_FACING: "face the camera",
    Reason.TOO_DARK: "too dark, step into the light",
    Reason.BLURRED: "hold still",
    Reason.MOVING: "hold still",
}


class Person(NamedTuple):
    id: int
    name: str
    twin: bool = False  # somebody else has this face, so it is never enough


@dataclass(frozen=True)
class Decision:
    time: float  # of the frame that it rests on, on the monotonic clock
    reason: Reason
    person: Person | None = None  # named in a grant alone

    @property
    def granted(self) -> bool:
        return self.reason is Reason.RECOGNISED

    @property
    def explanation(self) -> str:
        return f"{self.reason}: {HINTS[self.reason]}" if self.reason in HINTS else self.reason
