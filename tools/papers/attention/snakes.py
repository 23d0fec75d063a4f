"""The face features are snakes that close round the eyes, the brows, the nose and the mouth."""

import cv2
import numpy as np
from skimage.segmentation import active_contour

from edge.arrays import Array, Picture
from edge.vision.skin import hrsl
from tools.papers.attention.features import Features
from tools.papers.attention.places import as_places, as_points

POINTS = 24
STEPS = 40
# Each snake starts as an ellipse (centre, half-width, half-height), in distances between the eyes.
_STARTS = [
    *((x, 0.3, 0.13) for x in (-0.5, 0.5)),
    *((x - 0.3j, 0.38, 0.12) for x in (-0.55, 0.55)),
    (0.62j, 0.36, 0.18),
]
_MOUTH = 0.52, 0.24
_TURN = np.linspace(0, 2 * np.pi, POINTS, endpoint=False)
_MARGIN = 8  # pixels


def snakes(picture: Picture, features: Features) -> Array:
    """Gives the places of the six snakes, as (6, POINTS)."""
    lightness = cv2.GaussianBlur(hrsl(picture)[2].astype(np.float32), (0, 0), 1)
    edges = np.hypot(*np.gradient(np.log(lightness + 10)))
    edges = cv2.GaussianBlur(edges, (0, 0), 1)
    left, right = features.eyes
    middle, across = (left + right) / 2, right - left
    mouth = (features.mouth - middle) / across
    rings = [
        middle + across * (centre + width * np.cos(_TURN) + 1j * height * np.sin(_TURN))
        for centre, width, height in [*_STARTS, (mouth, *_MOUTH)]
    ]
    return as_places(np.stack([_settle(edges, as_points(ring)) for ring in rings]))


def _settle(edges: Array, start: Array) -> Array:
    """Works on a patch, since scikit-image fits a spline to all that it is given."""
    corner = start.min(axis=0).round() - _MARGIN
    size = np.ptp(start, axis=0).astype(int) + 2 * _MARGIN
    patch = cv2.getRectSubPix(edges, size, corner + (size - 1) / 2)
    snake = active_contour(
        patch / (patch.max() + 1e-6),
        (start - corner)[:, ::-1],
        alpha=0.01,
        beta=0.1,
        gamma=0.3,
        w_line=1,
        w_edge=0,
        max_num_iter=STEPS,
    )
    return snake[:, ::-1] + corner
