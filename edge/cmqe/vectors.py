"""Descriptors and SOM units are directions: unit vectors in use, bytes at rest."""

import numpy as np

from edge.arrays import Array


def unit(vectors: Array) -> Array:
    """Scales each vector of the last axis to length 1.

    A zero vector stays zero and matches nothing.
    """
    vectors = vectors.astype(np.float32, copy=False)
    return vectors / lengths(vectors)[..., None]


def lengths(vectors: Array) -> Array:
    """Gives the length of each vector, which is never quite 0."""
    return np.sqrt(np.einsum("...d,...d->...", vectors, vectors) + np.float32(1e-12))


def quantise(vectors: Array) -> Array:
    """Gives each vector's direction as int8, from which `unit` gives it back."""
    largest = abs(vectors).max(axis=-1, keepdims=True) + 1e-12
    return np.ascontiguousarray((vectors * 127 / largest).round(), np.int8)
