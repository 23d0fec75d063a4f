"""Kohonen's sequential training, with the paper's schedule (equations 2 and 3, section 3.2)."""

import numpy as np

from edge.arrays import Array

STEPS_A_UNIT = 500
LAST_WIDTH = 0.5


def schedule(side: int) -> tuple[Array, Array]:
    """Gives each step's learning rate, and its neighbourhood's width in lattice steps."""
    steps = STEPS_A_UNIT * side**2
    rates = steps / (steps + 99 * np.arange(steps))
    return rates, np.linspace(side * np.sqrt(2) / 2, LAST_WIDTH, steps)


def train_sequentially(descriptors: Array, side: int) -> Array:
    """Turns (faces, cells, points, dimensions) into (cells, side x side, dimensions). The units may
    have any length.
    """
    samples, random = np.concatenate(list(descriptors), axis=1), np.random.default_rng(0)
    lattice = np.indices((side, side)).reshape(2, -1).T
    apart = ((lattice[:, None] - lattice) ** 2).sum(axis=-1)
    units = samples.take(random.integers(samples.shape[1], size=side**2), axis=1)
    for rate, width in zip(*schedule(side), strict=True):
        gaps = samples[:, random.integers(samples.shape[1]), None] - units
        bmu = np.einsum("cud,cud->cu", gaps, gaps).argmin(axis=1)
        # The floor keeps far units out of denormal numbers, which are slow.
        pull = rate * np.exp(-apart[bmu] / (2 * width**2)).clip(1e-9)
        gaps *= pull.astype(np.float32)[..., None]
        units += gaps
    return units
