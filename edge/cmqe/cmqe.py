"""The cumulative minimal quantisation error of a face, in many people's masks at once."""

from collections.abc import Sequence

import numpy as np

from edge.arrays import Array
from edge.cmqe.vectors import lengths


class Masks:
    """Lays out people's SOMs so that all their BMU look-ups are one matrix product a cell."""

    def __init__(self, templates: Sequence[Array]) -> None:
        """Each template is (cells, units, dimensions), and there is at least one."""
        cells, self._units, dimensions = templates[0].shape
        # Unit before person, so that the search for the best runs over long contiguous rows.
        weights = np.stack(templates, axis=2).reshape(cells, -1, dimensions).astype(np.float32)
        self._weights, self._scales = weights, 1 / lengths(weights)[..., None]

    def quantisation_errors(self, descriptors: Array) -> Array:
        """Gives (cells, people, points): each descriptor's distance to its BMU in each SOM."""
        cells, points, _ = descriptors.shape
        cosines = self._weights @ np.ascontiguousarray(descriptors.swapaxes(1, 2))
        cosines *= self._scales
        best = cosines.reshape(cells, self._units, -1).max(axis=1).reshape(cells, -1, points)
        return np.sqrt((2 - 2 * best).clip(0))

    def cmqe(self, descriptors: Array) -> Array:
        """Gives (people,): the sum of each person's activation matrices."""
        return self.quantisation_errors(descriptors).sum(axis=(0, 2))
