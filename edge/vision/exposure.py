"""Steers the camera's exposure by the face's skin, or by a silhouette in which none is found."""

import cv2
import numpy as np

from edge.arrays import Grey, Picture
from edge.parameters import SHIPPED
from edge.vision import quality
from edge.vision.face import Face
from edge.vision.skin import load_prior

# These are levels out of 255. The band is wide, since a single target would bleach dark skin.
DARK, BRIGHT = 70, 215
STEP, MAX_STOPS = 0.5, 2.0
SETTLE_SECONDS = 0.4  # a control takes several frames to act
FORGET_SECONDS = 30.0

SILHOUETTE = 45  # the level under which a shape shows no face
MIN_SILHOUETTE_SHARE = 0.08  # of the picture
MIN_MOVED_SHARE = 0.005  # of the picture, which has gone from bright to that dark
_THUMBNAIL = 80, 60


class Exposure:
    def __init__(self) -> None:
        self.stops = 0.0  # added to the camera's own choice
        self._prior = load_prior(SHIPPED)
        self._measured = self._steered = float("-inf")
        self._before: Grey | None = None

    def follow(self, picture: Picture, face: Face | None, now: float) -> None:
        if now - self._measured <= SETTLE_SECONDS:
            return
        before, self._measured = self._before, now
        self._before = scene = cv2.resize(picture, _THUMBNAIL).max(axis=2)
        if face:
            level = quality.brightness(quality.inner_face(picture, face), self._prior)
            self._steer((level < DARK) - (level > BRIGHT), now)
        elif before is not None and _silhouette_moved(before, scene):
            self._steer(1, now)
        elif now - self._steered > FORGET_SECONDS:
            self.stops = 0.0

    def _steer(self, steps: int, now: float) -> None:
        self.stops = min(max(self.stops + STEP * steps, -MAX_STOPS), MAX_STOPS)
        self._steered = now


def _silhouette_moved(before: Grey, after: Grey) -> bool:
    """Says whether a large dark shape has moved over something bright.

    A lamp that goes out does not count.
    """
    dark = after < SILHOUETTE
    covered = dark & (before > 2 * SILHOUETTE)
    backlit = np.mean(after > 3 * SILHOUETTE) > MIN_SILHOUETTE_SHARE
    return bool(backlit and dark.mean() > MIN_SILHOUETTE_SHARE and covered.mean() > MIN_MOVED_SHARE)
