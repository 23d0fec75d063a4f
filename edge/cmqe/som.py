"""Self-organising maps, one for each cell, trained together in batch."""

import numpy as np

from edge.arrays import Array
from edge.cmqe.vectors import unit

_WIDTHS = np.geomspace(1.2, 0.25, 12)  # of the neighbourhood, in lattice steps, at each epoch


def best_matching_units(descriptors: Array, units: Array) -> Array:
    """Gives (cells, n) indices. Between unit vectors, the nearest has the largest dot product."""
    return (descriptors @ units.swapaxes(1, 2)).argmax(axis=-1)


def train_soms(descriptors: Array, side: int) -> Array:
    """Trains a SOM for each cell, without chance.

    It takes (faces, cells, points, dimensions), and gives (cells, side x side, dimensions).
    """
    samples = np.concatenate(list(descriptors), axis=1)
    lattice = np.indices((side, side)).reshape(2, -1).T
    apart = ((lattice[:, None] - lattice) ** 2).sum(axis=-1)
    seeds = np.linspace(0, descriptors.shape[2] - 1, side**2).round().astype(int)
    units = unit(descriptors.mean(axis=0)[:, seeds])
    for width in _WIDTHS:
        # The floor keeps far units out of denormal numbers, which are slow.
        neighbourhood = np.exp(-apart / (2 * width**2)).clip(1e-9).astype(np.float32)
        pull = neighbourhood[best_matching_units(samples, units)]
        units = unit(pull.swapaxes(1, 2) @ samples)
    return units
