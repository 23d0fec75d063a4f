"""Tells a new frame from a frozen or repeated one."""

from collections import deque

import cv2

from edge.arrays import Picture

REMEMBERED = 16  # more than any camera's ring of buffers
LEAST_CHANGE = 4  # levels, in any one pixel of the thumbnail; a codec's ripple is less


class Novelty:
    def __init__(self) -> None:
        self._thumbnails: deque[Picture] = deque(maxlen=REMEMBERED)

    def is_new(self, picture: Picture) -> bool:
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        thumbnail = cv2.resize(grey, (80, 60), interpolation=cv2.INTER_AREA)
        if any(cv2.norm(thumbnail, old, cv2.NORM_INF) < LEAST_CHANGE for old in self._thumbnails):
            return False
        self._thumbnails.append(thumbnail)
        return True
