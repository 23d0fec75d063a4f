"""Enrolment faces: unaligned colour crops of a fixed size and margin, as JPEG without metadata."""

import io

import cv2
import numpy as np
from PIL import Image

from edge.arrays import Grey, Picture
from edge.errors import InputError
from edge.vision.face import Face
from edge.vision.warps import cut, window

SIDE = 288
SPAN = 1.8  # in face sizes
CENTRE = np.full(2, (SIDE - 1) / 2)
FACE_SIZE = SIDE / SPAN


def make_crop(picture: Picture, face: Face) -> bytes:
    square = cut(picture, window(face.centre, face.size * SPAN, SIDE), SIDE)
    return bytes(cv2.imencode(".jpg", square, [cv2.IMWRITE_JPEG_QUALITY, 95])[1])


def read_crop(crop: bytes) -> Grey:
    try:
        with Image.open(io.BytesIO(crop), formats=["JPEG"]) as image:
            if image.size == (SIDE, SIDE):
                return np.asarray(image.convert("L"))
    except OSError:
        pass
    raise InputError("an enrolment face is damaged")
