"""The presentation-attack detector, which says whether a tracked face is a person or a picture."""

from collections import deque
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
from edge.vision.motion import MAX_VIEWS, Motion
from edge.vision.scenery import SCENERY_SECONDS, STILL_SECONDS, Scenery
from edge.vision.tracking import Track, Tracker

SPOOFED_FRAMES = 2  # in a row, after which a face makes way for the next; one may be a slip

Namer = Callable[[Picture, Face], Person | None]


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
    was_judged: bool = False
    named: Person | None = None  # for whom the movement counts
    # The latest views that the movement rests on, and that have not been seen to name anybody.
    unnamed: deque[tuple[Picture, Face]] = field(default_factory=partial(deque, maxlen=MAX_VIEWS))
    seconds_still: float = 0
    spoofed_frames: int = 0  # in a row


class AttackDetector:
    """Weighs three signs of a picture: it looks like one, it stays flat, and it keeps still."""

    def __init__(
        self, config: Config, liveness: LivenessCheck | None, name: Namer = lambda *_: None
    ) -> None:
        """`name` says whom a face showed while it waited behind another."""
        policy, self._name = config.door.policy, name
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
            self._signs.setdefault(track, _Signs()).seconds_still = seconds[track.face]
        return tracks

    def is_still(self, track: Track) -> bool:
        return self._signs[track].seconds_still >= STILL_SECONDS

    def first_person(self, picture: Picture, near: list[Track], far: list[Track]) -> Track:
        """Gives the first near track that shows no sign of a picture, or else the least like one.

        That may be a far one, so that a poster of nobody does not hide whoever walks up.
        """
        if len(near) > 1:
            for track in near:
                signs = self._signs[track]
                if signs.motion.follow(picture, track.face, track.seen):
                    signs.unnamed.append((picture, track.face))
        tracks = near + far if all(map(self._is_poster_of_nobody, near)) else near
        if len(tracks) == 1:
            return tracks[0]
        people = (track for track in tracks if not self._gives_way(picture, track))
        return next(people, None) or min(reversed(tracks), key=self._likeness_to_picture)

    def repeat(self, track: Track) -> None:
        """Takes a frame that shows this face exactly as an earlier one did."""
        self._signs[track].motion.hold(track.seen)

    def judge(self, picture: Picture, track: Track) -> Callable[[Person | None], Verdict]:
        """Starts on this frame on another core. The verdict then needs whom the frame names.

        Movement counts only for the person whom all of its views name, so a photo cannot borrow it
        from whoever holds it up.
        """
        looks = in_background(self._looks, picture, track) if self._liveness else None
        return partial(self._verdict, picture, track, looks)

    def _verdict(
        self, picture: Picture, track: Track, looks: Future[Verdict] | None, person: Person | None
    ) -> Verdict:
        signs = self._signs[track]
        if signs.was_judged and person != signs.named:
            signs.motion.restart(track.seen)
            signs.unnamed.clear()
        signs.named, signs.was_judged = person, True
        has_moved = person and self._needs_motion and self._has_moved(picture, track, person)
        verdict = looks.result() if looks else Verdict.UNCHECKED
        return Verdict.MOVED if verdict is Verdict.LIVE and has_moved else verdict

    def _has_moved(self, picture: Picture, track: Track, person: Person) -> bool:
        """What a face did while it waited behind another counts once those views are named."""
        motion, unnamed = self._signs[track].motion, self._signs[track].unnamed
        motion.follow(picture, track.face, track.seen)
        if unnamed and unnamed[-1][1] is track.face:
            unnamed.pop()
        if motion.has_moved:
            if any(self._name(*view) != person for view in unnamed):
                motion.restart(track.seen)
            unnamed.clear()
        return motion.has_moved

    def _gives_way(self, picture: Picture, track: Track) -> bool:
        was_spoofed = self._signs[track].spoofed_frames >= SPOOFED_FRAMES
        return self._is_poster(track) or (
            was_spoofed and self._looks(picture, track) is Verdict.PICTURE
        )

    def _is_poster(self, track: Track) -> bool:
        return self.is_still(track) and not self._signs[track].motion.has_bent

    def _is_poster_of_nobody(self, track: Track) -> bool:
        return self._is_poster(track) and not self._signs[track].named

    def _likeness_to_picture(self, track: Track) -> tuple[bool, float]:
        signs = self._signs[track]
        return signs.spoofed_frames >= SPOOFED_FRAMES, signs.seconds_still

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
