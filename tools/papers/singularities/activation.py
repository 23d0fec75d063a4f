"""Makes activation masks by Euclidean distance to units of any length (equations 1, 4 and 5)."""

import numpy as np

from edge.arrays import Array


def nearest(samples: Array, units: Array) -> tuple[Array, Array]:
    """Gives each sample's BMU and distance as (..., n), from (..., n, d) and (..., units, d)."""
    closeness = samples @ units.swapaxes(-1, -2)
    closeness -= np.einsum("...d,...d", units, units)[..., None, :] / 2
    bmu = closeness.argmax(axis=-1)
    best = np.take_along_axis(closeness, bmu[..., None], -1)[..., 0]
    return bmu, np.sqrt((np.einsum("...d,...d", samples, samples) - 2 * best).clip(0))


def activation(descriptors: Array, soms: Array) -> Array:
    """Gives the error that each unit gathers, as (models, cells x units). Its sum is the model's
    CMQE.

    `descriptors` is (cells, points, d), and `soms` is (models, cells, units, d).
    """
    models, cells, units, _ = soms.shape
    bmu, error = nearest(descriptors, soms)
    entry = bmu + units * np.arange(models * cells).reshape(models, cells, 1)
    return np.bincount(entry.ravel(), error.ravel(), models * cells * units).reshape(models, -1)
