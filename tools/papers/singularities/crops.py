"""Cuts the face out of a photo, as a square."""

import cv2

from edge.arrays import Grey, Picture
from edge.cmqe.settings import PAPER, Settings
from edge.vision.align import align
from edge.vision.photos import read_photo
from tools.papers.people import Photo


def colour_box(photo: Photo) -> Picture:
    """The paper resizes the detector's box, and neither levels nor turns it."""
    picture = read_photo(photo.path)
    x, y, width, height = photo.face.box_within(picture).round().astype(int)
    return cv2.resize(picture[y : y + height, x : x + width], (PAPER.side, PAPER.side))


def box(photo: Photo) -> Grey:
    return grey(colour_box(photo))


def aligned(photo: Photo, settings: Settings = PAPER) -> Grey:
    """Cuts the face by its landmarks, as the door does."""
    return align(grey(read_photo(photo.path)), photo.face, settings.side, settings.span)


def grey(picture: Picture) -> Grey:
    return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
