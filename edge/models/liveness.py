"""MiniFASNet: whether a face is a person or a picture of one."""

import math
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Picture
from edge.inference import Network
from edge.vision.face import Face

MIN_COLOUR = 1.0  # levels: the mean distance of a channel from grey
_SIDE = 80


class Liveness:
    def __init__(self, near: Path, wide: Path) -> None:
        self._networks = [(Network(near), 2.7), (Network(wide), 4.0)]

    def __call__(self, picture: Picture, face: Face) -> bool:
        """Whether the two networks' mean belief that the face is live is over a half."""
        beliefs = []
        for network, growth in self._networks:
            square = _balanced(_surroundings(picture, face, growth))
            if _is_grey(square):
                return False  # in monochrome, the networks call some prints live
            odds = np.exp(network(cv2.dnn.blobFromImage(square))[0])
            beliefs.append(odds[1] / odds.sum())
        return bool(np.mean(beliefs) > 0.5)


def lacks_colour(picture: Picture, face: Face) -> bool:
    """Whether liveness cannot be judged here, as under infrared."""
    return _is_grey(_balanced(_surroundings(picture, face, 2.7)))


def _is_grey(square: Picture) -> bool:
    tints = cv2.transform(square.astype(np.float32), np.eye(3) - 1 / 3)  # each channel, less grey
    return bool(cv2.norm(tints, cv2.NORM_L1) < MIN_COLOUR * tints.size)


def _surroundings(picture: Picture, face: Face, growth: float) -> Picture:
    """A square round the face, grown as far as fits and moved inside the picture, never padded."""
    height, width = picture.shape[:2]
    extent = min(face.size * growth, width, height)
    left, top = (
        min(max(centre - extent / 2, 0), limit - extent)
        for centre, limit in zip(face.centre.tolist(), (width, height), strict=True)
    )
    there = np.s_[int(top) : math.ceil(top + extent), int(left) : math.ceil(left + extent)]
    return cv2.resize(picture[there], (_SIDE, _SIDE))


def _balanced(picture: Picture) -> Picture:
    """Grey on average. Left as it is, a warm light makes a print look alive."""
    means = np.array(cv2.mean(picture)[:3]) + 1
    return cv2.transform(picture, np.diag(means.mean() / means))
