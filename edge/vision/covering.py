"""Whether a mask or a scarf hides the nose and mouth."""

from functools import cache

import cv2
import numpy as np

from edge.arrays import Array, Picture
from edge.parameters import SHIPPED
from edge.vision.face import Face
from edge.vision.quality import inner_face
from edge.vision.skin import load_prior, skin_map

CELLS = 8
DOUBT = 5.0  # in log-odds. Nearly all masks that are missed lie within this of being called covered
_BRIDGE = np.s_[4:14, 18:30]  # of the inner face: between the eyes, above any mask
_LOG = np.log(np.arange(256, dtype=np.float32) + 8)
_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [0, -3, 3], [-3, 1.5, 1.5]])  # light, red, yellow


def is_covered(picture: Picture, face: Face) -> bool:
    return _log_odds(picture, face) > 0


def is_plainly_bare(picture: Picture, face: Face) -> bool:
    return _log_odds(picture, face) < -DOUBT


def _log_odds(picture: Picture, face: Face) -> float:
    """That the face is covered, less those at which it is called so."""
    skin_prior, weights = _shipped()
    features = covering_features(inner_face(picture, face), skin_prior)
    hidden = np.maximum(features @ weights["hidden"] + weights["hidden_bias"], 0)
    return float(hidden @ weights["output"] - weights["threshold"])


def covering_features(inner: Picture, skin_prior: Array) -> Array:
    """For each cell: its skin, its colour against the bridge of the nose, and its edges.

    Colour is compared with the person's own, so that no skin tone is a cloth's. A beard leaves the
    nose and cheeks bare, and the edges of the nostrils and lips show without any colour.
    """
    opponents = cv2.transform(cv2.LUT(inner, _LOG), _OPPONENTS)
    light = cv2.GaussianBlur(opponents[..., 0], (3, 3), 0)
    edges = np.dstack([abs(cv2.Sobel(light, -1, *order)) for order in ((1, 0), (0, 1), (0, 2))])
    colours = _cells(opponents) - opponents[_BRIDGE].mean(axis=(0, 1))
    strength = np.sqrt(_cells(edges) / (edges[: len(edges) // 3].mean() + 0.02))
    skin = _cells(skin_map(inner, skin_prior).astype(np.float32))
    return np.dstack([np.tanh(colours), np.tanh(abs(colours)), strength, skin]).ravel()


def _cells(planes: Array) -> Array:
    return cv2.resize(planes, (CELLS, CELLS), interpolation=cv2.INTER_AREA)


@cache
def _shipped() -> tuple[Array, dict[str, Array]]:
    with np.load(SHIPPED / "covering.npz") as arrays:
        return load_prior(SHIPPED), {name: arrays[name].astype(np.float32) for name in arrays}
