"""Whether a face is seen well enough to be told from other people's.

The verifier puts the faces that it cannot read near each other, so strangers who come in the same
mask, or to a camera that is upside down, resemble each other. A small network has learned which
views those are, whatever the cause.
"""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from edge.arrays import Array, Picture
from edge.inference import Network
from edge.parameters import SHIPPED
from edge.vision.face import Face
from edge.vision.warps import cut, window

MAX_LOG_ODDS = 3.9  # that a view is illegible. Half of the examples were, and few real faces are
DOUBT = 6.0  # in log-odds. Nearly all disguises that are missed lie within this of the limit
DISGUISED_SHARE = 1 / 5  # of a person's faces. From so many on, the rest must be beyond doubt
SIDE = 48
_SPAN = 1.2  # in face sizes
_LOG = np.log(np.arange(256, dtype=np.float32) + 16)


def illegibility(picture: Picture, face: Face) -> float:
    """Gives a score that is above 0 for an illegible view."""
    square = network_input(face_square(picture, face))
    return float(_network()(np.array([square, square[..., ::-1]])).mean()) - MAX_LOG_ODDS


def is_legible(picture: Picture, face: Face) -> bool:
    return illegibility(picture, face) <= 0


def legible_among(scores: Sequence[float]) -> list[bool]:
    """Judges one person's faces together, since a disguise may be missed in some of them."""
    is_disguised = sum(score > 0 for score in scores) >= DISGUISED_SHARE * len(scores)
    return [score <= (-DOUBT if is_disguised else 0) for score in scores]


def face_square(picture: Picture, face: Face) -> Picture:
    matrix = window(face.landmarks.mean(axis=0), _SPAN * face.size, SIDE, face.roll)
    return cut(picture, matrix, SIDE)


def network_input(square: Picture) -> Array:
    """Takes out the face's own level, colour and contrast, so that no skin tone counts."""
    levels = cv2.LUT(square, _LOG)
    levels -= levels.mean(axis=(0, 1))
    return (levels / (levels.std() + 0.1)).transpose(2, 0, 1)


@cache
def _network() -> Network:
    return Network(SHIPPED / "legibility.onnx")
