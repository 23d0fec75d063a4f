"""Hölder exponents from foveal wavelets, which are all centred on the point that they describe."""

import cv2
import numpy as np

from edge.arrays import Array

_SCALES = np.array([2, 4, 8])
_TAPS = np.arange(-7.5, 8, dtype=np.float32)
_INSIDE = abs(_TAPS) < _SCALES[:, None]
_FOVEA = abs(_TAPS) < _SCALES[:, None] / 2
# An odd and an even Haar wavelet at each scale, of equal L1 norm, so that a step has slope 0.
_WAVELETS = (np.stack([np.sign(_TAPS) * _INSIDE, 2 * _FOVEA - _INSIDE]) / _SCALES[:, None]).astype(
    np.float32
)
_OCTAVES = np.log(_SCALES) - np.log(_SCALES).mean()
_SLOPE = (_OCTAVES / (_OCTAVES @ _OCTAVES)).astype(np.float32)


def holder_exponent(profiles: Array) -> Array:
    """(16, n) profiles to (n,) least-squares slopes of log |coefficient| against log scale."""
    odd, even = _WAVELETS @ profiles
    return _SLOPE @ np.log(odd * odd + even * even + 1e-8) / 2


def holder_exponents(face: Array, across: Array) -> Array:
    """(side, side): each pixel's exponent, along its direction in `across` (radians)."""
    side = len(face)
    steps, taps = np.arange(side, dtype=np.float32), _TAPS[:, None, None]
    columns = (steps + taps * np.cos(across)).reshape(-1, side)
    rows = (steps[:, None] + taps * np.sin(across)).reshape(-1, side)
    profiles = cv2.remap(face, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return holder_exponent(profiles.reshape(len(_TAPS), -1)).reshape(side, side)
