"""Whether a face moves as a head does, or as one flat picture.

Any two views of a flat picture differ by a homography. A view is therefore fitted to an earlier one
by the best homography (Gauss-Newton, inverse compositional), and what is left over is tested for a
smooth bending of the face, such as a turn of the head or a change of expression gives.
"""

import math
from functools import cached_property

import cv2
import numpy as np

from edge.arrays import Array, Picture
from edge.vision.face import Face
from edge.vision.warps import cut, window

MIN_BEND = 0.09  # pixels of a view: half as much again as the most that a moved photo has shown
NOISE_WEIGHT = 0.25  # the bend that noise mimics, as a share of the misfit that no bend explains
MAX_MISFIT = 0.3  # of a view's variance. More than this may be another face
MAX_GROWTH = 1.5  # a much smaller face lacks the detail to be compared with
MAX_STEPS, SETTLED = 8, 0.02  # the fit's iterations, and the step in pixels at which they end

_SIDE, _SPAN = 72, 1.3  # a view's pixels, and the face sizes that they cover
_RADIUS, _MIDDLE = _SIDE / _SPAN / 2, (_SIDE - 1) / 2
_TO_PIXELS = np.array([[_RADIUS, 0, _MIDDLE], [0, _RADIUS, _MIDDLE], [0, 0, 1]])
_FROM_PIXELS = np.linalg.inv(_TO_PIXELS)
_ROWS, _COLUMNS = (np.indices((_SIDE, _SIDE), np.float32) - _MIDDLE) / _RADIUS
_OVAL = np.hypot(_COLUMNS, _ROWS / 1.15) < 1  # the face, without what is behind it
_X, _Y = _COLUMNS[_OVAL], _ROWS[_OVAL]
_KNOTS = np.linspace(-0.75, 0.75, 5).tolist()
_BUMPS = np.array(  # (bumps, pixels): a smooth flow is a sum of these, on each axis
    [
        np.exp(-((_X - x) ** 2 + (_Y / 1.15 - y) ** 2) / 0.096)
        for x in _KNOTS
        for y in _KNOTS
        if math.hypot(x, y) < 1
    ]
)
_LOG = np.log(np.arange(256, dtype=np.float32) + 150)  # the offset keeps dark noise small


class Motion:
    """The views of one track."""

    def __init__(self) -> None:
        self.bent = False  # whether any view has been
        self._reference: _Reference | None = None

    def remember(self, picture: Picture, face: Face) -> None:
        """Keeps a view from the walk up, to compare the later ones with."""
        outgrown = not self._reference or face.size > MAX_GROWTH * self._reference.size
        if outgrown and _in_frame(picture, face):
            self._reference = _Reference(_view(picture, face), face.size)

    def bends(self, picture: Picture, face: Face) -> bool:
        """Whether this view and an earlier one are of the same face, but of no one flat picture."""
        earlier = self._reference
        self.remember(picture, face)
        if not earlier or earlier is not self._reference or not _in_frame(picture, face):
            return False
        view = _view(picture, face)
        if (bend := earlier.bend(view)) is None:
            self._reference = _Reference(view, face.size)
            return False
        self.bent |= bend > MIN_BEND
        return bend > MIN_BEND


class _Basis:
    """Least squares on the rows of `images`."""

    def __init__(self, images: Array) -> None:
        self.images, gram = images, (images @ images.T).astype(float)
        ridge = 1e-6 * (gram.trace() + 1) / len(gram) * np.eye(len(gram))
        self._inverse = np.linalg.inv(gram + ridge).astype(np.float32)

    def weights(self, images: Array) -> Array:
        return images @ self.images.T @ self._inverse

    def fitted(self, images: Array) -> Array:
        return self.weights(images) @ self.images


class _Reference:
    """Its bases are made when first needed, since most views from a walk up never are."""

    def __init__(self, view: Array, size: float) -> None:
        self._view, self._pixels, self.size = view, view[_OVAL], size

    def bend(self, view: Array) -> float | None:
        """The flow that no homography gives, in pixels. None if `view` cannot be fitted at all."""
        misfit = self._misfit(view)
        if misfit is None or not np.mean(misfit**2) < MAX_MISFIT:
            return None
        explained = self._bending.fitted(misfit)
        signal, noise = np.linalg.norm(explained), np.linalg.norm(misfit - explained)
        slope = np.linalg.norm(self._gradients) / math.sqrt(2)
        return float((signal - NOISE_WEIGHT * noise) / (slope + 1e-6))

    def _misfit(self, view: Array) -> Array | None:
        """What the best homography leaves of the difference, if the search for it settles."""
        homography, flags = np.eye(3), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        for _ in range(MAX_STEPS):
            matrix = _TO_PIXELS @ homography @ _FROM_PIXELS
            warped = cv2.warpPerspective(
                view, matrix, view.shape, None, flags, cv2.BORDER_REPLICATE
            )
            difference = warped[_OVAL] - self._pixels
            weights = self._flat.weights(difference)
            step = weights[:8] / max(1 + weights[8], 0.3)  # the ninth is the change of contrast
            if abs(step).max() < SETTLED:
                break
            homography = homography @ np.linalg.pinv(
                np.eye(3) + np.append(step / _RADIUS, 0).reshape(3, 3)
            )
        return difference - weights @ self._flat.images if abs(step).max() < 10 * SETTLED else None

    @cached_property
    def _gradients(self) -> Array:
        return np.array([self._derivative(1, 0), self._derivative(0, 1)]) / 8

    @cached_property
    def _flat(self) -> _Basis:
        """How a flat picture can change: by a homography, in its lighting, and in its focus."""
        (dx, dy), pixels = self._gradients, self._pixels
        outward = dx * _X + dy * _Y
        homography = dx * _X, dx * _Y, dx, dy * _X, dy * _Y, dy, -outward * _X, -outward * _Y
        focus = (self._derivative(order, 2 - order) for order in range(3))
        return _Basis(np.array([*homography, pixels, pixels * _X, pixels * _Y, *focus]))

    @cached_property
    def _bending(self) -> _Basis:
        """How smooth flows change the view, less all that a flat picture can do."""
        images = np.vstack([_BUMPS * gradient for gradient in self._gradients])
        return _Basis(images - self._flat.fitted(images))

    def _derivative(self, across: int, down: int) -> Array:
        return cv2.Sobel(self._view, -1, across, down)[_OVAL]


def _view(picture: Picture, face: Face) -> Array:
    """The face's fine detail, upright, with a variance of 1."""
    matrix = window(face.landmarks.mean(axis=0), _SPAN * face.size, _SIDE, face.roll)
    levels = cv2.LUT(cv2.cvtColor(cut(picture, matrix, _SIDE), cv2.COLOR_BGR2GRAY), _LOG)
    detail = cv2.GaussianBlur(levels, (0, 0), 0.6) - cv2.GaussianBlur(levels, (0, 0), 2.5)
    return detail / (float(detail[_OVAL].std()) + 1e-6)


def _in_frame(picture: Picture, face: Face) -> bool:
    """The frame's edge stays where it is, so a picture that crosses it seems to bend."""
    centre, reach = face.landmarks.mean(axis=0), 0.4 * face.size
    return bool(centre.min() >= reach and (centre + reach <= picture.shape[1::-1]).all())
