"""Compares two faces by Procrustes alignment of their FOAs, and then by the Fit's three terms."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.linalg import orthogonal_procrustes

from edge.arrays import Array, Picture
from tools.papers.attention.detection import RADIUS, SIDE
from tools.papers.attention.features import Features
from tools.papers.attention.focuses import Focuses
from tools.papers.attention.holistic import eccentricity, lengths
from tools.papers.attention.places import as_points, pixels_at
from tools.papers.attention.snakes import snakes

PAIRING_REACHES = 12, 10, 8, 8, 6, 6, 4, 4, 3, 3  # pixels, in each round of the alignment
OVERSHOOT = 2  # a FOA on an edge finds a partner that is too near, so plain rounds only creep
TOLERANCE = 2.5  # pixels, between FOAs that agree
CHANCE_WIDTH = 4  # pixels
MAX_SALIENT = 20


class Signature(NamedTuple):
    """This is what is kept of a face."""

    focuses: Array  # (n,) places, the most salient first
    nearest: Array  # (SIDE, SIDE): the place of the FOA that is nearest each pixel
    support: Array  # (SIDE, SIDE): how well a FOA there would agree, less how well by chance
    features: Features
    snakes: Array


def signature(head: Picture, focuses: Focuses, features: Features) -> Signature:
    empty = np.ones((SIDE, SIDE), bool)
    empty[pixels_at(focuses.places)] = False
    gaps, (rows, columns) = ndimage.distance_transform_edt(empty, return_indices=True)
    agreement = _agreement(gaps, TOLERANCE).astype(np.float32)
    # Chance is subtracted, or a face that is crowded with FOAs would agree with everybody.
    support = agreement - ndimage.gaussian_filter(agreement, CHANCE_WIDTH)
    nearest = (columns + 1j * rows).astype(np.complex64)
    return Signature(focuses.places, nearest, support, features, snakes(head, features))


def procrustes(places: Array, wanted: Array) -> tuple[complex, complex]:
    """Gives the turn and shift for which `turn * places + shift` is nearest `wanted`."""
    source, target = (as_points(each - each.mean()) for each in (places, wanted))
    rotation, overlap = orthogonal_procrustes(source, target, check_finite=False)
    turn = complex(*rotation[0]) * overlap / (source**2).sum()
    return turn, wanted.mean() - turn * places.mean()


def register(probe: Signature, model: Signature) -> tuple[complex, complex]:
    """FOAs come unpaired. So the eyes make a start, and each round pairs the nearest."""
    eyes, wanted = probe.features.eyes, model.features.eyes
    # Heads are cut at one size, which is steadier than the distance between the eyes.
    turn = np.exp(1j * np.angle((wanted[1] - wanted[0]) / (eyes[1] - eyes[0])))
    shift = wanted.mean() - turn * eyes.mean()
    for reach in PAIRING_REACHES:
        moved = turn * probe.focuses + shift
        pull = model.nearest[pixels_at(moved)] - moved
        paired = abs(pull) < reach
        if paired.sum() > MAX_SALIENT:
            turn, shift = procrustes(probe.focuses[paired], (moved + OVERSHOOT * pull)[paired])
    return turn, shift


def terms(probe: Signature, model: Signature) -> Array:
    """T1, T2 and T3 say how well the FOAs, the holistic features and the snakes agree."""
    turn, shift = register(probe, model)
    there, back = turn * probe.focuses + shift, (model.focuses - shift) / turn
    support = model.support[pixels_at(there)].mean() + probe.support[pixels_at(back)].mean()
    leading = abs(there[:MAX_SALIENT, None] - model.focuses[:MAX_SALIENT]).min(axis=1)
    holistic = [
        *_agreement(abs(turn) * lengths(probe.features) - lengths(model.features), RADIUS / 20),
        _agreement(eccentricity(probe.features) - eccentricity(model.features), 5),
        _agreement(leading, 2 * TOLERANCE).mean(),
    ]
    contours = abs((turn * probe.snakes + shift)[..., None] - model.snakes[:, None])
    return np.array(
        [
            support / 2,
            np.mean(holistic),
            _agreement(np.array([contours.min(axis=1), contours.min(axis=2)]), TOLERANCE).mean(),
        ]
    )


def _agreement(gap: Array | float, tolerance: float) -> Array:
    return np.exp(-(np.abs(gap / tolerance) ** 2) / 2)
