"""The saliency map joins Prewitt and Canny maps of the Hr and L planes, each inhibiting itself."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Array, Grey
from edge.vision.skin import hrsl
from tools.papers.attention.detection import SIDE, Head

_SLANT = np.array([[0, 1, 1], [-1, 0, 1], [-1, -1, 0]])
_UPRIGHT = np.array([[-1, 0, 1]] * 3)
_PREWITT = np.array([_UPRIGHT, _SLANT, _UPRIGHT.T, np.rot90(_SLANT)], np.float32)  # 0° to 135°
DIRECTIONS = {"Hr": (1, 1, 1, 1), "L": (1, 1, 2, 1)}  # eyes and lips answer at 90°
L_WEIGHT = 3
# Itti and Koch's difference of Gaussians, with widths in shares of the map's side.
EXCITATION, INHIBITION = (0.5**2, 0.02), (1.5**2, 0.25)
BIAS = 0.02
ITERATIONS = 2


class Saliency(NamedTuple):
    hr: Array
    lightness: Array

    @property
    def total(self) -> Array:
        return self.hr + L_WEIGHT * self.lightness


def saliency(head: Head) -> Saliency:
    hr, lightness = (
        normalise(prewitt_map(plane, head.mask, DIRECTIONS[name]))
        + normalise(canny_map(plane, head.mask))
        for name, plane in planes(head).items()
    )
    return Saliency(hr, lightness)


def planes(head: Head) -> dict[str, Grey]:
    hr, _, lightness = hrsl(cv2.GaussianBlur(head.picture, (0, 0), 0.8))
    return {"Hr": hr, "L": lightness}


def prewitt_map(plane: Grey, mask: Array, weights: tuple[int, ...]) -> Array:
    responses = [abs(cv2.filter2D(plane, cv2.CV_32F, kernel)) for kernel in _PREWITT]
    return np.tensordot(np.array(weights, np.float32), responses, 1) * mask


def canny_map(plane: Grey, mask: Array) -> Array:
    return cv2.GaussianBlur((cv2.Canny(plane, 40, 80) * mask).astype(np.float32), (0, 0), 1)


def normalise(feature: Array) -> Array:
    """Iterates the inhibition N(.), by which a lone peak grows and a crowd of peaks dies down."""
    feature = feature / (feature.max() + 1e-6)
    for _ in range(ITERATIONS):
        contest = _spread(feature, *EXCITATION) - _spread(feature, *INHIBITION)
        feature = (feature + contest - BIAS).clip(0)
    return feature


def _spread(feature: Array, gain: float, width: float) -> Array:
    return gain * cv2.GaussianBlur(feature, (0, 0), width * SIDE)
