"""How long a face has stayed exactly where and as it is, as a poster does and a person cannot."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array, Picture
from edge.vision.face import Face

STILL_SECONDS = 0.35  # after this, a face may be a picture
SCENERY_SECONDS = 10.0  # after this, it is one
HIDDEN_SECONDS = 600.0  # for which scenery is remembered while people stand before it
MIN_CORRELATION = 0.96  # of two thumbnails; it allows for noise and a camera's shake
MAX_SPOTS = 8
_MAX_SIDE, _MIN_CELL = 16, 7  # a thumbnail's cells, and their pixels, among which a shake is lost


@dataclass(eq=False)
class _Spot:
    face: Face
    thumbnail: Array
    since: float
    seen: float

    @property
    def seconds(self) -> float:
        return self.seen - self.since

    def shows(self, picture: Picture, face: Face) -> bool:
        if not self.face.holds(face.centre):
            return False
        return bool(self.thumbnail @ _thumbnail(picture, self.face) > MIN_CORRELATION)


class Scenery:
    def __init__(self) -> None:
        self._spots: list[_Spot] = []  # the oldest first

    def seconds_still(self, picture: Picture, faces: list[Face], now: float) -> list[float]:
        """Says for how many seconds each of the faces in this frame has been still."""
        spots = [self._spot(picture, face, now) for face in faces]
        hidden = [
            spot
            for spot in self._spots
            if spot not in spots
            and now - spot.seen < (HIDDEN_SECONDS if spot.seconds >= SCENERY_SECONDS else 0)
        ]
        self._spots = sorted([*spots, *hidden][:MAX_SPOTS], key=lambda spot: spot.since)
        return [spot.seconds for spot in spots]

    def _spot(self, picture: Picture, face: Face, now: float) -> _Spot:
        for spot in self._spots:
            if spot.shows(picture, face):
                spot.seen = now
                return spot
        return _Spot(face, _thumbnail(picture, face), now, now)


def _thumbnail(picture: Picture, face: Face) -> Array:
    """Gives a unit vector of the pixels in the face's box, whatever the exposure."""
    x, y, width, height = face.box_within(picture).astype(int).tolist()
    side = min(int(face.size / _MIN_CELL) + 1, _MAX_SIDE)
    if not (width and height):
        return np.zeros(side * side, np.float32)
    grey = cv2.cvtColor(picture[y : y + height, x : x + width], cv2.COLOR_BGR2GRAY)
    levels = cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = (levels - cv2.blur(levels, (7, 7))).ravel()
    return detail / (np.linalg.norm(detail) + 1e-6)
