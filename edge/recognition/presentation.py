"""The presentation-attack detector, which says whether a tracked face is a person or a picture."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from weakref import WeakKeyDictionary

from edge.access.person import Person
from edge.access.policy import Policy
from edge.arrays import Picture
from edge.config import Config
from edge.models.liveness import lacks_colour
from edge.recognition.recogniser import LivenessCheck
from edge.recognition.workers import in_background
from edge.vision.face import Face
from edge.vision.motion import Motion
from edge.vision.scenery import SCENERY_SECONDS, STILL_SECONDS, Scenery
from edge.vision.tracking import Track, Tracker

SPOOFED_FRAMES = 2  # in a row, after which a face makes way for the next; one may be a slip


class Verdict(Enum):
    PICTURE = auto()  # the liveness networks take it for one
    UNCHECKED = auto()  # they are not installed, or their failure is waived
    LIVE = auto()  # they take it for a person, as they may a photo on a good screen
    MOVED = auto()  # it has also moved as no flat picture does

    @property
    def is_live(self) -> bool:
        return self in (Verdict.LIVE, Verdict.MOVED)


@dataclass
class _Signs:
    motion: Motion = field(default_factory=Motion)
    named: Person | None = None  # for whom the movement counts
    is_still: bool = False
    spoofed_frames: int = 0  # in a row


class AttackDetector:
    """Weighs three signs of a picture: it looks like one, it stays flat, and it keeps still."""

    def __init__(self, config: Config, liveness: LivenessCheck | None) -> None:
        policy = config.door.policy
        self._is_optional, self._noir = Policy.CMQE in policy, config.camera.noir
        is_ignored = self._is_optional and Policy.CARD_AND_FACE not in policy
        self._liveness = None if is_ignored else liveness
        self._needs_motion = Policy.FACE in policy or config.door.face_alone_hours is not None
        self._tracker, self._scenery = Tracker(), Scenery()
        self._signs: WeakKeyDictionary[Track, _Signs] = WeakKeyDictionary()

    def visitors(self, picture: Picture, faces: list[Face], now: float) -> list[Track]:
        """Tracks the faces that are not scenery, and gives the nearest first."""
        seconds = dict(zip(faces, self._scenery.seconds_still(picture, faces, now), strict=True))
        tracks = self._tracker.follow([f for f in faces if seconds[f] < SCENERY_SECONDS], now)
        for track in tracks:
            self._signs.setdefault(track, _Signs()).is_still = seconds[track.face] >= STILL_SECONDS
        return tracks

    def is_still(self, track: Track) -> bool:
        return self._signs[track].is_still

    def first_person(self, picture: Picture, tracks: list[Track]) -> Track:
        """Gives the first track that shows no sign of a picture, or else the last."""
        if len(tracks) > 1:
            for track in tracks:
                self._signs[track].motion.follow(picture, track.face, track.seen)
        people = (track for track in tracks[:-1] if not self._gives_way(picture, track))
        return next(people, tracks[-1])

    def repeat(self, track: Track) -> None:
        """Takes a frame that shows this face exactly as an earlier one did."""
        self._signs[track].motion.hold(track.seen)

    def judge(self, picture: Picture, track: Track) -> Callable[[Person | None], Verdict]:
        """Starts on this frame on another core. The verdict then needs whom the frame names.

        Movement counts only while the frames name one person, so a photo cannot borrow it from
        whoever holds it up.
        """
        looks = in_background(self._looks, picture, track) if self._liveness else None
        return partial(self._verdict, picture, track, looks)

    def _verdict(
        self, picture: Picture, track: Track, looks: Future[Verdict] | None, person: Person | None
    ) -> Verdict:
        signs = self._signs[track]
        if person != signs.named:
            signs.named = person
            signs.motion.restart(track.seen)
        if person and self._needs_motion:
            signs.motion.follow(picture, track.face, track.seen)
        verdict = looks.result() if looks else Verdict.UNCHECKED
        has_moved = person and self._needs_motion and signs.motion.has_moved
        return Verdict.MOVED if verdict is Verdict.LIVE and has_moved else verdict

    def _gives_way(self, picture: Picture, track: Track) -> bool:
        signs = self._signs[track]
        if signs.is_still and not signs.motion.has_bent:
            return True
        was_spoofed = signs.spoofed_frames >= SPOOFED_FRAMES
        return was_spoofed and self._looks(picture, track) is Verdict.PICTURE

    def _looks(self, picture: Picture, track: Track) -> Verdict:
        """Asks the liveness networks."""
        signs, verdict = self._signs[track], Verdict.UNCHECKED
        if self._liveness and self._liveness(picture, track.face):
            verdict = Verdict.LIVE
        elif self._liveness and not self._is_waived(picture, track.face):
            verdict = Verdict.PICTURE
        signs.spoofed_frames = signs.spoofed_frames + 1 if verdict is Verdict.PICTURE else 0
        return verdict

    def _is_waived(self, picture: Picture, face: Face) -> bool:
        return self._is_optional or (self._noir and lacks_colour(picture, face))
