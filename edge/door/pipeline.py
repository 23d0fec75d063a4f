"""The loop's body: one frame in, one decision out."""

from edge.access.decision import Decision, Person, Reason
from edge.access.lock import is_fresh
from edge.access.policy import Policy
from edge.access.voting import FrameVoter
from edge.arrays import Picture
from edge.config import DoorConfig
from edge.door.permission import Porter
from edge.hardware.clock import WallClock, local_now
from edge.hardware.frames import Frame
from edge.models.liveness import lacks_colour
from edge.recognition.cache import GalleryCache
from edge.vision.face import Face
from edge.vision.frozen import FrozenFrameDetector
from edge.vision.scheduler import DetectionScheduler
from edge.vision.tracking import Tracker


class FacePipeline:
    face: Face | None = None  # the one that counted in the last frame

    def __init__(
        self,
        config: DoorConfig,
        cache: GalleryCache,
        clock: WallClock = local_now,
        noir: bool = False,
    ) -> None:
        self._config, self._cache, self._recogniser = config, cache, cache.recogniser
        config.require_liveness(self._recogniser.is_live is not None)
        self._noir, self._porter = noir, Porter(config, cache.store, clock)
        self._is_live = None if config.policy is Policy.CMQE else self._recogniser.is_live
        self._tracker, self._frozen, self._voter = Tracker(), FrozenFrameDetector(), FrameVoter()
        self._scheduler = DetectionScheduler(self._recogniser.locator.faces)
        self._last_frame = float("-inf")

    def decide(self, frame: Frame, now: float, door_free: bool) -> Decision:
        picture, taken = frame
        self._voter.watch_door(door_free)  # even if they have turned to the handle
        if taken <= self._last_frame or not is_fresh(taken, now):
            return Decision(taken, Reason.STALE)
        self._last_frame, self.face = taken, None
        faces = self._scheduler.faces(picture, taken)
        if not faces:
            return Decision(taken, Reason.NO_FACE)
        self.face = face = self._tracker.follow(faces, taken)
        if reason := self._unfit(picture, face):
            return Decision(taken, reason)
        track, passing = self._tracker.track, self._tracker.passing
        decision = self._voter.decide(track, self._name(picture, face), taken, door_free, passing)
        if decision.granted and (faces := self._scheduler.overlooked(picture, face, taken)):
            self.face = self._tracker.follow(faces, taken)
            reviewed = Decision(taken, Reason.TOO_FEW_FRAMES)
        else:
            reviewed = self._porter.review(decision)
        if decision.granted and not reviewed.granted:
            self._voter.withdraw()
        return reviewed

    def _unfit(self, picture: Picture, face: Face) -> Reason | None:
        """Why this frame counts neither for nor against."""
        if face.size < self._config.least_face_share * min(picture.shape[:2]):
            return Reason.TOO_FAR
        if quality_issue := self._recogniser.quality_issue(picture, face):
            return quality_issue
        return None if self._frozen.is_new(picture, face) else Reason.FROZEN

    def _name(self, picture: Picture, face: Face) -> Person | Reason:
        unproven = self._is_live is not None and not self._is_live(picture, face)
        if unproven and not (self._noir and lacks_colour(picture, face)):
            return Reason.NOT_LIVE
        probe = self._recogniser.describe(picture, face)
        # The roster is read last, so that someone removed a moment ago is not let in.
        match = self._cache.gallery().match(probe, self._config.security)
        if match.verdict is Reason.PIN_NEEDED:  # frames of either twin agree with each other
            return Person(0, "", match.candidates[0].person.twin)
        if unproven and isinstance(match.verdict, Person):
            return match.verdict._replace(unproven=True)
        return match.verdict
