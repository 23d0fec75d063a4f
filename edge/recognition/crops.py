"""Enrolment faces: unaligned colour crops of a fixed size and margin, as JPEG without metadata."""

import io

import cv2
import numpy as np
from PIL import Image

from edge.arrays import Picture
from edge.errors import InputError
from edge.vision.face import Face
from edge.vision.warps import cut, window

SIDE = 288
SPAN = 1.8  # in face sizes
CENTRE = np.full(2, (SIDE - 1) / 2)
FACE_SIZE = SIDE / SPAN
MIRROR = window(CENTRE, SIDE, SIDE, mirror=True)


def make_crop(picture: Picture, face: Face) -> bytes:
    square = cut(picture, window(face.centre, face.size * SPAN, SIDE), SIDE)
    return bytes(cv2.imencode(".jpg", square, [cv2.IMWRITE_JPEG_QUALITY, 95])[1])


def read_crop(crop: bytes) -> Picture:
    try:
        with Image.open(io.BytesIO(crop), formats=["JPEG"]) as image:
            if image.size == (SIDE, SIDE):
                return cv2.cvtColor(np.asarray(image.convert("RGB")), cv2.COLOR_RGB2BGR)
    except OSError:
        pass
    raise InputError("an enrolment face is damaged")
