"""MiniFASNet: whether a face is a person or a picture of one."""

from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Array, Picture
from edge.inference import Network
from edge.vision.face import Face

_SIDE = 80


class Liveness:
    def __init__(self, near: Path, wide: Path) -> None:
        self._networks = [(Network(near), 2.7), (Network(wide), 4.0)]

    def __call__(self, picture: Picture, face: Face) -> bool:
        """Whether the two networks' mean belief that the face is live is over a half."""
        beliefs = []
        for network, growth in self._networks:
            odds = np.exp(network(cv2.dnn.blobFromImage(_surroundings(picture, face, growth)))[0])
            beliefs.append(odds[1] / odds.sum())
        return bool(np.mean(beliefs) > 0.5)


def _surroundings(picture: Picture, face: Face, growth: float) -> Array:
    """A square round the face, grown as far as fits and moved inside the picture, never padded."""
    limit = np.array(picture.shape[1::-1])
    extent = min(face.size * growth, *limit)
    start = (face.centre - extent / 2).clip(0, limit - extent)
    (left, top), (right, bottom) = start.astype(int), np.ceil(start + extent).astype(int)
    return cv2.resize(picture[top:bottom, left:right], (_SIDE, _SIDE))
