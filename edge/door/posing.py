"""Takes the poses of somebody who enrols at the door, with nobody there to vouch for them."""

from collections.abc import Callable

from edge.access.enrolment import AWAY_SECONDS, Posed
from edge.access.person import Person
from edge.access.policy import Policy
from edge.config import Config
from edge.errors import InputError
from edge.hardware.frames import Frame, Frames
from edge.recognition.checks import is_near
from edge.recognition.gallery import Gallery
from edge.recognition.presentation import AttackDetector, Verdict
from edge.recognition.recogniser import Recogniser
from edge.recognition.same_person import doubles
from edge.training.capture import ONE_AT_A_TIME, POSES, Guide
from edge.vision.face import Face

ENROLLED_ALREADY = "the face looks like that of somebody who is enrolled"
_POSER = Person("", 0, "")


class UnattendedGuide(Guide):
    """Every view must be of a live face that is alone, and the head must be seen to move."""

    def __init__(self, config: Config, recogniser: Recogniser) -> None:
        super().__init__(recogniser, config.door.least_face_share)
        # This policy waives none of the checks, whichever the door's own does.
        strictest = config.door.model_copy(update={"policy": frozenset([Policy.FACE])})
        self._attacks = AttackDetector(
            config.model_copy(update={"door": strictest}), recogniser.liveness
        )
        self._has_moved, self._pictures, self._live = False, 0, 0
        self._last_seen: float | None = None

    def pose(self, began: float, frames: Frames, gallery: Callable[[], Gallery]) -> Posed:
        try:
            faces = self.capture(frames)
        except InputError as error:
            is_picture = self._pictures > self._live
            return Posed(
                began, cause="the face looked like a picture" if is_picture else str(error)
            )
        if not self._has_moved:
            return Posed(began, cause="the face was as still as a picture")
        if doubles([face.views for face in faces], gallery()):
            return Posed(began, cause=ENROLLED_ALREADY)
        return Posed(began, tuple(face.crop for face in faces))

    def _choose(self, frame: Frame, faces: list[Face]) -> Face | str:
        if faces or self._last_seen is None:
            self._last_seen = frame.time
        elif frame.time - self._last_seen >= AWAY_SECONDS:  # the next face may be anybody's
            raise InputError("nobody was in front of the camera")
        picture, tracks = frame.picture, self._attacks.visitors(frame.picture, faces, frame.time)
        if sum(is_near(picture, track.face, self._min_share) for track in tracks) > 1:
            return ONE_AT_A_TIME
        if isinstance(face := super()._choose(frame, [each.face for each in tracks]), str):
            return face
        # Movement counts only between views of the one who is being enrolled.
        is_followed = self.taken and not self._person.mismatches
        track = next(each for each in tracks if each.face is face)
        verdict = self._attacks.judge(picture, track)(_POSER if is_followed else None)
        self._has_moved |= verdict is Verdict.MOVED
        self._live, self._pictures = (
            self._live + verdict.is_live,
            self._pictures + (not verdict.is_live),
        )
        return face if verdict.is_live else POSES[0].prompt
