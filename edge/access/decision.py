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
    STALE = "stale"
    FROZEN = "frozen"
    UNKNOWN = "unknown"
    AMBIGUOUS = "ambiguous"
    TOO_FEW_FRAMES = "too_few_frames"
    TOO_MANY_ATTEMPTS = "too_many_attempts"
    DOOR_BUSY = "door_busy"
    ALREADY_ADMITTED = "already_admitted"


class Person(NamedTuple):
    id: int
    name: str


@dataclass(frozen=True)
class Decision:
    time: float  # of the frame that it rests on, on the monotonic clock
    reason: Reason
    person: Person | None = None  # named in a grant alone

    @property
    def granted(self) -> bool:
        return self.reason is Reason.RECOGNISED
