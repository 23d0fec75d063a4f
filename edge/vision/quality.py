"""Measures of whether a face is fit to be judged."""

from functools import reduce

import cv2
import numpy as np

from edge.arrays import Array, Picture
from edge.vision.face import Face
from edge.vision.skin import skin_map
from edge.vision.warps import cut, window

MAX_TURN = 0.16  # see Face.turn
MIN_BRIGHTNESS = 18  # of 255: far below the darkest skin in any usable light
MIN_SHARPNESS = 1.0
MAX_BURNT_SHARE = 0.25  # of the inner face, with a colour at the sensor's limit
MAX_GRAIN = 0.045  # the noise of a pixel, as a share of the face's level
_SIDE = 48
_GRAIN_PIXELS = 64
_NOISE_FILTER = np.outer([1, -2, 1], [1, -2, 1]) / 6  # Immerkær's: smooth shading gives 0


def brightness(inner: Picture, skin_prior: Array) -> float:
    """Measures the light on the face's skin, whatever is behind it.

    Where no colour says skin, it measures the whole face.
    """
    weights = (skin_map(inner, skin_prior) + 0.05).ravel()
    return float(reduce(cv2.max, cv2.split(inner)).ravel() @ weights / weights.sum())


def is_overexposed(picture: Picture, face: Face) -> bool:
    """An overexposed face is still judged, so this only explains why it failed."""
    return bool(np.mean(inner_face(picture, face).max(axis=2) >= 250) > MAX_BURNT_SHARE)


def is_grainy(picture: Picture, face: Face) -> bool:
    """Says whether the face is lost in the noise that a camera makes in poor light.

    Compression smooths the finest noise, so it is also sought at half the resolution.
    """
    x, y, width, height = face.box_within(picture).astype(int).tolist()
    side = min(width, height, _GRAIN_PIXELS) & ~1
    if side < 8:
        return False
    left, top = x + (width - side) // 2, y + (height - side) // 2
    middle = picture[top : top + side, left : left + side].astype(np.float32)
    half = cv2.resize(middle, (side // 2, side // 2), interpolation=cv2.INTER_AREA)
    limit = MAX_GRAIN * sum(cv2.mean(middle)) / 3 / 1.48  # from a standard deviation to a median
    noises = (abs(cv2.filter2D(each, -1, _NOISE_FILTER)) for each in (middle, half))
    return any(2 * np.count_nonzero(noise > limit) > noise.size for noise in noises)


def sharpness(inner: Picture) -> float:
    """Gives fine detail over coarse, in the worse direction, so that a smear counts as well."""
    grey = cv2.cvtColor(inner, cv2.COLOR_BGR2GRAY)
    fine = np.sqrt(grey.astype(np.float32) + 4)
    coarse = cv2.GaussianBlur(fine, (0, 0), 2.5)
    return min(
        _spread(np.diff(fine, 2, axis)) / (_spread(np.diff(coarse, 1, axis)) + 1e-6)
        for axis in (0, 1)
    )


def _spread(values: Array) -> float:
    return float(cv2.meanStdDev(values)[1][0, 0])


def inner_face(picture: Picture, face: Face) -> Picture:
    return cut(
        picture, window(face.landmarks.mean(axis=0), 0.8 * face.size, _SIDE, face.roll), _SIDE
    )
