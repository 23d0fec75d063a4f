"""From one frame to what it showed: detection, tracking, quality, liveness, matching and votes."""

from collections.abc import Callable
from functools import partial

from edge.access.lock import is_fresh
from edge.access.observation import FaceCredential, Observation
from edge.access.person import Person
from edge.access.policy import Policy
from edge.access.reasons import Reason
from edge.access.voting import FrameVoter, Vote
from edge.arrays import Picture
from edge.config import Config
from edge.hardware.frames import Frame
from edge.models.liveness import lacks_colour
from edge.recognition.crops import make_crop
from edge.recognition.gallery import Gallery
from edge.recognition.recogniser import Recogniser
from edge.vision.face import Face
from edge.vision.frozen import FrozenFrameDetector
from edge.vision.motion import Motion
from edge.vision.scheduler import DetectionScheduler
from edge.vision.tracking import Tracker


class FacePipeline:
    face: Face | None = None  # the one that counted in the last frame

    def __init__(
        self, config: Config, recogniser: Recogniser, gallery: Callable[[], Gallery]
    ) -> None:
        door = config.door
        door.require_liveness(recogniser.liveness is not None)
        self._config, self._recogniser, self._gallery = config, recogniser, gallery
        self._liveness = None if Policy.CMQE in door.policy else recogniser.liveness
        self._needs_motion = Policy.FACE in door.policy or door.face_alone_hours is not None
        self._scheduler = DetectionScheduler(recogniser.detector.faces)
        self._tracker, self._frozen, self._voter = Tracker(), FrozenFrameDetector(), FrameVoter()
        self._motion = Motion()
        self._track: int | None = None
        self._last_frame = float("-inf")

    def observe(self, frame: Frame, now: float, holder: Person | None = None) -> Observation:
        """`holder` has shown a card, and is compared with the face whatever the gallery's size."""
        picture, taken = frame
        if taken <= self._last_frame or not is_fresh(taken, now):
            return Observation(taken, None, Reason.STALE)
        self._last_frame, self.face = taken, None
        if not (faces := self._scheduler.faces(picture, taken)):
            return Observation(taken, None, Reason.NO_FACE)
        self.face = face = self._tracker.follow(faces, taken)
        if (track := self._tracker.track) != self._track:
            self._track, self._motion = track, Motion()
        if issue := self._unfit(picture, face):
            return Observation(taken, track, issue)
        if self._needs_motion:
            self._motion.add(picture, face)
        vote = self._voter.add(track, self._vote(picture, face, holder), taken)
        if vote.issue or self._tracker.passing:
            return Observation(taken, track, vote.issue or Reason.MOVING)
        if faces := self._scheduler.overlooked(picture, face, taken):
            self.face = self._tracker.follow(faces, taken)
            return Observation(taken, self._tracker.track, Reason.TOO_FEW_FRAMES)
        waived = self._recogniser.liveness is not None and not vote.live
        view = None if waived else partial(make_crop, picture, face)
        credential = FaceCredential(
            taken, track, vote.certain, vote.likely, vote.live, self._motion.moved, view
        )
        return Observation(taken, track, None, credential)

    def _unfit(self, picture: Picture, face: Face) -> Reason | None:
        """Why this frame counts neither for nor against."""
        if face.size < self._config.door.least_face_share * min(picture.shape[:2]):
            return Reason.TOO_FAR
        if issue := self._recogniser.quality_issue(picture, face):
            return issue
        return None if self._frozen.is_new(picture, face) else Reason.FROZEN

    def _vote(self, picture: Picture, face: Face, holder: Person | None) -> Vote:
        live = self._liveness is not None and self._liveness(picture, face)
        if self._liveness and not (
            live or (self._config.camera.noir and lacks_colour(picture, face))
        ):
            return Vote(issue=Reason.NOT_LIVE)
        probe, security = self._recogniser.describe(picture, face), self._config.door.security
        gallery = self._gallery()  # read last, so that someone removed a moment ago is not named
        match = gallery.match(probe, security)
        likely = match.likely
        if holder and not match.certain and holder not in likely:
            likely += gallery.match(probe, security, among=holder).likely
        return Vote(match.certain, likely, None if likely else Reason.UNKNOWN, live)
