"""Finds the skin in a photo, and the head in that skin."""

from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage

from edge.arrays import Array, Picture
from edge.parameters import SHIPPED
from edge.vision.face import Face
from edge.vision.skin import hrsl, hue_clusters, load_prior, skin_map
from edge.vision.warps import cut, window

SKIN_COLOUR = np.array([155, 145, 195])  # the paper's RGB (195, 145, 155), as BGR
SIDE = 192  # of the square that a head is studied in
RADIUS = 50  # of the head, in that square
CENTRE = (SIDE - 1) / 2 * (1 + 1j)
# Where a face lies in that square, as x, y, width and height: within the disc, and down to a chin.
FACE_BOX = np.array([SIDE / 2 - 0.9 * RADIUS, SIDE / 2 - RADIUS, 1.8 * RADIUS, 2.3 * RADIUS])
_PRIOR = load_prior(SHIPPED)


class Head(NamedTuple):
    """This is a head, cut out at a fixed size."""

    picture: Picture  # (SIDE, SIDE, 3)
    mask: Array  # (SIDE, SIDE), bool
    from_photo: Array  # (2, 3)


def printed_skin(picture: Picture) -> Array:
    """Gives that of the three clusters of Hr whose mean colour is nearest the paper's."""
    clusters = hue_clusters(hrsl(picture)[0])
    masks = [clusters == cluster for cluster in np.unique(clusters)]
    return min(masks, key=lambda mask: np.linalg.norm(picture[mask].mean(axis=0) - SKIN_COLOUR))


def product_skin(picture: Picture) -> Array:
    return skin_map(picture, _PRIOR) > 0.5


def located_oval(picture: Picture, face: Face) -> Array:
    """Gives an oval a little larger than the locator's box, to use in place of the skin."""
    oval = tuple(face.centre), tuple(1.2 * face.extent), 0
    return cv2.ellipse(np.zeros(picture.shape[:2], np.uint8), oval, 1, cv2.FILLED) > 0


def head_in(picture: Picture, skin: Array) -> Head:
    """The head lies round the largest disc that fits in the smoothed skin; a neck is thinner."""
    smooth = cv2.GaussianBlur(skin.astype(np.float32), (0, 0), len(skin) / 100) > 0.4
    mask = ndimage.binary_fill_holes(smooth).astype(np.uint8)
    depth = cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, 5)[1:-1, 1:-1]
    centre = np.array(cv2.minMaxLoc(depth)[3], float)
    matrix = window(centre, max(depth.max(), 1) * SIDE / RADIUS, SIDE)
    inside = cv2.warpAffine(mask, matrix, (SIDE, SIDE)) > 0
    return Head(cut(picture, matrix, SIDE), inside, matrix)
