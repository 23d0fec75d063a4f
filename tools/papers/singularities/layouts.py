"""A layout says how a face is subdivided, and how large each subdivision's SOM is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edge.arrays import Array
from edge.cmqe.settings import PAPER
from edge.cmqe.som import train_soms
from edge.cmqe.vectors import unit


class Layout(NamedTuple):
    rows: int
    columns: int
    som_side: int

    def __str__(self) -> str:
        return f"SOM {self.som_side}x{self.som_side}, D{self.columns}x{self.rows}"

    def regroup(self, descriptors: Array) -> Array:
        """Joins the cells of the finest grid into the cells of this layout."""
        points, dimensions = descriptors.shape[1:]
        cells = descriptors.reshape(
            self.rows, PAPER.grid // self.rows, self.columns, -1, points, dimensions
        )
        return cells.swapaxes(1, 2).reshape(self.rows * self.columns, -1, dimensions)

    def train(self, faces: Sequence[Array]) -> Array:
        """Gives (cells, units, dimensions), from faces that are already regrouped."""
        # A unit that is nobody's BMU comes back short. The door's masks lengthen it too.
        return unit(train_soms(np.stack(faces), self.som_side))


WHOLE = Layout(1, 1, 20)
SUBDIVIDED = Layout(PAPER.grid, PAPER.grid, PAPER.som_side)
