"""The learned map from RFDs to short vectors that keep who it is and drop how it was lit."""

from dataclasses import dataclass

from edge.arrays import Array
from edge.cmqe.vectors import unit


@dataclass(frozen=True)
class Projection:
    axes: Array  # (cells, 384, dimensions)
    origin: Array  # (cells, points, dimensions): the mean face, projected
    modes: Array  # (n, cells x points x dimensions): how whole photos differ, whoever is in them

    def __call__(self, rfds: Array) -> Array:
        """Projects (cells, points, 384) to (cells, points, dimensions), of unit length."""
        local = unit(rfds @ self.axes - self.origin)
        common = (self.modes @ local.ravel()) @ self.modes
        return unit(local - common.reshape(local.shape))
