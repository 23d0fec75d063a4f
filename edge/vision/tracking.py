"""Follows the nearest face from frame to frame."""

import numpy as np

from edge.vision.face import Face

REACH = 1.0  # face sizes that one face may move between frames
MOST_GROWTH = 1.5
LOST_SECONDS = 1.0
ABOUT_AS_NEAR = 0.85
PASSING_SPEED = 2.0  # sideways, in face sizes a second: about a third of a metre


class Tracker:
    def __init__(self) -> None:
        self.track = 0  # changes whenever the face may be somebody else's
        self._face: Face | None = None
        self._seen = 0.0
        self._speeds = 0.0, 0.0  # sideways, over the last two steps

    @property
    def passing(self) -> bool:
        """Whether the face keeps moving to one side, rather than swaying."""
        return min(self._speeds) > PASSING_SPEED or max(self._speeds) < -PASSING_SPEED

    def follow(self, faces: list[Face], now: float) -> Face:
        """The face that counts, of `faces`, which come largest first.

        Of two that are about as near, the one already followed stays, or neither would get in.
        """
        near = [face for face in faces if face.size >= ABOUT_AS_NEAR * faces[0].size]
        last, face = self._face, min(near, key=self._step)
        if last and now - self._seen <= LOST_SECONDS and self._step(face) <= REACH:
            speed = (face.centre[0] - last.centre[0]) / last.size / (now - self._seen)
            self._speeds = self._speeds[1], float(speed)
        else:
            self.track, self._speeds, face = self.track + 1, (0.0, 0.0), faces[0]
        self._face, self._seen = face, now
        return face

    def _step(self, face: Face) -> float:
        last = self._face
        if not (last and 1 / MOST_GROWTH < face.size / last.size < MOST_GROWTH):
            return np.inf
        return float(np.linalg.norm(face.centre - last.centre)) / last.size
