"""Tells a new view of a face from a frozen or repeated one."""

import cv2
import numpy as np

from edge.arrays import Picture
from edge.vision.face import Face
from edge.vision.warps import resize

REMEMBERED = 16  # more than any camera's ring of buffers
MIN_CHANGE = 3  # levels, in any one pixel of the thumbnail; a codec's ripple is less
_THUMBNAIL = 80, 60


class FrozenFrameDetector:
    def __init__(self) -> None:
        self._thumbnails = np.empty((0, *_THUMBNAIL[::-1]), np.int16)

    def is_new(self, picture: Picture, face: Face) -> bool:
        """Says whether the picture is new where the face is. A change of brightness is not."""
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        thumbnail = resize(grey, _THUMBNAIL)[None]
        scale = np.array(_THUMBNAIL * 2) / (grey.shape[::-1] * 2)
        x, y, width, height = (face.box_within(picture) * scale).astype(int).tolist()
        there = np.s_[:, y : y + height + 1, x : x + width + 1]
        changes = thumbnail[there] - self._thumbnails[there]
        if len(changes) and (not changes.size or np.ptp(changes, (1, 2)).min() < 2 * MIN_CHANGE):
            return False
        self._thumbnails = np.concatenate([thumbnail, self._thumbnails[: REMEMBERED - 1]])
        return True
