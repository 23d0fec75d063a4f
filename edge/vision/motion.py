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

MIN_BEND = 0.1  # pixels of a view. Moved photos reach 0.02, or 0.08 in glare or tilted far
NOISE_WEIGHT = 0.25  # the bend that noise mimics, as a share of the misfit that no bend explains
MAX_MISFIT = 0.3  # of a view's variance. More than this may be another face, or a wrong fit
MAX_PERSPECTIVE = 0.09  # change of scale from the middle to the edge; more makes pictures look bent
MAX_GROWTH = 1.5  # a much smaller face lacks the detail to be compared with
MAX_STEPS, SETTLED = 10, 0.04  # the fit's iterations, and the step in pixels at which they end

# A view's pixels, and the face sizes that they cover. The margin leaves room for the fit.
_SIDE, _SPAN = 100, 1.8
_COARSE, _FINE = (2.0, 5.0), (0.6, 2.5)  # bands of detail, as the sigmas of two blurs
_TALL = 1.15  # a face's height over its width
_RADIUS, _MIDDLE = _SIDE / _SPAN / 2, (_SIDE - 1) / 2
_TO_PIXELS = np.array([[_RADIUS, 0, _MIDDLE], [0, _RADIUS, _MIDDLE], [0, 0, 1]])
_FROM_PIXELS = np.linalg.inv(_TO_PIXELS)
_ROWS, _COLUMNS = (np.indices((_SIDE, _SIDE), np.float32) - _MIDDLE) / _RADIUS
_OVAL = np.hypot(_COLUMNS, _ROWS / _TALL) < 1  # the face, without what is behind it
_X, _Y = _COLUMNS[_OVAL], _ROWS[_OVAL]
_KNOTS = np.linspace(-0.75, 0.75, 5).tolist()
_BUMPS = np.array(  # (bumps, pixels): a smooth flow is a sum of these, on each axis
    [
        np.exp(-((_X - x) ** 2 + (_Y / _TALL - y) ** 2) / 0.096)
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
        self._references: list[_Reference] = []  # the first view, and the last that fitted no other

    def remember(self, picture: Picture, face: Face) -> None:
        """Keeps a view from the walk up, to compare the later ones with."""
        if not self._comparable(face) and _in_frame(picture, face):
            self._references = [_Reference(_view(picture, face), face.size)]

    def bends(self, picture: Picture, face: Face) -> bool:
        """Whether this view and an earlier one are of the same face, but of no one flat picture."""
        if not _in_frame(picture, face):
            return False
        view, references = _view(picture, face), self._comparable(face)
        for reference in references:
            if (bend := reference.bend(view)) is not None:
                self.bent |= bend > MIN_BEND
                return bend > MIN_BEND
        self._references = [*references[:1], _Reference(view, face.size)]
        return False

    def _comparable(self, face: Face) -> list["_Reference"]:
        return [each for each in self._references if face.size <= MAX_GROWTH * each.size]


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


class _Band:
    """One band of a reference view's detail, to which other views are fitted."""

    def __init__(self, view: Array, sigmas: tuple[float, float]) -> None:
        self._sigmas, detail = sigmas, _detail(view, sigmas)
        self._pixels = pixels = detail[_OVAL]
        orders = (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)
        dx, dy, *focus = (cv2.Sobel(detail, -1, *order)[_OVAL] / 8 for order in orders)
        outward = dx * _X + dy * _Y
        homography = dx * _X, dx * _Y, dx, dy * _X, dy * _Y, dy, -outward * _X, -outward * _Y
        tones = _detail((view - view[_OVAL].mean()) ** 2, sigmas)[_OVAL]  # as highlights burn out
        lighting = pixels, pixels * _X, pixels * _Y, tones
        self.gradients = np.array([dx, dy])
        # How a flat picture can change: by a homography, in its lighting, and in its focus.
        self.flat = _Basis(np.array([*homography, *lighting, *focus]))

    def fit(self, view: Array) -> tuple[Array, Array | None]:
        """The best homography, and the misfit that it leaves if the search for it settles."""
        detail, homography = _detail(view, self._sigmas), np.eye(3)
        for _ in range(MAX_STEPS):
            difference = _warped(detail, homography)[_OVAL] - self._pixels
            weights = self.flat.weights(difference)
            step = weights[:8] / max(1 + weights[8], 0.3)  # the ninth is the change of contrast
            if abs(step).max() < SETTLED:
                break
            # To first order, the inverse of the step.
            homography = homography @ (np.eye(3) - np.append(step / _RADIUS, 0).reshape(3, 3))
        settled = abs(step).max() < 5 * SETTLED
        return homography, difference - weights @ self.flat.images if settled else None


class _Reference:
    """Its bases are made when first needed, since most views from a walk up never are."""

    def __init__(self, view: Array, size: float) -> None:
        self._view, self.size = view, size

    def bend(self, view: Array) -> float | None:
        """The flow that no homography gives, in pixels. None if `view` cannot be fitted at all."""
        coarse, fine, bending = self._bases
        # From poor landmarks, the fine detail alone may settle on a wrong fit, which looks bent.
        start, _ = coarse.fit(view)
        _, misfit = fine.fit(_warped(view, start))
        tilted = np.linalg.norm(start[2, :2]) > MAX_PERSPECTIVE
        if tilted or misfit is None or not np.mean(misfit**2) < MAX_MISFIT:
            return None
        explained = bending.fitted(misfit)
        signal, noise = np.linalg.norm(explained), np.linalg.norm(misfit - explained)
        slope = np.linalg.norm(fine.gradients) / math.sqrt(2)
        return float((signal - NOISE_WEIGHT * noise) / (slope + 1e-6))

    @cached_property
    def _bases(self) -> tuple[_Band, _Band, _Basis]:
        """The last is how smooth flows change the view, less all that a flat picture can do."""
        coarse, fine = _Band(self._view, _COARSE), _Band(self._view, _FINE)
        flows = np.vstack([_BUMPS * gradient for gradient in fine.gradients])
        return coarse, fine, _Basis(flows - fine.flat.fitted(flows))


def _view(picture: Picture, face: Face) -> Array:
    matrix = window(face.landmarks.mean(axis=0), _SPAN * face.size, _SIDE, face.roll)
    return cv2.LUT(cv2.cvtColor(cut(picture, matrix, _SIDE), cv2.COLOR_BGR2GRAY), _LOG)


def _warped(view: Array, homography: Array) -> Array:
    matrix, flags = _TO_PIXELS @ homography @ _FROM_PIXELS, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(view, matrix, view.shape, None, flags, cv2.BORDER_REFLECT)


def _detail(view: Array, sigmas: tuple[float, float]) -> Array:
    """A difference of Gaussians, with a variance of 1."""
    detail = cv2.GaussianBlur(view, (0, 0), sigmas[0]) - cv2.GaussianBlur(view, (0, 0), sigmas[1])
    return detail / (float(detail[_OVAL].std()) + 1e-6)


def _in_frame(picture: Picture, face: Face) -> bool:
    """The frame's edge stays where it is, so a picture that crosses it seems to bend."""
    centre, reach = face.landmarks.mean(axis=0), face.size / 2 * np.array([1, _TALL])
    return bool((centre >= reach).all() and (centre + reach <= picture.shape[1::-1]).all())
