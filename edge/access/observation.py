"""What one frame of the camera showed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TypeAlias

from edge.access.person import Person
from edge.access.reasons import Reason

# It makes the crop to learn from, or gives None if a second face has come near since.
CropMaker: TypeAlias = Callable[[], bytes | None]


class Need(Enum):
    """This is what the door needs of the face in view, and says whether following it will do."""

    PROOF = auto()  # a decision waits, so the whole pipeline must judge the next frame
    BEST = auto()  # the best credential that more frames could give it
    NOTHING = auto()  # its person has been let in


@dataclass(frozen=True)
class FaceCredential:
    """This says whom several frames of one tracked face agree on."""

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
    followed: FaceCredential | None = None  # an earlier one, whose face seems to be there still
    replaced: FaceCredential | None = None  # an earlier one, whose place another face has taken
    is_unsettled: bool = False  # the next frame that is judged may show such a swap
