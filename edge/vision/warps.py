"""Similarity transforms, as 2x3 matrices from a picture to a square cut out of it."""

import math

import cv2
import numpy as np

from edge.arrays import Array


def window(centre: Array, span: float, side: int, roll: float = 0, mirror: bool = False) -> Array:
    """Maps `span` pixels round `centre`, tilted by `roll`, onto an upright square of `side`."""
    cos, sin = side / span * math.cos(roll), side / span * math.sin(roll)
    linear = np.array([[-cos, -sin] if mirror else [cos, sin], [-sin, cos]])
    return np.column_stack([linear, (side - 1) / 2 - linear @ centre])


def similarity(points: Array, wanted: Array) -> Array:
    """Maps the noisy (n, 2) `points` as near to the exact `wanted` as a similarity can."""
    source, target = points @ (1, 1j), wanted @ (1, 1j)
    spread = target - target.mean()
    turn = np.vdot(spread, spread) / np.vdot(spread, source - source.mean())
    shift = target.mean() - turn * source.mean()
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def cut(picture: Array, matrix: Array, side: int) -> Array:
    """The square that `matrix` maps to, without aliasing. Past an edge, the edge is repeated."""
    surplus = max(1, round(1 / math.hypot(*matrix[0, :2]) + 0.25))
    larger = matrix * surplus
    larger[:, 2] += (surplus - 1) / 2
    square = cv2.warpAffine(picture, larger, (side * surplus,) * 2, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(square, (side, side), interpolation=cv2.INTER_AREA)


def shrink(picture: Array, factor: float) -> Array:
    """The picture resized by `factor`, without aliasing."""
    height, width = picture.shape[:2]
    size = max(1, round(width * factor)), max(1, round(height * factor))
    method = cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR
    return cv2.resize(picture, size, interpolation=method)
