"""dlib's ResNet: a face as 128 numbers."""

from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Array, Picture
from edge.inference import Network
from edge.vision.face import Face
from edge.vision.warps import cut, similarity

DIMENSIONS = 128
_SIDE = 150
_MEAN_RGB = 122.782, 117.001, 104.298
# Where YuNet's landmarks lie in dlib's own crops: medians over FairFace, made symmetrical.
_LANDMARKS = np.array([(47, 44.5), (101, 44.5), (74, 75.7), (50.5, 100.3), (97.5, 100.3)])


class Verifier:
    def __init__(self, path: Path) -> None:
        self._network = Network(path)

    def __call__(self, picture: Picture, face: Face) -> Array:
        chip = cut(picture, similarity(face.landmarks, _LANDMARKS), _SIDE)
        return self._network(cv2.dnn.blobFromImage(chip, 1 / 256, None, _MEAN_RGB, swapRB=True))[0]
