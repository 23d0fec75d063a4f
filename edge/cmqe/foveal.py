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
    """Turns (16, n) profiles into (n,) least-squares slopes of log |coefficient| on log scale."""
    odd, even = np.square(_WAVELETS.reshape(-1, len(_TAPS)) @ profiles).reshape(2, len(_SCALES), -1)
    return _SLOPE @ np.log(odd + even + 1e-8) / 2


def holder_exponents(face: Array, across: Array) -> Array:
    """Gives (side, side): each pixel's exponent, along its direction in `across` (radians)."""
    side, margin = len(face), len(_TAPS) // 2 + 1  # so that no tap takes OpenCV's slow way
    padded = cv2.copyMakeBorder(face, *[margin] * 4, cv2.BORDER_REPLICATE)
    rows, columns = np.indices(face.shape, np.float32) + margin
    down, right = np.sin(across, dtype=np.float32), np.cos(across, dtype=np.float32)
    profiles = np.empty((len(_TAPS), side, side), np.float32)
    for tap, samples in zip(_TAPS.tolist(), profiles, strict=True):  # each stays in the cache
        x, y = cv2.scaleAdd(right, tap, columns), cv2.scaleAdd(down, tap, rows)
        samples[:] = cv2.remap(padded, x, y, cv2.INTER_LINEAR)
    return holder_exponent(profiles.reshape(len(_TAPS), -1)).reshape(side, side)
