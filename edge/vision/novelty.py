"""Tells a new view of a face from a frozen or repeated one."""

from collections import deque

import cv2
import numpy as np

from edge.arrays import Array, Picture
from edge.vision.face import Face

REMEMBERED = 16  # more than any camera's ring of buffers
LEAST_CHANGE = 3  # levels, in any one pixel of the thumbnail; a codec's ripple is less
_THUMBNAIL = 80, 60


class Novelty:
    def __init__(self) -> None:
        self._thumbnails: deque[Array] = deque(maxlen=REMEMBERED)

    def is_new(self, picture: Picture, face: Face) -> bool:
        """Only where the face is counts, and a change of brightness does not."""
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        thumbnail = cv2.resize(grey, _THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float32)
        scale = np.tile(np.divide(_THUMBNAIL, grey.shape[::-1]), 2)
        x, y, width, height = (face.box_within(picture) * scale).astype(int)
        there = np.s_[y : y + height + 1, x : x + width + 1]
        changes = (thumbnail[there] - old[there] for old in self._thumbnails)
        if any(change.size == 0 or np.ptp(change) < 2 * LEAST_CHANGE for change in changes):
            return False
        self._thumbnails.append(thumbnail)
        return True
