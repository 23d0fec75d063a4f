"""These are the four local descriptors of Table 1. Each gives (cells, points, dimensions)."""

from functools import cache

import cv2
import numpy as np
from skimage.filters import gabor_kernel

from edge.arrays import Array, Grey, Picture
from edge.cmqe.rfd import describe
from edge.cmqe.saliency import salient_points
from edge.cmqe.settings import PAPER
from edge.cmqe.vectors import unit
from tools.papers.singularities.crops import grey

# Saliency is the same over each 2x2 block of pixels, so every fourth point is one for each block.
THINNING = 4
HSV_BINS, HSV_RANGES = [16, 4, 4], [0, 180, 0, 256, 0, 256]
GABOR_FREQUENCIES = 0.375 / 2 ** np.arange(5)  # cycles a pixel
GABOR_ANGLES = np.arange(6) * np.pi / 6
_PATCH = PAPER.patch, PAPER.patch


def rfd(face: Grey, thinning: int = THINNING) -> Array:
    return describe(face, PAPER)[:, ::thinning].copy()


def colour_histograms(face: Picture) -> Array:
    """The HCD has each patch's 256 bins of hue, saturation and value."""
    padded = cv2.copyMakeBorder(face, *[PAPER.patch // 2] * 4, cv2.BORDER_REFLECT)
    hsv, (rows, columns) = cv2.cvtColor(padded, cv2.COLOR_BGR2HSV), _points(face)
    patches = (
        hsv[row : row + PAPER.patch, column : column + PAPER.patch]
        for row, column in zip(rows.flat, columns.flat, strict=True)
    )
    counts = [cv2.calcHist([patch], [0, 1, 2], None, HSV_BINS, HSV_RANGES) for patch in patches]
    return unit(np.reshape(counts, (*rows.shape, -1)))


def textures(face: Picture) -> Array:
    """The HTD has the log mean and deviation of a patch, and of its energy in 30 Gabor channels."""
    levels, points = grey(face).astype(np.float32), _points(face)
    detail = levels - levels.mean()
    energies = [sum(cv2.filter2D(detail, -1, part) ** 2 for part in pair) for pair in _gabors()]
    moments = []
    for channel in levels, *energies:
        mean, square = (cv2.blur(power, _PATCH)[points] for power in (channel, channel**2))
        moments += [mean, np.sqrt((square - mean**2).clip(0))]
    return np.log1p(np.stack(moments, axis=-1).clip(0))


def sift(face: Picture) -> Array:
    """It is upright and covers the RFD's patch. OpenCV's window is six times a point's size."""
    rows, columns = _points(face)
    points = [
        cv2.KeyPoint(float(column), float(row), PAPER.patch / 6, 0)
        for row, column in zip(rows.flat, columns.flat, strict=True)
    ]
    return unit(cv2.SIFT.create().compute(grey(face), points)[1].reshape(*rows.shape, -1))


def _points(face: Picture) -> tuple[Array, Array]:
    rows, columns = salient_points(grey(face) / np.float32(255), PAPER)
    return rows[:, ::THINNING], columns[:, ::THINNING]


@cache
def _gabors() -> list[tuple[Array, Array]]:
    kernels = [
        gabor_kernel(frequency, angle, dtype=np.complex64)
        for frequency in GABOR_FREQUENCIES
        for angle in GABOR_ANGLES
    ]
    return [(kernel.real.copy(), kernel.imag.copy()) for kernel in kernels]
