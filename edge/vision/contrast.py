"""Evens out the lighting of pictures for the networks."""

import cv2
import numpy as np

from edge.arrays import Array, Grey, Picture

_ROOT = (np.sqrt(np.arange(256) + 4) * 16).astype(np.float32)  # lifts dark skin and shadows
_GAMMA = (255 * np.linspace(0, 1, 256) ** 0.55).astype(np.uint8)
_NOISE = 9.0  # the variance below which a flat region is left flat


def lightened(picture: Picture) -> Picture:
    """Brings out the shadows, and burns out nothing."""
    return cv2.LUT(picture, _GAMMA)


def local_contrast(grey: Grey, reach: int) -> Array:
    """Sets each pixel against the mean and spread of the `reach` x `reach` square round it."""
    levels = cv2.LUT(grey, _ROOT)
    detail = levels - cv2.blur(levels, (reach, reach))
    return detail / np.sqrt(cv2.blur(detail * detail, (reach, reach)) + _NOISE)
