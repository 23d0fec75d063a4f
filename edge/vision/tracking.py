"""Follows the faces in view from frame to frame."""

import math
from collections import deque
from itertools import count

import numpy as np

from edge.vision.face import Face

REACH = 1.0  # face sizes that one face may move between frames
MAX_GROWTH = 1.5
LOST_SECONDS = 1.0
ABOUT_AS_NEAR = 0.85
PASSING_SPEED = 2.0  # sideways, in face sizes a second: about a third of a metre
STEP_SECONDS = 0.09  # over less, the landmarks' jitter would hide the speed


class Track:
    """Follows one face for as long as it cannot be somebody else's."""

    def __init__(self, number: int, face: Face, now: float) -> None:
        self.number, self.face, self.seen = number, face, now
        self._path = deque([(now, float(face.centre[0]))], maxlen=3)  # times, and x in pixels

    @property
    def passing(self) -> bool:
        """Says whether the face keeps moving to one side, or is too new to tell.

        Swaying does not count.
        """
        if len(self._path) < 3:
            return True
        seconds, pixels = np.diff(self._path, axis=0).T
        speeds = pixels / seconds / self.face.size
        return bool(speeds.min() > PASSING_SPEED or speeds.max() < -PASSING_SPEED)

    def step_to(self, face: Face) -> float:
        """Gives the distance to `face` in face sizes.

        It is infinite if that is too much larger or smaller to be this face.
        """
        if not 1 / MAX_GROWTH < face.size / self.face.size < MAX_GROWTH:
            return math.inf
        return float(np.linalg.norm(face.centre - self.face.centre)) / self.face.size

    def extend(self, face: Face, now: float) -> None:
        # A repeated frame has no step at all, and must not pass for a stop.
        if now - self._path[-1][0] >= STEP_SECONDS and self.step_to(face) > 0:
            self._path.append((now, float(face.centre[0])))
        self.face, self.seen = face, now


class Tracker:
    def __init__(self) -> None:
        self._numbers = count(1)
        self._tracks: list[Track] = []  # the nearest first

    def follow(self, faces: list[Face], now: float) -> list[Track]:
        """Gives the tracks of `faces`, the nearest first.

        Of two that are about as near, the one that was first stays so, or neither would get in.
        """
        leader = self._tracks[:1]
        unseen = [track for track in self._tracks if now - track.seen <= LOST_SECONDS]
        pairs = [(track.step_to(face), track, face) for track in unseen for face in faces]
        tracks: dict[Face, Track] = {}
        for step, track, face in sorted(pairs, key=lambda pair: pair[0]):
            if step <= REACH and track in unseen and face not in tracks:
                unseen.remove(track)
                track.extend(face, now)
                tracks[face] = track
        seen = [tracks.get(face) or Track(next(self._numbers), face, now) for face in faces]
        seen.sort(key=lambda track: -track.face.size / (ABOUT_AS_NEAR if track in leader else 1))
        self._tracks = seen + unseen
        return seen
