"""The refiner: a tiny network that says whether a window holds a face, and where its parts are."""

import cv2
import numpy as np

from edge.arrays import Array, Grey
from edge.inference import Network
from edge.vision.contrast import local_contrast
from edge.vision.face import Face, mean_face
from edge.vision.warps import glimpse, window

SIDE = 64
SPAN = 1.4  # a window's side, in face sizes
_MIDDLE = (SIDE - 1) / 2
_UNIT = SIDE / 8  # pixels to one unit of the network's output


def refiner_window(centre: Array, size: float, roll: float = 0, mirror: bool = False) -> Array:
    return window(centre, size * SPAN, SIDE, roll, mirror)


def refiner_input(square: Grey) -> Array:
    return local_contrast(square, 31)[None]


def encode(face: Face) -> Array:
    """Gives the 14 numbers that the network should give for a face in its window."""
    points = np.vstack([face.centre, face.landmarks]) - _MIDDLE
    return np.concatenate([face.extent - SIDE / SPAN, points.ravel()]) / _UNIT


def decode(numbers: Array) -> Face:
    points = numbers[2:].reshape(6, 2) * _UNIT + _MIDDLE
    return Face(points[0], np.maximum(numbers[:2] * _UNIT + SIDE / SPAN, 1), points[1:])


def refine(
    refiner: Network, grey: Grey, centre: Array, size: float, roll: float = 0, both: bool = False
) -> tuple[float, Face]:
    """Gives the logit that a window holds a face, and that face. `both` averages in its mirror."""
    windows = [refiner_window(centre, size, roll, mirror) for mirror in (False, True)[: 1 + both]]
    square = refiner_input(glimpse(grey, windows[0], SIDE))
    outputs = refiner(np.array([square, square[..., ::-1]][: len(windows)])).reshape(
        len(windows), -1
    )
    faces = [
        decode(numbers).moved(cv2.invertAffineTransform(matrix))
        for numbers, matrix in zip(outputs[:, 1:], windows, strict=True)
    ]
    return sum(outputs[:, 0].tolist()) / len(faces), mean_face(faces) if both else faces[0]
