"""YuNet: faces and their landmarks."""

from functools import lru_cache, reduce
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Array, Picture
from edge.inference import Network
from edge.vision.contrast import lightened
from edge.vision.face import Face, mean_face
from edge.vision.scheduler import GLANCE
from edge.vision.warps import glimpse, shrink, window

SCAN_PIXELS = 192 * 144
MIN_SCORE = 0.6
FAR = 0.14  # of the picture's shorter side
DARK = 40  # levels. Where half of a picture is below this, YuNet loses faces or misplaces landmarks
_CLOSE_SIDE, _CLOSE_SPAN = 128, 1.7


class Detector:
    def __init__(self, path: Path) -> None:
        self._network = Network(path)

    def faces(self, picture: Picture, closer: float = 1) -> list[Face]:
        """Finds the nearer faces, and gives the largest first.

        `closer` multiplies the pixels scanned. Below 1 it is a glance, with rougher landmarks.
        """
        faces = [
            self._look(picture, face.centre, face.size, face.roll, both=closer >= 1)
            for face in self.glance(picture, closer)
        ]
        return sorted(faces, key=lambda face: -face.size)

    def glance(self, picture: Picture, closer: float = GLANCE) -> list[Face]:
        """Finds roughly where the nearer faces are."""
        height, width = picture.shape[:2]
        small = shrink(picture, (closer * SCAN_PIXELS / (height * width)) ** 0.5)
        scale = (height * width / small[..., 0].size) ** 0.5
        back = np.array([[scale, 0, (scale - 1) / 2], [0, scale, (scale - 1) / 2]])
        rough = [face.moved(back) for face in self.scan(small)[:3]]
        # A far face beside a much larger one never matters. A near one does: that may be a poster.
        least = min(rough[0].size / 2, FAR * min(height, width)) if rough else 0
        return [face for face in rough if face.size >= least]

    def face_near(self, picture: Picture, centre: Array, size: float) -> Face:
        """Finds the landmarks of a face that is known to be there."""
        rough = self._look(picture, centre, size, 0, both=False)
        return self._look(picture, rough.centre, rough.size, rough.roll, both=True)

    def scan(self, picture: Picture) -> list[Face]:
        """Gives the faces that one pass sees in `picture` as it is, the largest first."""
        scores, shapes = self._predict(picture, MIN_SCORE)
        boxes = np.hstack([shapes[:, :2] - shapes[:, 2:4] / 2, shapes[:, 2:4]])
        faces = [_face(shapes[kept]) for kept in cv2.dnn.NMSBoxes(boxes, scores, 0, 0.3)]
        return sorted(faces, key=lambda face: -face.size)

    def _look(self, picture: Picture, centre: Array, size: float, roll: float, both: bool) -> Face:
        """Finds the face in the middle of a level window.

        `both` averages in its mirror, to steady it.
        """
        place = centre, size * _CLOSE_SPAN, _CLOSE_SIDE, roll
        square, faces = glimpse(picture, window(*place), _CLOSE_SIDE), []
        for mirror in (False, True)[: 1 + both]:
            scores, shapes = self._predict(cv2.flip(square, 1) if mirror else square)
            central = np.hypot(*(shapes[:, :2] - _CLOSE_SIDE / 2).T) < _CLOSE_SIDE / 5
            weights = (scores * central + 1e-3) ** 8  # the cells that see it best, together
            face = _face(weights @ shapes / weights.sum())
            faces.append(face.moved(cv2.invertAffineTransform(window(*place, mirror))))
        return mean_face(faces) if both else faces[0]

    def _predict(self, picture: Picture, min_score: float = 0) -> tuple[Array, Array]:
        """Gives each cell's score, and its 14 numbers: centre, extent and landmarks."""
        if np.median(reduce(np.maximum, cv2.split(picture[::4, ::4]))) < DARK:
            picture = lightened(picture)
        height, width = picture.shape[:2]
        padded = np.zeros((1, 3, height + -height % 32, width + -width % 32), np.float32)
        padded[0, :, :height, :width] = cv2.split(picture)
        output = self._network(padded)[0]
        scores = np.sqrt(abs(output[:, 0] * output[:, 1]), dtype=float)
        cells = (scores > min_score).nonzero()[0] if min_score else slice(None)
        shapes, (origins, strides) = output[cells, 2:].astype(float), _cells(*padded.shape[2:])
        shapes[:, 2:4] = np.exp(shapes[:, 2:4])
        return scores[cells], (origins[cells] + shapes) * strides[cells]


def _face(shape: Array) -> Face:
    return Face(shape[:2], shape[2:4], shape[4:].reshape(5, 2))


@lru_cache(8)
def _cells(height: int, width: int) -> tuple[Array, Array]:
    """Gives the origin and the unit of each cell's 14 numbers."""
    rows = np.array(
        [(x, y, step) for step in (8, 16, 32) for y, x in np.ndindex(height // step, width // step)]
    )
    origins = np.tile(rows[:, :2].astype(float), 7)
    origins[:, 2:4] = 0
    return origins, rows[:, 2:].astype(float)
