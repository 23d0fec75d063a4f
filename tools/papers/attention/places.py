"""Places in a head are complex numbers, x + iy, so that a similarity is a product and a sum."""

import numpy as np

from edge.arrays import Array
from tools.papers.attention.detection import SIDE


def as_places(points: Array) -> Array:
    return points @ (1, 1j)


def as_points(places: Array) -> Array:
    return places.astype(complex)[..., None].view(float)


def pixels_at(places: Array) -> tuple[Array, Array]:
    """Gives the rows and columns of the nearest pixels."""
    rows, columns = np.rint([places.imag, places.real]).astype(int).clip(0, SIDE - 1)
    return rows, columns
