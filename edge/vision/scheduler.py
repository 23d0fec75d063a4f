"""Decides in which frames of one camera to look for faces."""

import math
from collections.abc import Callable

import cv2

from edge.arrays import Grey, Picture
from edge.vision.face import Face
from edge.vision.warps import shrink

GLANCE = 4 / 9  # of the pixels that a full scan takes in
MIN_CHANGE = 6  # levels, in any one of 40x30 cells; a face at the door covers 25 or more
ALERT_SECONDS = 1.0  # of scanning every frame, after the last face or change
RESCAN_SECONDS = 3.0


class DetectionScheduler:
    def __init__(self, scan: Callable[[Picture, float], list[Face]]) -> None:
        """`scan` is a detector's `faces`."""
        self._scan, self._occupied = scan, False
        self._scene: Grey | None = None  # as at its last change, so that a slow one adds up
        self._stirred = self._scanned = -math.inf

    def faces(self, picture: Picture, now: float, glance: bool = False) -> list[Face]:
        """Finds the nearer faces, the largest first.

        It never rests while there is one. If a `glance` will do, a full scan follows only where it
        shows no face, or several.
        """
        if glance and len(faces := self._scan(picture, GLANCE)) == 1:
            return faces
        if self._occupied or self._scene_changed(picture):
            self._stirred = now
        if now - self._stirred > ALERT_SECONDS and now - self._scanned < RESCAN_SECONDS:
            return []
        faces = self._scan(picture, 1)
        self._scanned, self._occupied = now, bool(faces)
        return faces

    def allow_rest(self) -> None:
        """Lets scanning rest, since the last faces are only scenery."""
        self._occupied = False

    def _scene_changed(self, picture: Picture) -> bool:
        scene = thumbnail(picture)
        if self._scene is not None and cv2.norm(scene, self._scene, cv2.NORM_INF) < MIN_CHANGE:
            return False
        self._scene = scene
        return True


def thumbnail(picture: Picture) -> Grey:
    """Shrinks a frame to 40x30 grey cells."""
    return shrink(cv2.cvtColor(cv2.resize(picture, (160, 120)), cv2.COLOR_BGR2GRAY), 1 / 4)
