"""Where a face is in a picture."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edge.arrays import Array

MIRRORED_LANDMARKS = [1, 0, 2, 4, 3]
NOSE_OFFSET = np.array([-1, -1, 4, -1, -1]) / 4  # weighs landmarks: the nose, less the rest's mean
_LEFT_TO_RIGHT = np.array([-1.0, 1, 0, -1, 1])


@dataclass(frozen=True, eq=False)
class Face:
    centre: Array  # (2,): x, y
    extent: Array  # (2,): width, height
    landmarks: Array  # (5, 2): eye, eye, nose, mouth corner, mouth corner; image-left first

    @cached_property
    def size(self) -> float:
        return math.sqrt(self.extent[0] * self.extent[1])

    @property
    def box(self) -> Array:
        """Gives the face's box as x, y, width and height."""
        return np.concatenate([self.centre - self.extent / 2, self.extent])

    @cached_property
    def roll(self) -> float:
        """Gives the tilt of the eyes and mouth, in radians."""
        dx, dy = _LEFT_TO_RIGHT @ self.landmarks
        return math.atan2(dy, dx)

    @property
    def turn(self) -> float:
        """Says how far the nose lies to one side, in face sizes. It is 0 when facing the camera."""
        right, down = NOSE_OFFSET @ self.landmarks
        return float(right * math.cos(self.roll) + down * math.sin(self.roll)) / self.size

    def box_within(self, picture: Array) -> Array:
        """Gives the part of the box that lies in `picture`."""
        start, end = (
            (self.centre + sign * self.extent / 2).clip(0, picture.shape[1::-1]) for sign in (-1, 1)
        )
        return np.concatenate([start, end - start])

    def holds(self, point: Array) -> bool:
        (x, y), (width, height) = (point - self.centre).tolist(), self.extent.tolist()
        return bool(abs(x) < width / 2 and abs(y) < height / 2)

    def moved(self, matrix: Array) -> "Face":
        """Gives this face after the 2x3 similarity `matrix`, which may mirror it."""
        (a, b, _), (c, d, _) = matrix.tolist()
        linear, shift, determinant = matrix[:, :2], matrix[:, 2], a * d - b * c
        landmarks = self.landmarks[MIRRORED_LANDMARKS] if determinant < 0 else self.landmarks
        return Face(
            linear @ self.centre + shift,
            self.extent * math.sqrt(abs(determinant)),
            landmarks @ linear.T + shift,
        )


def mean_face(faces: list[Face]) -> Face:
    parts = zip(*((face.centre, face.extent, face.landmarks) for face in faces), strict=True)
    return Face(*(sum(part[1:], part[0]) / len(faces) for part in parts))
