"""The Regularity Foveal Descriptor: joint histograms of orientation and Hölder exponent."""

import cv2
import numpy as np

from edge.arrays import Array, Grey
from edge.masks.foveal import holder_exponents
from edge.masks.saliency import salient_points
from edge.masks.settings import Settings
from edge.masks.vectors import unit

ORIENTATIONS = 8
EXPONENTS = 3  # bins of width 1, over [-1.5, 1.5]
REGIONS = 4  # along a patch's side
_BINS = ORIENTATIONS * EXPONENTS
_ROOT = np.sqrt((np.arange(256, dtype=np.float32) + 4) / 259)


def describe(aligned: Grey, settings: Settings) -> Array:
    """(cells, points, 384): the RFD at each salient point, of unit length."""
    face = cv2.GaussianBlur(cv2.LUT(aligned, _ROOT), (0, 0), 0.8)
    rows, columns = salient_points(face, settings)
    return unit(_patch_histograms(_votes(face, settings), rows, columns, settings))


def _votes(face: Array, settings: Settings) -> Array:
    """(side, side, 24): each pixel's vote in the joint histogram."""
    dx, dy = (cv2.Sobel(face, cv2.CV_32F, *axis, ksize=1) for axis in [(1, 0), (0, 1)])
    contrast, across = cv2.cartToPolar(dx, dy)
    orientation = across.ravel() * (ORIENTATIONS / (2 * np.pi if settings.signed else np.pi))
    exponent = (holder_exponents(face, across).ravel() + 1).clip(0, EXPONENTS - 1)
    if settings.soft:
        weight = np.sqrt(contrast / (cv2.GaussianBlur(contrast, (0, 0), 4) + 0.003)).ravel()
    else:
        weight, orientation, exponent = 1, orientation.round(), exponent.round()

    votes = np.zeros(face.size * _BINS, np.float32)
    starts = np.arange(0, votes.size, _BINS)
    exponent_bins = _neighbours(exponent, EXPONENTS)
    for orientation_bin, share in _neighbours(orientation, ORIENTATIONS):
        for exponent_bin, other in exponent_bins:
            votes[starts + orientation_bin * EXPONENTS + exponent_bin] = weight * share * other
    return votes.reshape(*face.shape, _BINS)


def _neighbours(position: Array, bins: int) -> list[tuple[Array, Array]]:
    """The bin on either side of each position, with its share of the vote."""
    below = np.floor(position)
    index, beyond = below.astype(np.intp), position - below
    return [(index % bins, 1 - beyond), ((index + 1) % bins, beyond)]


def _patch_histograms(votes: Array, rows: Array, columns: Array, settings: Settings) -> Array:
    """One box filter sums every sub-region at once, so a descriptor is 16 look-ups."""
    region = settings.patch // REGIONS
    sums = cv2.blur(votes, (region, region), borderType=cv2.BORDER_CONSTANT)
    offsets = (2 * np.arange(REGIONS) + 1 - REGIONS) * region // 2
    rows, columns = rows[..., None, None] + offsets[:, None], columns[..., None, None] + offsets
    inside = (rows >= 0) & (rows < settings.side) & (columns >= 0) & (columns < settings.side)
    histograms = sums.reshape(-1, _BINS).take(rows * settings.side + columns, 0, mode="clip")
    histograms = (histograms.clip(0) * inside[..., None]).reshape(*inside.shape[:2], -1)
    return np.sqrt(histograms) if settings.soft else histograms
