"""Wavelet salient points, the same number in every cell of the face."""

import cv2
import numpy as np
import pywt

from edge.arrays import Array
from edge.masks.settings import Settings

LEVELS = 3


def saliency(face: Array) -> Array:
    """(side, side): each pixel's sum of its ancestors' normalised Haar detail magnitudes."""
    total = np.zeros_like(face)
    for details in pywt.wavedec2(face, "haar", level=LEVELS)[1:]:
        magnitude = np.sqrt(sum(detail * detail for detail in details))
        magnitude /= magnitude.max() + 1e-6
        total += cv2.resize(magnitude, face.shape, interpolation=cv2.INTER_NEAREST)
    return total


def salient_points(face: Array, settings: Settings) -> tuple[Array, Array]:
    """Rows and columns, each (cells, points): the most salient pixels of each block of a cell."""
    grid, blocks = settings.grid, settings.blocks
    block = settings.side // (grid * blocks)
    pixels = np.arange(face.size).reshape(grid, blocks, block, grid, blocks, block)
    pixels = pixels.transpose(0, 3, 1, 4, 2, 5).reshape(grid**2, blocks**2, block**2)
    ranks = np.argsort(-saliency(face).take(pixels), kind="stable")
    best = np.take_along_axis(pixels, ranks[..., : settings.points_per_block], -1)
    rows, columns = np.divmod(best.reshape(grid**2, -1), settings.side)
    return rows, columns
