"""The Regularity Foveal Descriptor: joint histograms of orientation and Hölder exponent."""

from functools import cache

import cv2
import numpy as np

from edge.arrays import Array, Grey
from edge.cmqe.foveal import holder_exponents
from edge.cmqe.saliency import salient_points
from edge.cmqe.settings import Settings
from edge.cmqe.vectors import unit

ORIENTATIONS = 8
EXPONENTS = 3  # bins of width 1, over [-1.5, 1.5]
REGIONS = 4  # along a patch's side
_BINS = ORIENTATIONS * EXPONENTS
_ROOT = np.sqrt((np.arange(256, dtype=np.float32) + 4) / 259)


def smoothed(aligned: Grey) -> Array:
    return cv2.GaussianBlur(cv2.LUT(aligned, _ROOT), (0, 0), 0.8)


def describe(aligned: Grey, settings: Settings) -> Array:
    """Gives (cells, points, 384): the RFD at each salient point, of unit length."""
    face = smoothed(aligned)
    rows, columns = salient_points(face, settings)
    region = settings.patch // REGIONS
    # Saliency is the same in each 2x2 block, so lone points lie on even rows and columns.
    tile = 1 if region % 2 or ((rows | columns) & 1).any() else 2
    tiles = _tile_histograms(face, settings, tile)
    histograms = _patch_histograms(tiles, rows // tile, columns // tile, region // tile)
    return unit(np.sqrt(histograms, out=histograms) if settings.soft else histograms)


def _tile_histograms(face: Array, settings: Settings, tile: int) -> Array:
    """Gives (side / tile, side / tile, 24): the joint histogram of each square of `tile` pixels."""
    dx, dy = (cv2.Sobel(face, cv2.CV_32F, *axis, ksize=1) for axis in [(1, 0), (0, 1)])
    contrast, across = cv2.cartToPolar(dx, dy)
    orientation = across.ravel() * (ORIENTATIONS / (2 * np.pi if settings.signed else np.pi))
    exponent = (holder_exponents(face, across).ravel() + 1).clip(0, EXPONENTS - 1)
    if settings.soft:
        weight = np.sqrt(contrast / (cv2.GaussianBlur(contrast, (0, 0), 4) + 0.003)).ravel()
    else:
        weight, orientation, exponent = 1, orientation.round(), exponent.round()

    orientations, shares = _neighbours(orientation)
    exponents, others = _neighbours(exponent, EXPONENTS - 2)
    starts = _tile_starts(len(face), tile) + (orientations & (ORIENTATIONS - 1)) * EXPONENTS
    bins, votes = starts[:, None] + exponents, (weight * shares)[:, None] * others
    side = len(face) // tile
    histograms = np.bincount(bins.ravel(), votes.ravel(), side * side * _BINS)
    return histograms.astype(np.float32).reshape(side, side, _BINS)


@cache
def _tile_starts(side: int, tile: int) -> Array:
    """Gives, for each pixel, the place where its tile's histogram begins."""
    rows, columns = np.indices((side, side)).reshape(2, -1) // tile
    return (rows * (side // tile) + columns) * _BINS


def _neighbours(position: Array, highest: float = np.inf) -> tuple[Array, Array]:
    """Gives the bins on either side of each position, and their shares of its vote, as (2, n)."""
    below = np.minimum(np.floor(position), highest)
    beyond = position - below
    return below.astype(np.intp) + np.array([[0], [1]]), np.stack([1 - beyond, beyond])


def _patch_histograms(tiles: Array, rows: Array, columns: Array, region: int) -> Array:
    """One filter sums every sub-region at once, so a descriptor is 16 look-ups."""
    ones, margin = np.ones(region, np.float32), REGIONS * region // 2
    sums = cv2.sepFilter2D(tiles, -1, ones, ones, borderType=cv2.BORDER_CONSTANT)
    side = len(sums) + 2 * margin
    padded = np.zeros((side, side, _BINS), np.float32)  # a sub-region centred outside is empty
    padded[margin:-margin, margin:-margin] = sums
    offsets = np.arange(REGIONS) * region + region // 2
    places = (rows * side + columns)[..., None] + (offsets[:, None] * side + offsets).ravel()
    return padded.reshape(-1, _BINS).take(places, 0).reshape(*rows.shape, -1)
