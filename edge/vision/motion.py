"""Whether a face moves as a head does, or as one flat picture."""

import cv2
import numpy as np

from edge.arrays import Grey, Picture
from edge.vision.face import Face
from edge.vision.warps import cut, window

SIDE = 112
MIN_RESIDUAL = 0.4


class Motion:
    def __init__(self) -> None:
        self.moved = False
        self._first: Grey | None = None

    def add(self, picture: Picture, face: Face) -> None:
        if self.moved:
            return
        matrix = window(face.landmarks.mean(axis=0), face.size, SIDE, face.roll)
        view = cv2.cvtColor(cut(picture, matrix, SIDE), cv2.COLOR_BGR2GRAY)
        if self._first is None:
            self._first = view
            return
        points = cv2.goodFeaturesToTrack(self._first, 60, 0.02, 6)
        if points is None or len(points) < 12:
            return
        found, _, _ = cv2.calcOpticalFlowPyrLK(self._first, view, points, points.copy())
        homography, _ = cv2.findHomography(points, found)
        if homography is not None:
            left = np.linalg.norm(cv2.perspectiveTransform(points, homography) - found, axis=2)
            self.moved = bool(np.percentile(left, 90) > MIN_RESIDUAL)
