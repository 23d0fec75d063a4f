"""Whether a face moves as a head does, or as one flat picture.

Any two views of a flat picture differ by a homography. A view is therefore fitted to an earlier one
by the best homography (Gauss-Newton, inverse compositional), and what is left over is tested for a
smooth bending of the face, such as a turn of the head or a change of expression gives.
"""

import math
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Array, Picture
from edge.vision.face import Face
from edge.vision.tracking import STEP_SECONDS
from edge.vision.warps import cut, window

MIN_BEND = 0.08  # pixels of a view
FLAT_BEND = 0.027  # which a smoothly moved photo seldom reaches
MIN_STEPS = 2  # in a row, each with more of a bend than that
MAX_VIEWS = MIN_STEPS + 2  # on which a movement can rest
MAX_UNEVENNESS = 5  # the largest of those over the least; more is a jump beside noise
JUMP_BEND = 0.1  # in one step between two flat ones, as from one slide to the next
NOISE_WEIGHT = 0.25  # the bend that noise mimics, as a share of the misfit that no bend explains
MAX_MISFIT = 0.6  # of a view's variance, after the bend. More may be another face, or a wrong fit
MAX_BROADNESS = 2  # of a change: its broad part over its fine part. More is a change of light
MAX_ROUNDING = 0.7  # pixels of the picture: the most that rounding to whole pixels can bend it
MAX_WHOLENESS = 0.12  # see `_Reference.wholeness`. Heads seldom reach 0.1; steps give about 0.4
MAX_PERSPECTIVE = 0.2  # change of scale from the middle to the edge; more makes pictures look bent
MAX_GROWTH = 1.5  # a much smaller face lacks the detail to be compared with
MAX_STEPS, SETTLED = 16, 0.04  # the fit's iterations, and the step in pixels at which they end

# A view's pixels, and the face sizes that they cover. The margin leaves room for the fit.
_SIDE, _SPAN = 100, 1.8
# Bands of detail, as the sigmas of two blurs. Both are narrow, to shut out glare.
_COARSE, _FINE = (2.0, 3.0), (1.0, 1.4)
_TALL = 1.15  # a face's height over its width
_RADIUS, _MIDDLE = _SIDE / _SPAN / 2, (_SIDE - 1) / 2
_TO_PIXELS = np.array([[_RADIUS, 0, _MIDDLE], [0, _RADIUS, _MIDDLE], [0, 0, 1]])
_FROM_PIXELS = np.linalg.inv(_TO_PIXELS)
_ROWS, _COLUMNS = (np.indices((_SIDE, _SIDE), np.float32) - _MIDDLE) / _RADIUS
_OVAL = np.hypot(_COLUMNS, _ROWS / _TALL) < 1  # the face, without what is behind it
_X, _Y = _COLUMNS[_OVAL], _ROWS[_OVAL]
_GRID = np.argwhere(_OVAL[::3, ::3])[None, :, ::-1].astype(np.float32) * 3  # x, y in pixels
_KNOTS = np.linspace(-0.75, 0.75, 5).tolist()
_BUMPS = np.array(  # (bumps, pixels): a smooth flow is a sum of these, on each axis
    [
        np.exp(-((_X - x) ** 2 + (_Y / _TALL - y) ** 2) / 0.096)
        for x in _KNOTS
        for y in _KNOTS
        if math.hypot(x, y) < 1
    ]
)
_PATCH = 192  # pixels of the picture
_FLOW_FLAGS = cv2.OPTFLOW_USE_INITIAL_FLOW | cv2.OPTFLOW_LK_GET_MIN_EIGENVALS
_LOG = np.log(np.arange(256, dtype=np.float32) + 40)  # the offset keeps dark noise small


class _View(NamedTuple):
    pixels: Array  # the logarithms of their grey levels
    patch: Picture  # the face's middle, in the picture's own pixels
    to_patch: Array  # from the view to that, as a homography
    size: float  # of the face in the picture


class Motion:
    """Follows one tracked face through views that are a step apart.

    A head moves by degrees, and a slide show jumps from one flat picture to the next. So a face
    has moved only when it bends in successive steps.
    """

    def __init__(self) -> None:
        self.has_bent = False  # in any way, which a poster never does
        self.has_moved = False  # by degrees
        self._views: list[_Reference] = []  # the last two
        self._bends: list[float] = []  # of the latest steps, since the last flat one
        self._steps_needed = MIN_STEPS
        self._time = -math.inf  # of the last view
        self._was_flat = False  # before those steps
        self._wholeness = self._total_bend = 0.0  # its sum, weighted by the bends

    def restart(self, now: float) -> None:
        """Forgets the movement and the views from before this moment."""
        self.has_moved, self._bends = False, []
        if now == self._time:
            self._views = self._views[-1:]
        else:
            self._views, self._time = [], -math.inf

    def hold(self, now: float) -> None:
        """Takes a frame that repeats an earlier one, which is a flat step if it lasts so long."""
        if now - self._time >= STEP_SECONDS:
            self._end_run()

    def follow(self, picture: Picture, face: Face, now: float) -> bool:
        """Takes this view if it needs one, and says whether it did."""
        if self.has_moved or now - self._time < STEP_SECONDS or not _in_frame(picture, face):
            return False
        view, earlier = _view(picture, face), self._views
        self._views, self._time = [*earlier[-1:], _Reference(view)], now
        if not earlier or (step := self._bend(earlier[-1], view)) is None:
            self._bends = []
        elif step <= FLAT_BEND:
            self._end_run()
        else:
            self._bends = [*self._bends[-MIN_STEPS:], step]
            self.has_bent |= self._is_real(step, view)
        steps = self._bends[-self._steps_needed :]
        if len(steps) == self._steps_needed and max(steps) < MAX_UNEVENNESS * min(steps):
            # Two photos that take turns bend at each step, and come back to where they were.
            both = self._bend(earlier[0], view)
            if both is None or both > FLAT_BEND:
                both = min(both or 0, sum(self._bends))  # more would be a wrong fit
                self.has_moved = self._is_real(max(both, *self._bends), view)
        return True

    def _end_run(self) -> None:
        """Takes a flat step. Once a face has jumped, one step of noise must not make a run."""
        if self._was_flat and len(self._bends) == 1 and self._bends[0] > JUMP_BEND:
            self._steps_needed = MIN_STEPS + 1
        self._bends, self._was_flat = [], True

    def _bend(self, reference: "_Reference", view: _View) -> float | None:
        """Measures the bend between two views, or gives None if they cannot be compared."""
        if view.size > MAX_GROWTH * reference.view.size:
            return None
        bend, homography = reference.bend(view)
        if bend and bend > FLAT_BEND:
            self._wholeness += bend * reference.wholeness(view, homography)
            self._total_bend += bend
        return bend

    def _is_real(self, bend: float, view: _View) -> bool:
        """A picture that is zoomed without smoothing moves by whole pixels, which mimics a bend."""
        is_smooth = self._wholeness < MAX_WHOLENESS * self._total_bend
        return bend > MIN_BEND and (is_smooth or bend > MAX_ROUNDING * 2 * _RADIUS / view.size)


class _Basis:
    """Fits the rows of `images` by least squares."""

    def __init__(self, images: Array) -> None:
        self.images, gram = images, (images @ images.T).astype(float)
        ridge = 1e-6 * (gram.trace() + 1) / len(gram) * np.eye(len(gram))
        self._inverse = np.linalg.inv(gram + ridge).astype(np.float32)

    def weights(self, images: Array) -> Array:
        return images @ self.images.T @ self._inverse

    def fitted(self, images: Array) -> Array:
        return self.weights(images) @ self.images


class _Band:
    """This is one band of a reference view's detail, to which other views are fitted."""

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
        """Gives the best homography, and the misfit that it leaves if the search settles."""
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
    """A reference's bases are made when first needed, since a visit's last view needs none."""

    def __init__(self, view: _View) -> None:
        self.view = view

    def bend(self, view: _View) -> tuple[float | None, Array]:
        """Gives the flow that the best homography leaves, in pixels, and that homography.

        A poor fit has no flow, since it may be of another face.
        """
        coarse, fine, bending = self._bases
        # From poor landmarks, the fine detail alone may settle on a wrong fit, which looks bent.
        start, _ = coarse.fit(view.pixels)
        rest, misfit = fine.fit(_warped(view.pixels, start))
        if misfit is None or np.linalg.norm(start[2, :2]) > MAX_PERSPECTIVE:
            return None, start
        if not np.mean((misfit - bending.fitted(misfit)) ** 2) < MAX_MISFIT:
            return None, start
        weights = _unlike_light(_warped(view.pixels, start @ rest) - self.view.pixels)
        # A shadow has pulled the fit askew, so what a flat picture explains is taken out again.
        misfit = misfit * weights - _Basis(fine.flat.images * weights).fitted(misfit * weights)
        explained = bending.fitted(misfit)
        signal, noise = np.linalg.norm(explained), np.linalg.norm(misfit - explained)
        slope = math.sqrt((fine.gradients**2 * weights).sum() / 2)
        return float((signal - NOISE_WEIGHT * noise) / (slope + 1e-6)), start @ rest

    def wholeness(self, view: _View, homography: Array) -> float:
        """Gives 1 if the face's points have all moved by whole pixels, and 0 for chance."""
        onwards = view.to_patch @ _TO_PIXELS @ homography @ _FROM_PIXELS
        start = cv2.perspectiveTransform(_GRID, self.view.to_patch).round()
        guess = cv2.perspectiveTransform(start, onwards @ np.linalg.inv(self.view.to_patch))
        before, after = _texture(self.view.patch), _texture(view.patch)
        end, found, texture = cv2.calcOpticalFlowPyrLK(
            before, after, start, guess, winSize=(5, 5), maxLevel=0, flags=_FLOW_FLAGS
        )
        weights = np.sqrt(abs(texture.ravel())) * found.ravel() + 1e-9
        return float(np.average(np.cos(2 * np.pi * (end - start))[0], 0, weights).mean())

    @cached_property
    def _bases(self) -> tuple[_Band, _Band, _Basis]:
        """The last basis is how smooth flows change the view, less all that a flat picture does."""
        coarse, fine = _Band(self.view.pixels, _COARSE), _Band(self.view.pixels, _FINE)
        flows = np.vstack([_BUMPS * gradient for gradient in fine.gradients])
        return coarse, fine, _Basis(flows - fine.flat.fitted(flows))


def _view(picture: Picture, face: Face) -> _View:
    matrix = window(face.landmarks.mean(axis=0), _SPAN * face.size, _SIDE, face.roll)
    grey = cv2.cvtColor(cut(picture, matrix, _SIDE), cv2.COLOR_BGR2GRAY)
    x, y = (face.landmarks.mean(axis=0) - _PATCH / 2).round().tolist()
    shift = np.array([[1, 0, -x], [0, 1, -y], [0, 0, 1]])
    patch = cv2.warpAffine(picture, shift[:2], (_PATCH, _PATCH), flags=cv2.INTER_NEAREST)
    to_patch = shift @ np.linalg.inv(np.vstack([matrix, (0, 0, 1)]))
    return _View(cv2.LUT(grey, _LOG), patch, to_patch, face.size)


def _texture(patch: Picture) -> Array:
    """Gives the patch's finest detail as bytes, whatever the exposure."""
    levels = cv2.LUT(cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY), _LOG)
    detail = cv2.GaussianBlur(levels, (0, 0), 0.6) - cv2.GaussianBlur(levels, (0, 0), 2)
    return (128 + 500 * detail).clip(0, 255).astype(np.uint8)


def _warped(view: Array, homography: Array) -> Array:
    matrix, flags = _TO_PIXELS @ homography @ _FROM_PIXELS, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(view, matrix, view.shape, None, flags, cv2.BORDER_REFLECT)


def _detail(view: Array, sigmas: tuple[float, float]) -> Array:
    """Takes a difference of Gaussians, with a variance of 1."""
    detail = cv2.GaussianBlur(view, (0, 0), sigmas[0]) - cv2.GaussianBlur(view, (0, 0), sigmas[1])
    if sigmas == _FINE:  # the edge of a reflection would still come through
        detail -= cv2.GaussianBlur(detail, (0, 0), sigmas[1])
    return detail / (float(detail[_OVAL].std()) + 1e-6)


def _unlike_light(change: Array) -> Array:
    """Weighs each pixel of the face, from 0 where the change between two views is broad, to 1.

    A shadow's edge that crosses a moved picture would otherwise seem to bend it.
    """
    near, middle, far = (cv2.GaussianBlur(change, (0, 0), sigma) for sigma in (1.2, 2.5, 7.5))
    fine, broad = (cv2.GaussianBlur(x**2, (0, 0), 3)[_OVAL] for x in (change - near, middle - far))
    return 1 / (1 + (broad / (MAX_BROADNESS**2 * fine + 1e-6)) ** 2)


def _in_frame(picture: Picture, face: Face) -> bool:
    """The frame's edge stays where it is, so a picture that crosses it seems to bend."""
    centre, reach = face.landmarks.mean(axis=0), face.size / 2 * np.array([1, _TALL])
    return bool((centre >= reach).all() and (centre + reach <= picture.shape[1::-1]).all())
