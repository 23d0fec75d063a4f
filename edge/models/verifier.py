"""SFace: a face as 128 numbers."""

from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Array, Picture
from edge.inference import Network
from edge.vision.contrast import lightened
from edge.vision.face import Face
from edge.vision.warps import cut, similarity

DIMENSIONS = 128
MAX_CONTRAST = 5  # between a face's lightest and darkest quarters; even light seldom gives 3
_SIDE = 112
_INNER = np.s_[40:104, 28:84]  # from the brows to the chin
_LANDMARKS = np.array(
    [(38.29, 51.70), (73.53, 51.50), (56.03, 71.74), (41.55, 92.37), (70.73, 92.20)]
)


class Verifier:
    def __init__(self, path: Path, threads: int = 1) -> None:
        self._network = Network(path, threads)

    def __call__(self, picture: Picture, face: Face) -> Array:
        return self._network(network_input(picture, face))[0]


def network_input(picture: Picture, face: Face) -> Array:
    aligned = cut(picture, similarity(face.landmarks, _LANDMARKS), _SIDE)
    return cv2.dnn.blobFromImage(lift_shadows(aligned), swapRB=True)


def lift_shadows(aligned: Picture) -> Picture:
    """Lightens a face that is partly in deep shadow, where SFace loses its features.

    The test is a ratio within the face, so dark skin in even light is left as it is.
    """
    cells = cv2.resize(aligned[_INNER], (4, 4), interpolation=cv2.INTER_AREA).max(axis=2)
    darkest, *_, lightest = np.sort(cells + 1.0, axis=None).reshape(4, 4).mean(axis=1)
    return lightened(aligned) if lightest > MAX_CONTRAST * darkest else aligned
