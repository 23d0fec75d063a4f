"""The one record that drives the lock, the screen and the log."""

from dataclasses import dataclass
from typing import NamedTuple

from edge.access.reasons import Reason

GRANTS = {
    Reason.RECOGNISED,
    Reason.FACE_AND_PIN,
    Reason.PIN_ALONE,
    Reason.EXIT_BUTTON,
    Reason.BY_ADMIN,
}
MISMATCHES = Reason.UNKNOWN, Reason.AMBIGUOUS, Reason.NOT_LIVE  # of one frame
DENIALS = (  # of somebody who is known
    Reason.SUSPENDED,
    Reason.NOT_YET_VALID,
    Reason.EXPIRED,
    Reason.OUTSIDE_HOURS,
    Reason.CLOCK_UNSET,
    Reason.NO_PIN,
)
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
    twin: int = 0  # equal for the people who share one face, which is then never enough
    unproven: bool = False  # seen without colour, where a picture cannot be told from a person


@dataclass(frozen=True)
class Decision:
    time: float  # of the frame or key that it rests on, on the monotonic clock
    reason: Reason
    person: Person | None = None  # only once they are known for sure
    claimants: tuple[Person, ...] = ()  # whose PIN is needed: one person, or each of twins
    detail: str = ""  # the admin who unlocked, or the cause of a fault

    @property
    def granted(self) -> bool:
        return self.reason in GRANTS

    @property
    def explanation(self) -> str:
        return f"{self.reason}: {HINTS[self.reason]}" if self.reason in HINTS else self.reason
