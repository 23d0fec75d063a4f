"""SFace: a face as 128 numbers."""

from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Array, Picture
from edge.inference import Network
from edge.vision.face import Face
from edge.vision.warps import cut, similarity

DIMENSIONS = 128
_SIDE = 112
_LANDMARKS = np.array(
    [(38.29, 51.70), (73.53, 51.50), (56.03, 71.74), (41.55, 92.37), (70.73, 92.20)]
)


class Verifier:
    def __init__(self, path: Path) -> None:
        self._network = Network(path)

    def __call__(self, picture: Picture, face: Face) -> Array:
        return self._network(network_input(picture, face))[0]


def network_input(picture: Picture, face: Face) -> Array:
    aligned = cut(picture, similarity(face.landmarks, _LANDMARKS), _SIDE)
    return cv2.dnn.blobFromImage(aligned, swapRB=True)
