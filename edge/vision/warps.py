"""Similarity transforms, as 2x3 matrices from a picture to a square cut out of it."""

import math

import cv2
import numpy as np

from edge.arrays import Array

_MAX_SKIP = 1.5  # pixels of the picture between two of a glimpse
_FROM_HALF = np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]])


def window(centre: Array, span: float, side: int, roll: float = 0, mirror: bool = False) -> Array:
    """Maps `span` pixels round `centre`, tilted by `roll`, onto an upright square of `side`."""
    cos, sin = side / span * math.cos(roll), side / span * math.sin(roll)
    (x, y), middle = centre.tolist(), (side - 1) / 2
    rows = (-cos, -sin) if mirror else (cos, sin), (-sin, cos)
    return np.array([(a, b, middle - a * x - b * y) for a, b in rows])


def similarity(points: Array, wanted: Array) -> Array:
    """Maps the noisy (n, 2) `points` as near to the exact `wanted` as a similarity can."""
    source, target = points @ (1, 1j), wanted @ (1, 1j)
    source_mean, target_mean = source.sum() / len(source), target.sum() / len(target)
    spread = target - target_mean
    turn = np.vdot(spread, spread) / np.vdot(spread, source - source_mean)
    shift = target_mean - turn * source_mean
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def cut(picture: Array, matrix: Array, side: int) -> Array:
    """Cuts out the square that `matrix` maps to, without aliasing.

    Past an edge, the edge is repeated.
    """
    surplus = max(1, round(1 / math.hypot(*matrix[0, :2]) + 0.25))
    larger = matrix * surplus
    larger[:, 2] += (surplus - 1) / 2
    square = cv2.warpAffine(picture, larger, (side * surplus,) * 2, borderMode=cv2.BORDER_REPLICATE)
    if surplus <= 2:
        return cv2.resize(square, (side, side), interpolation=cv2.INTER_AREA)
    # The same means, in a third of the time that OpenCV's own takes for these factors.
    means = cv2.blur(square, (surplus, surplus), anchor=(0, 0))
    return cv2.resize(means, (side, side), interpolation=cv2.INTER_NEAREST)


def glimpse(picture: Array, matrix: Array, side: int) -> Array:
    """Does what `cut` does in a third of the time, with aliasing too slight to upset a locator."""
    if math.hypot(*matrix[0, :2]) > 1 / _MAX_SKIP:
        return cv2.warpAffine(picture, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE)
    height, width = picture.shape[:2]
    if min(height, width) < 2:
        return cut(picture, matrix, side)
    half = resize(picture[: height & ~1, : width & ~1], (width // 2, height // 2))
    return glimpse(half, matrix @ _FROM_HALF, side)


def shrink(picture: Array, factor: float) -> Array:
    """Resizes the picture by `factor`, without aliasing."""
    height, width = picture.shape[:2]
    return resize(picture, (max(1, round(width * factor)), max(1, round(height * factor))))


def resize(picture: Array, size: tuple[int, int]) -> Array:
    """Resizes the picture to this width and height, without aliasing."""
    height, width = picture.shape[:2]
    # Halving is ten times as fast as any other mean over areas.
    while width >= 2 * size[0] and height >= 2 * size[1] and not (width % 2 or height % 2):
        width, height = width // 2, height // 2
        picture = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
    method = cv2.INTER_AREA if size[0] < width else cv2.INTER_LINEAR
    return cv2.resize(picture, size, interpolation=method)
