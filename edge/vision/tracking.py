"""Follows the nearest face from frame to frame."""

from collections import deque

import numpy as np

from edge.vision.face import Face

REACH = 1.0  # face sizes that one face may move between frames
MAX_GROWTH = 1.5
LOST_SECONDS = 1.0
ABOUT_AS_NEAR = 0.85
PASSING_SPEED = 2.0  # sideways, in face sizes a second: about a third of a metre
STEP_SECONDS = 0.09  # over less, the landmarks' jitter would hide the speed


class Tracker:
    def __init__(self) -> None:
        self.track = 0  # changes whenever the face may be somebody else's
        self._face: Face | None = None
        self._seen = 0.0
        self._path: deque[tuple[float, float]] = deque(maxlen=3)  # times, and x in pixels

    @property
    def passing(self) -> bool:
        """Whether the face keeps moving to one side, or is too new to tell. Swaying is not."""
        if len(self._path) < 3 or not self._face:
            return True
        seconds, pixels = np.diff(self._path, axis=0).T
        speeds = pixels / seconds / self._face.size
        return bool(speeds.min() > PASSING_SPEED or speeds.max() < -PASSING_SPEED)

    def follow(self, faces: list[Face], now: float) -> Face:
        """The face that counts, of `faces`, which come largest first.

        Of two that are about as near, the one already followed stays, or neither would get in.
        """
        near = [face for face in faces if face.size >= ABOUT_AS_NEAR * faces[0].size]
        face = min(near, key=self._step)
        if now - self._seen > LOST_SECONDS or self._step(face) > REACH:
            self.track, face = self.track + 1, faces[0]
            self._path.clear()
        # A repeated frame has no step at all, and must not pass for a stop.
        if not self._path or (now - self._path[-1][0] >= STEP_SECONDS and self._step(face) > 0):
            self._path.append((now, float(face.centre[0])))
        self._face, self._seen = face, now
        return face

    def _step(self, face: Face) -> float:
        last = self._face
        if not (last and 1 / MAX_GROWTH < face.size / last.size < MAX_GROWTH):
            return np.inf
        return float(np.linalg.norm(face.centre - last.centre)) / last.size
