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
from edge.recognition.checks import cause_of_failure, is_near
from edge.recognition.crops import make_crop
from edge.recognition.frames import FrameMatcher
from edge.recognition.gallery import Gallery
from edge.recognition.recogniser import Recogniser
from edge.recognition.workers import in_background
from edge.vision.face import Face
from edge.vision.frozen import FrozenFrameDetector
from edge.vision.scenery import SCENERY_SECONDS, STILL_SECONDS, Scenery
from edge.vision.scheduler import DetectionScheduler
from edge.vision.tracking import Track, Tracker

SPOOFED_FRAMES = 2  # in a row, after which a face makes way for the next; one may be a slip


class FacePipeline:
    face: Face | None = None  # the one that counted in the last frame

    def __init__(
        self, config: Config, recogniser: Recogniser, gallery: Callable[[], Gallery]
    ) -> None:
        door = config.door
        door.require_liveness(recogniser.liveness is not None)
        self._config, self._recogniser = config, recogniser
        self._matcher = FrameMatcher(recogniser, gallery, door.security)
        ignores_liveness = Policy.CMQE in door.policy and Policy.CARD_AND_FACE not in door.policy
        self._liveness = None if ignores_liveness else recogniser.liveness
        self._needs_motion = Policy.FACE in door.policy or door.face_alone_hours is not None
        self._scheduler = DetectionScheduler(recogniser.detector.faces)
        self._tracker, self._scenery = Tracker(), Scenery()
        self._frozen, self._voter = FrozenFrameDetector(), FrameVoter()
        self._mover: tuple[Track, Person] | None = None  # who was last seen to move, and where
        self._last_frame, self._faces_seen = float("-inf"), 0

    def observe(self, frame: Frame, now: float, holder: Person | None = None) -> Observation:
        """`holder` has shown a card, and is compared with the face whatever the gallery's size."""
        picture, taken = frame
        if taken <= self._last_frame or not is_fresh(taken, now):
            return Observation(taken, None, Reason.STALE)
        self._last_frame, self.face = taken, None
        if not (visitors := self._visitors(picture, taken)):
            return Observation(taken, None, Reason.NO_FACE)
        track = self._nearest_live(picture, visitors)
        self.face = face = track.face
        if issue := self._unfit(picture, face):
            if self._needs_motion and issue is Reason.TOO_FAR:
                track.motion.remember(picture, face)
            return Observation(taken, track.number, issue)
        vote = self._vote(picture, track, taken, holder)
        moved = self._needs_motion and self._has_moved(picture, track, vote)
        agreed = self._voter.add(track.number, vote, taken, attempt=not visitors[track])
        if agreed.issue:
            return Observation(taken, track.number, cause_of_failure(agreed.issue, picture, face))
        if track.passing:
            return Observation(taken, track.number, Reason.MOVING)
        proven = agreed.live or not self._recogniser.liveness
        view = partial(make_crop, picture, face) if proven and self._config.door.learn else None
        credential = FaceCredential(
            taken, track.number, agreed.certain, agreed.likely, agreed.live, moved, view
        )
        return Observation(taken, track.number, None, credential)

    def _visitors(self, picture: Picture, now: float) -> dict[Track, bool]:
        """The faces that are not scenery, the nearest first, and whether each is keeping still."""
        glance = self._faces_seen == 1 and self._matcher.is_following(now)
        faces = self._scheduler.faces(picture, now, glance)
        self._faces_seen = len(faces)
        if not faces:
            return {}
        seconds = dict(zip(faces, self._scenery.seconds_still(picture, faces, now), strict=True))
        tracks = self._tracker.follow([f for f in faces if seconds[f] < SCENERY_SECONDS], now)
        if not tracks:
            self._scheduler.allow_rest()
        return {track: seconds[track.face] >= STILL_SECONDS for track in tracks}

    def _nearest_live(self, picture: Picture, visitors: dict[Track, bool]) -> Track:
        """A picture makes way for a face behind it, if that one is near enough to count."""
        tracks = list(visitors)
        near = [track for track in tracks if self._near_enough(picture, track.face)]
        if len(near) < 2:
            return (near or tracks)[0]
        for track in near:
            if not track.motion.bent:
                track.motion.bends(picture, track.face)
        for track in near[:-1]:
            if visitors[track] and not track.motion.bent:
                continue
            if track.spoofed_frames < SPOOFED_FRAMES or self._is_live(picture, track) is not False:
                return track
        return near[-1]

    def _near_enough(self, picture: Picture, face: Face) -> bool:
        return is_near(picture, face, self._config.door.least_face_share)

    def _unfit(self, picture: Picture, face: Face) -> Reason | None:
        """Why this frame counts neither for nor against."""
        if not self._near_enough(picture, face):
            return Reason.TOO_FAR
        if issue := self._recogniser.quality_issue(picture, face):
            return issue
        return None if self._frozen.is_new(picture, face) else Reason.FROZEN

    def _is_live(self, picture: Picture, track: Track) -> bool | None:
        """None where liveness is not asked for, or where a failure is waived."""
        live = self._liveness(picture, track.face) if self._liveness else None
        if live is False and self._waives_liveness(picture, track.face):
            live = None
        track.spoofed_frames = track.spoofed_frames + 1 if live is False else 0
        return live

    def _waives_liveness(self, picture: Picture, face: Face) -> bool:
        infrared = self._config.camera.noir and lacks_colour(picture, face)
        return infrared or Policy.CMQE in self._config.door.policy

    def _vote(self, picture: Picture, track: Track, now: float, holder: Person | None) -> Vote:
        liveness = in_background(self._is_live, picture, track) if self._liveness else None
        match = self._matcher.match(picture, track, now, holder)
        if (live := liveness.result() if liveness else None) is False:
            self._matcher.forget()
            return Vote(issue=Reason.NOT_LIVE)
        issue = None if match.likely else Reason.UNKNOWN
        return Vote(match.certain, match.likely, issue, bool(live))

    def _has_moved(self, picture: Picture, track: Track, vote: Vote) -> bool:
        """Movement counts for the person named at the time, so a photo cannot borrow another's."""
        if not vote.likely:
            return False
        mover = track, vote.likely[0]
        if mover != self._mover and track.motion.bends(picture, track.face):
            self._mover = mover
        return mover == self._mover
