"""Decides how hard to look for faces in each frame of one camera."""

import math
from collections.abc import Callable

import cv2

from edge.arrays import Grey, Picture
from edge.vision.face import Face
from edge.vision.tracking import ABOUT_AS_NEAR
from edge.vision.warps import shrink

NEAR = 0.3  # of the picture's height. Such a face shows at a glance
GLANCE = 0.25  # of the pixels that a full scan takes in
GLANCING_SECONDS = 1.0  # between full scans, since a glance misses a few second faces
MIN_CHANGE = 6  # levels, in any one of 40x30 cells; a face at the door covers 25 or more
ALERT_SECONDS = 1.0  # of scanning every frame, after the last face or change
RESCAN_SECONDS = 3.0


class DetectionScheduler:
    def __init__(self, scan: Callable[[Picture, float], list[Face]]) -> None:
        """`scan` is a detector's `faces`."""
        self._scan = scan
        self._may_glance = self._glanced = self._occupied = False
        self._scene: Grey | None = None  # as at its last change, so that a slow one adds up
        self._stirred = self._scanned = -math.inf

    def faces(self, picture: Picture, now: float) -> list[Face]:
        """The nearer faces, the largest first. It never rests while there is one."""
        if self._may_glance and now - self._scanned < GLANCING_SECONDS:
            faces = self._scan(picture, GLANCE)
            if _one_near(faces, picture):
                self._glanced = True
                return faces
        if self._scene_changed(picture) or self._occupied:
            self._stirred = now
        if now - self._stirred > ALERT_SECONDS and now - self._scanned < RESCAN_SECONDS:
            return []
        return self._scan_fully(picture, now)

    def expect_another(self, occupied: bool) -> None:
        """The last faces may be pictures, so no glance will do. Unless `occupied`, it may rest."""
        self._may_glance, self._occupied = False, occupied

    def overlooked(self, picture: Picture, face: Face, now: float) -> bool:
        """Whether the last frame had only a glance, which missed a face nearer than `face`."""
        faces = self._scan_fully(picture, now) if self._glanced else []
        others = [each for each in faces if not each.holds(face.centre)]
        return bool(others) and face.size < ABOUT_AS_NEAR * others[0].size

    def _scan_fully(self, picture: Picture, now: float) -> list[Face]:
        faces = self._scan(picture, 1)
        self._scanned, self._glanced, self._occupied = now, False, bool(faces)
        self._may_glance = _one_near(faces, picture)
        return faces

    def _scene_changed(self, picture: Picture) -> bool:
        scene = shrink(cv2.cvtColor(cv2.resize(picture, (160, 120)), cv2.COLOR_BGR2GRAY), 1 / 4)
        if self._scene is not None and cv2.norm(scene, self._scene, cv2.NORM_INF) < MIN_CHANGE:
            return False
        self._scene = scene
        return True


def _one_near(faces: list[Face], picture: Picture) -> bool:
    return len(faces) == 1 and faces[0].size >= NEAR * min(picture.shape[:2])
