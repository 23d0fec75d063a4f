"""YuNet: faces and their landmarks."""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Array, Picture
from edge.inference import Network
from edge.vision.face import BYSTANDER, Face, mean_face
from edge.vision.warps import cut, shrink, window

SCAN_PIXELS = 192 * 144
LEAST_SCORE = 0.6
_CLOSE_SIDE, _CLOSE_SPAN = 128, 1.7


class Detector:
    def __init__(self, path: Path) -> None:
        self._network = Network(path)

    def faces(self, picture: Picture, closer: int = 1) -> list[Face]:
        """The nearer faces, the largest first. `closer` multiplies the pixels scanned."""
        height, width = picture.shape[:2]
        small = shrink(picture, (closer * SCAN_PIXELS / (height * width)) ** 0.5)
        scale = (height * width / small[..., 0].size) ** 0.5
        back = np.array([[scale, 0, (scale - 1) / 2], [0, scale, (scale - 1) / 2]])
        rough = [face.moved(back) for face in self.scan(small)[:3]]
        faces = [
            self._second_look(picture, f) for f in rough if f.size >= BYSTANDER * rough[0].size
        ]
        return sorted(faces, key=lambda face: -face.size)

    def face_near(self, picture: Picture, centre: Array, size: float) -> Face:
        """The landmarks of a face that is known to be there."""
        return self._second_look(picture, self._look(picture, centre, size, 0, False))

    def scan(self, picture: Picture) -> list[Face]:
        """The faces that one pass sees in `picture` as it is, the largest first."""
        scores, centres, extents, landmarks = self._predict(picture)
        boxes = np.hstack([centres - extents / 2, extents])
        likely = np.flatnonzero(scores > LEAST_SCORE)
        kept = likely[list(cv2.dnn.NMSBoxes(boxes[likely], scores[likely], 0, 0.3))]
        return sorted(
            (Face(centres[i], extents[i], landmarks[i]) for i in kept), key=lambda f: -f.size
        )

    def _second_look(self, picture: Picture, rough: Face) -> Face:
        """At one scale, levelled and averaged with its mirror image, landmarks hold stiller."""
        place = picture, rough.centre, rough.size, rough.roll
        return mean_face([self._look(*place, mirror) for mirror in (False, True)])

    def _look(
        self, picture: Picture, centre: Array, size: float, roll: float, mirror: bool
    ) -> Face:
        matrix = window(centre, size * _CLOSE_SPAN, _CLOSE_SIDE, roll, mirror)
        scores, *parts = self._predict(cut(picture, matrix, _CLOSE_SIDE))
        central = np.linalg.norm(parts[0] - _CLOSE_SIDE / 2, axis=1) < _CLOSE_SIDE / 5
        weights = (scores * central + 1e-3) ** 8  # the cells that see it best, together
        face = Face(*(np.average(part, 0, weights) for part in parts))
        return face.moved(cv2.invertAffineTransform(matrix))

    def _predict(self, picture: Picture) -> tuple[Array, Array, Array, Array]:
        """Each cell's score, centre, extent and landmarks."""
        height, width = picture.shape[:2]
        padded = cv2.copyMakeBorder(picture, 0, -height % 32, 0, -width % 32, cv2.BORDER_CONSTANT)
        output = self._network(cv2.dnn.blobFromImage(padded))[0].astype(float)
        cells, strides = _cells(*padded.shape[:2])
        return (
            np.sqrt(output[:, :2].clip(0, 1).prod(axis=1)),
            (cells + output[:, 2:4]) * strides,
            np.exp(output[:, 4:6]) * strides,
            (cells[:, None] + output[:, 6:].reshape(-1, 5, 2)) * strides[:, None],
        )


@lru_cache(8)
def _cells(height: int, width: int) -> tuple[Array, Array]:
    rows = np.array(
        [(x, y, step) for step in (8, 16, 32) for y, x in np.ndindex(height // step, width // step)]
    )
    return rows[:, :2], rows[:, 2:]
