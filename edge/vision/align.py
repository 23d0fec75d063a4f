"""Cuts a face out upright, at a fixed scale, and turns it towards the camera."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Array, Grey
from edge.vision.face import NOSE_OFFSET, Face
from edge.vision.warps import cut, similarity

# The unit is the distance between the eyes, and the origin is midway between them.
_LANDMARKS = np.array([(-0.5, 0), (0.5, 0), (0, 0.6), (-0.41, 1.13), (0.41, 1.13)])
_CENTRE_Y = 0.3
# Radians of turn for each unit that the nose lies off centre. Both fall short of a whole
# correction, because a nose's place also says who it is.
_YAW, _PITCH = 1.5, 1.0


class Head(NamedTuple):
    """This is a generic head on the aligned square, measured in distances between the eyes."""

    x: Array
    y: Array
    depth: Array  # towards the camera, from the plane of the eyes


@cache
def generic_head(side: int, span: float) -> Head:
    y, x = (np.indices((side, side), np.float32) - (side - 1) / 2) * (span / side)
    y = y + _CENTRE_Y
    skull = np.sqrt((1 - (x / 1.15) ** 2 - ((y - 0.35) / 1.9) ** 2).clip(0))
    nose = 0.3 * np.exp(-((x / 0.2) ** 2) - ((y - 0.55) / 0.35) ** 2)
    return Head(x, y, cv2.GaussianBlur(skull + nose, (0, 0), side / 32) - 0.95)


def displace(aligned: Array, span: float, dx: Array, dy: Array) -> Array:
    """Takes each pixel from (dx, dy) further on, in distances between the eyes."""
    side = len(aligned)
    steps = np.arange(side, dtype=np.float32)
    columns = (steps + dx * (side / span)).astype(np.float32)
    rows = (steps[:, None] + dy * (side / span)).astype(np.float32)
    return cv2.remap(aligned, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def align(grey: Grey, face: Face, side: int, span: float) -> Grey:
    """Cuts out the face as a square of `side` pixels, `span` distances between the eyes wide."""
    wanted = (_LANDMARKS - (0, _CENTRE_Y)) * side / span + (side - 1) / 2
    matrix = similarity(face.landmarks, wanted)
    error = (face.moved(matrix).landmarks - wanted) * span / side
    right, down = (NOSE_OFFSET @ error).tolist()
    depth = generic_head(side, span).depth
    return displace(cut(grey, matrix, side), span, _YAW * right * depth, _PITCH * down * depth)
