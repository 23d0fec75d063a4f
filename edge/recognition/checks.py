"""The checks of a face at the door, which enrolling and explaining make as the door does."""

from edge.access.reasons import Reason
from edge.arrays import Picture
from edge.vision.covering import is_covered
from edge.vision.face import Face
from edge.vision.quality import is_overexposed


def is_near(picture: Picture, face: Face, min_share: float) -> bool:
    """`min_share` is of the picture's shorter side."""
    return bool(face.size >= min_share * min(picture.shape[:2]))


def cause_of_failure(issue: Reason, picture: Picture, face: Face) -> Reason:
    """What the visitor can mend, in place of a bare failure."""
    if issue not in (Reason.UNKNOWN, Reason.NOT_LIVE):
        return issue
    if is_covered(picture, face):
        return Reason.COVERED
    return Reason.TOO_BRIGHT if is_overexposed(picture, face) else issue
