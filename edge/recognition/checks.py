"""The checks of a face at the door, which a guided capture makes as the door does."""

from edge.access.reasons import Reason
from edge.arrays import Picture
from edge.recognition.recogniser import Recogniser
from edge.vision.face import Face
from edge.vision.legibility import is_legible
from edge.vision.quality import is_grainy, is_overexposed


def is_near(picture: Picture, face: Face, min_share: float) -> bool:
    """Says whether the face is as large as `min_share` of the picture's shorter side."""
    return bool(face.size >= min_share * min(picture.shape[:2]))


def view_issue(
    picture: Picture, face: Face, recogniser: Recogniser, min_share: float
) -> Reason | None:
    """Says why this view of the face counts neither for nor against, if it does not."""
    if not is_near(picture, face, min_share):
        return Reason.TOO_FAR
    return recogniser.quality_issue(picture, face)


def cause_of_failure(failure: Reason, picture: Picture, face: Face) -> Reason:
    """Gives what the visitor can mend, in place of a bare failure."""
    if is_grainy(picture, face):
        return Reason.TOO_DARK
    if not is_legible(picture, face):
        return Reason.COVERED
    return Reason.TOO_BRIGHT if is_overexposed(picture, face) else failure
