"""What one frame of the camera showed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from edge.access.person import Person
from edge.access.reasons import Reason

# It makes the crop to learn from, or gives None if a second face has come near since.
CropMaker: TypeAlias = Callable[[], bytes | None]


@dataclass(frozen=True)
class FaceCredential:
    """Whom several frames of one tracked face agree on."""

    time: float  # of the last of those frames, on the monotonic clock
    track: int
    certain: Person | None  # enough alone, where the policy allows a face alone
    likely: tuple[Person, ...]  # enough with their PIN or card; the best first, and never empty
    live: bool  # False where liveness was waived or is not installed
    moved: bool  # the face has been seen to move as no flat picture can
    view: CropMaker | None = field(default=None, compare=False, repr=False)  # if fit to learn


@dataclass(frozen=True)
class Observation:
    time: float  # of the frame, on the monotonic clock
    track: int | None  # None when nobody is in view; scenery does not count
    issue: Reason | None  # why there is no credential
    face: FaceCredential | None = None
