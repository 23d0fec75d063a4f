"""What one frame of the camera showed."""

from collections.abc import Callable
from dataclasses import dataclass, field

from edge.access.person import Person
from edge.access.reasons import Reason


@dataclass(frozen=True)
class FaceCredential:
    """Whom several frames of one tracked face agree on."""

    time: float  # of the last of those frames, on the monotonic clock
    track: int
    certain: Person | None  # enough alone, where the policy allows a face alone
    likely: tuple[Person, ...]  # enough with their PIN or card; the best first, and never empty
    live: bool  # False where liveness was waived or is not installed
    moved: bool  # the face has been seen to move as no flat picture can
    # Makes the crop to learn from. None if this view is not fit for that.
    view: Callable[[], bytes] | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Observation:
    time: float  # of the frame, on the monotonic clock
    track: int | None  # None when nobody is in view; scenery does not count
    issue: Reason | None  # why there is no credential
    face: FaceCredential | None = None
