"""MiniFASNet: whether a face is a person or a picture of one."""

import math
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Picture
from edge.inference import Network
from edge.vision.face import Face
from edge.vision.quality import is_grainy

MIN_COLOUR = 1.0  # levels: the mean distance of a channel from grey
DECISIVE = 5.0  # log-odds from two crops, past which the third is not worth its time
SMOOTHING_COST = 4.0  # log-odds given back to a smoothed frame; a smoothed print loses more
_SIDE = 80


class Liveness:
    """Sums the log-odds of life over up to three crops of the frame.

    The makers' own two take in the surroundings, which mislead when a print is small or a wall is
    burnt out. So the first crop is of little more than the face.
    """

    def __init__(self, near: Path, wide: Path) -> None:
        self._near, self._wide = Network(near), Network(wide)

    def __call__(self, picture: Picture, face: Face) -> bool:
        if lacks_colour(picture, face):
            return False  # in monochrome, the networks call some prints live
        grainy = is_grainy(picture, face)

        def log_odds(network: Network, growth: float) -> float:
            square = _balanced(_surroundings(picture, face, growth, grainy))
            one_spoof, live, other_spoof = network(cv2.dnn.blobFromImage(square))[0]
            return float(live - np.logaddexp(one_spoof, other_spoof))

        odds = SMOOTHING_COST * grainy + log_odds(self._near, 1.8) + log_odds(self._wide, 4)
        if abs(odds) < DECISIVE:
            odds += log_odds(self._near, 2.7)
        return odds > 0


def lacks_colour(picture: Picture, face: Face) -> bool:
    """Says whether the face has too little colour for liveness to be judged, as in infrared."""
    square = _balanced(_surroundings(picture, face, 2.7)).astype(np.float32)
    tints = cv2.transform(square, np.eye(3) - 1 / 3)  # each channel, less grey
    return bool(cv2.norm(tints, cv2.NORM_L1) < MIN_COLOUR * tints.size)


def _surroundings(picture: Picture, face: Face, growth: float, smooth: bool = False) -> Picture:
    """Cuts a square round the face, grown as far as fits and moved inside the picture."""
    height, width = picture.shape[:2]
    extent = min(face.size * growth, width, height)
    left, top = (
        min(max(centre - extent / 2, 0), limit - extent)
        for centre, limit in zip(face.centre.tolist(), (width, height), strict=True)
    )
    there = np.s_[int(top) : math.ceil(top + extent), int(left) : math.ceil(left + extent)]
    if not smooth:
        return cv2.resize(picture[there], (_SIDE, _SIDE))
    # The networks take a camera's grain for a printer's.
    square = cv2.resize(picture[there], (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    return cv2.bilateralFilter(square, 5, 15, 1.5)


def _balanced(picture: Picture) -> Picture:
    """Makes the picture grey on average, since a warm light makes a print look alive."""
    means = np.array(cv2.mean(picture)[:3]) + 1
    return cv2.transform(picture, np.diag(means.mean() / means))
