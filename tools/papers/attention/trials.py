"""Takes one photo through the recogniser, and judges each stage by the door's locator."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from edge.arrays import Array, Picture
from edge.vision.face import Face
from edge.vision.photos import read_photo
from tools.papers.attention.detection import (
    FACE_BOX,
    located_oval,
    printed_skin,
    product_skin,
)
from tools.papers.attention.features import most_salient_regions
from tools.papers.attention.matching import Signature
from tools.papers.attention.places import as_places
from tools.papers.attention.study import study
from tools.papers.people import Photo
from tools.protocols.locating import overlap

MAX_ERROR = 0.25  # of an eye or the mouth, in distances between the eyes
PRODUCT_SKIN, LOCATOR = "product skin", "locator"
DETECTORS: dict[str, Callable[[Picture, Face], Array]] = {
    PRODUCT_SKIN: lambda picture, _: product_skin(picture),
    "printed skin": lambda picture, _: printed_skin(picture),
    LOCATOR: located_oval,
}


class Trial(NamedTuple):
    detected: bool
    found: bool  # both eyes and the mouth
    eyes_most_salient: bool
    signature: Signature | None  # whether or not its features are the true ones


def try_photo(detector: str, photo: Photo) -> Trial:
    picture = read_photo(photo.path)
    head, _, focuses, signature = study(picture, DETECTORS[detector](picture, photo.face))
    face = photo.face.moved(head.from_photo)
    left, right, _, *corners = as_places(face.landmarks)
    true, tolerance = np.array([left, right, np.mean(corners)]), MAX_ERROR * abs(right - left)
    salient = most_salient_regions(focuses)
    return Trial(
        overlap(FACE_BOX, face.box) >= 0.5,
        signature is not None and abs(signature.features.landmarks - true).max() < tolerance,
        len(salient) == 2 and abs(salient - true[:2]).max() < tolerance,
        signature,
    )
