"""Notices a camera that works and still cannot serve: it is turned, covered or always dark."""

import math

import cv2
import numpy as np

from edge.arrays import Grey, Picture
from edge.recognition.orientation import turn_in_words, turn_needed
from edge.recognition.recogniser import FaceDetector
from edge.vision.quality import MIN_BRIGHTNESS
from edge.vision.scheduler import MIN_CHANGE, thumbnail

LOOK_SECONDS = 0.5
LOOKS_TO_AGREE = 3  # that find a turned face, with no upright one between them
TRUST_SECONDS = 600.0  # after an upright face, in which no other way up is tried
BLANK_HOURS = 20  # longer than a winter's night, short of the polar circles
MIN_DETAIL = 2  # levels, by which a twentieth of a scene's cells differ from their neighbours
BLANK = "check that nothing covers the lens, and that the place is lit"


class CameraWatch:
    def __init__(self, detector: FaceDetector, rotation: int) -> None:
        """Starts on frames that are already turned by the configured `rotation`."""
        self._detector, self._rotation = detector, rotation
        self._looked = self._upright = -math.inf
        self._blank_since: float | None = None
        self._scene: Grey | None = None  # as it was last searched
        self._turns: list[int] = []  # the latest

    @property
    def is_turned(self) -> bool:
        return len(self._turns) == LOOKS_TO_AGREE and len(set(self._turns)) == 1

    @property
    def wanted_rotation(self) -> int | None:
        """Gives the setting that would make the picture upright, if it is turned."""
        return (self._rotation + self._turns[0]) % 360 if self.is_turned else None

    @property
    def fault(self) -> str | None:
        if self._blank_since is not None and self._looked - self._blank_since > BLANK_HOURS * 3600:
            return f"the picture has shown nothing for over {BLANK_HOURS} hours; {BLANK}"
        return turned_fault(self._turns[0], self._rotation) if self.is_turned else None

    def follow(self, picture: Picture, now: float) -> None:
        if now - self._looked < LOOK_SECONDS:
            return
        self._looked, scene = now, thumbnail(picture)
        if not is_blank(scene):
            self._blank_since = None
        elif self._blank_since is None:
            self._blank_since = now
        changed = self._scene is None or cv2.norm(scene, self._scene, cv2.NORM_INF) >= MIN_CHANGE
        is_undecided = self._turns and not self.is_turned
        if now - self._upright > TRUST_SECONDS and (changed or is_undecided):
            self._scene = scene
            self._take(turn_needed(picture, self._detector), now)

    def _take(self, degrees: int | None, now: float) -> None:
        if degrees:
            self._turns = [*self._turns, degrees][-LOOKS_TO_AGREE:]
        elif degrees == 0:
            self._turns, self._upright = [], now
        elif not self.is_turned:
            self._turns = self._turns[1:]


def turned_fault(degrees: int, rotation: int) -> str:
    return (
        f"the picture is {turn_in_words(degrees)}; set rotation = {(rotation + degrees) % 360} "
        "in the camera's settings"
    )


def is_blank(scene: Grey) -> bool:
    """Says whether a thumbnail is dark or featureless."""
    margin = len(scene) // 8  # cameras write their captions along the top and the bottom
    scene = scene[margin:-margin]
    detail = cv2.absdiff(scene, cv2.blur(scene, (5, 5)))
    return bool(np.quantile(detail, 0.95) < MIN_DETAIL or np.quantile(scene, 0.95) < MIN_BRIGHTNESS)
