"""Wavelet salient points, the same number in every cell of the face."""

from functools import cache

import cv2
import numpy as np
import pywt

from edge.arrays import Array
from edge.cmqe.settings import Settings

LEVELS = 3
# One step of the transform, from a 2x2 block to its approximation and its three details.
_APPROXIMATION, _DETAILS = pywt.dwt2(np.eye(4, dtype=np.float32).reshape(4, 2, 2), "haar")
_HAAR = np.stack([_APPROXIMATION, *_DETAILS]).reshape(4, 4)


def saliency(face: Array) -> Array:
    """Gives (side, side): each pixel's sum of its ancestors' normalised Haar detail magnitudes."""
    magnitudes, level = [], face
    for _ in range(LEVELS):
        half = len(level) // 2
        blocks = level.reshape(half, 2, half, 2).transpose(1, 3, 0, 2).reshape(4, -1)
        bands = (_HAAR @ blocks).reshape(4, half, half)
        level, magnitude = bands[0], np.sqrt(np.square(bands[1:]).sum(axis=0))
        magnitudes.append(magnitude / (magnitude.max() + 1e-6))
    total = np.zeros_like(level)
    for magnitude in reversed(magnitudes):
        total = cv2.resize(total + magnitude, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    return total


def salient_points(face: Array, settings: Settings) -> tuple[Array, Array]:
    """Finds the most salient pixels of each block of a cell.

    It gives their rows and their columns, each as (cells, points).
    """
    pixels, count = _pixels_by_block(settings), settings.points_per_block
    values = saliency(face).take(pixels)
    ranks = (
        np.argsort(-values, kind="stable")[:, :count] if count > 1 else values.argmax(1)[:, None]
    )
    best = pixels[np.arange(len(pixels))[:, None], ranks]
    rows, columns = np.divmod(best.reshape(settings.grid**2, -1), settings.side)
    return rows, columns


@cache
def _pixels_by_block(settings: Settings) -> Array:
    """Gives (blocks of every cell, pixels): indices into the flattened face."""
    grid, blocks = settings.grid, settings.blocks
    block = settings.side // (grid * blocks)
    pixels = np.arange(settings.side**2).reshape(grid, blocks, block, grid, blocks, block)
    return pixels.transpose(0, 3, 1, 4, 2, 5).reshape(-1, block**2)
