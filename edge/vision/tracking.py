"""Follows the nearest face from frame to frame."""

from edge.vision.face import Face, overlap

LEAST_OVERLAP = 0.3
LOST_SECONDS = 1.0
ABOUT_AS_NEAR = 0.85


class Tracker:
    def __init__(self) -> None:
        self.track = 0  # changes whenever the face may be somebody else's
        self._face: Face | None = None
        self._seen = 0.0

    def follow(self, faces: list[Face], now: float) -> Face:
        """The face that counts, of `faces`, which come largest first.

        Of two that are about as near, the one already followed stays, or neither would get in.
        """
        last = self._face if now - self._seen <= LOST_SECONDS else None
        near = [face for face in faces if face.size >= ABOUT_AS_NEAR * faces[0].size]
        same = [face for face in near if last and overlap(face.box, last.box) >= LEAST_OVERLAP]
        if not same:
            self.track += 1
        self._face, self._seen = (same or near)[0], now
        return self._face
