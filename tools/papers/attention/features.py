"""Finds the eyes, the mouth and the face's ellipse from where the FOAs gather."""

from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage

from edge.arrays import Array
from tools.papers.attention.detection import CENTRE, RADIUS, SIDE
from tools.papers.attention.focuses import Focuses, attend
from tools.papers.attention.places import as_points, pixels_at

REGION = 4  # pixels: FOAs about this near each other are one region
EYES_APART = 0.55 * RADIUS, 1.15 * RADIUS
EYE_DEPTH = 0.25 * RADIUS  # the least that an eye lies inside the skin
MAX_TILT = 0.3  # radians
# A face's plan, in distances between the eyes, from midway between them.
EYES = np.array([-0.5, 0.5])
LIPS = 1.07j + np.linspace(-0.3, 0.3, 5)
LIP_SHIFTS = np.linspace(-0.14j, 0.14j, 15)
BARE = np.array([-0.55 + 0.45j, 0.55 + 0.45j, -0.5 + 0.3j, 0.5 + 0.3j, 0, -0.65j])
MIDDLE, HALF_WIDTH, HALF_HEIGHT = 0.3j, 1.1, 1.55
RIM = 0.85, 1.6  # the FOAs of the outline lie between these multiples of that ellipse


class Features(NamedTuple):
    eyes: Array  # (2,), the image's left first
    mouth: complex
    centre: complex  # of the ellipse
    axes: Array  # (2,): its horizontal and vertical axes

    @property
    def landmarks(self) -> Array:
        return np.append(self.eyes, self.mouth)


def find_features(focuses: Focuses, mask: Array) -> Features | None:
    regions = _regions(focuses)
    eyes = _eyes(focuses, regions, mask)
    if eyes is None:
        return None
    middle, across = eyes.mean(), eyes[1] - eyes[0]
    lines = middle + (LIPS + LIP_SHIFTS[:, None]) * across
    mouth = lines[_read(regions, lines).mean(axis=1).argmax()].mean()

    offsets = (focuses.places - middle) / across - MIDDLE
    reach = np.hypot(offsets.real / HALF_WIDTH, offsets.imag / HALF_HEIGHT)
    rim = focuses.places[(reach > RIM[0]) & (reach < RIM[1])]
    if len(rim) < 6:
        return None
    centre, axes, degrees = cv2.fitEllipseDirect(as_points(rim).astype(np.float32))
    if not min(axes) > 0:  # the rim is a line
        return None
    upright = axes if abs(degrees - 90) > 45 else axes[::-1]
    return Features(eyes, mouth, complex(*centre), np.array(upright))


def most_salient_regions(focuses: Focuses) -> Array:
    """Follows the paper's rule for the eyes to the letter: the best two, wherever they lie."""
    return np.sort(attend(_regions(focuses), 2, 4 * REGION).places)


def _regions(focuses: Focuses) -> Array:
    """Gives the saliency of the FOAs round each pixel, as (SIDE, SIDE)."""
    field = np.zeros((SIDE, SIDE), np.float32)
    field[pixels_at(focuses.places)] = focuses.strengths
    return np.sqrt(cv2.GaussianBlur(field, (0, 0), REGION))


def _eyes(focuses: Focuses, regions: Array, mask: Array) -> Array | None:
    """Finds the two most salient regions that are level, with bare skin and a mouth near."""
    depths = ndimage.distance_transform_edt(mask)[pixels_at(focuses.places)]
    inner = focuses.places[depths > EYE_DEPTH]
    middle, across = (inner + inner[:, None]) / 2, inner - inner[:, None]
    possible = (abs(across) > EYES_APART[0]) & (abs(across) < EYES_APART[1])
    possible &= abs(np.angle(across)) < MAX_TILT
    possible &= (abs(as_points(middle - CENTRE)) < (0.4 * RADIUS, 0.7 * RADIUS)).all(axis=-1)
    if not possible.any():
        return None
    middle, across = middle[possible], across[possible]
    eyes, lips, bare = (_read(regions, middle + x[:, None] * across) for x in (EYES, LIPS, BARE))
    best = (2 * eyes.min(axis=0) + lips.mean(axis=0) - 2 * bare.mean(axis=0)).argmax()
    return np.array([_region_centre(focuses, eye) for eye in middle[best] + EYES * across[best]])


def _region_centre(focuses: Focuses, place: complex) -> complex:
    """Finds the centre by mean shift, starting from `place`."""
    for _ in range(3):
        nearness = np.exp(-(abs(focuses.places - place) ** 2) / (2 * REGION**2))
        place = np.average(focuses.places, weights=focuses.strengths * nearness)
    return place


def _read(regions: Array, places: Array) -> Array:
    return ndimage.map_coordinates(regions, [places.imag, places.real], order=1)
