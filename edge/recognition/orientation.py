"""Which way up a picture is, as the faces in it show."""

import numpy as np

from edge.arrays import Picture
from edge.recognition.recogniser import FaceDetector
from edge.vision.legibility import DOUBT, illegibility

MAX_ROLL = 0.6  # radians, of a face that counts as upright


def turn_needed(picture: Picture, detector: FaceDetector) -> int | None:
    """Gives the clockwise degrees that make a legible face upright, or None if there is none.

    A turn is asked for only if it leaves no doubt.
    """
    scores = {}
    for degrees in 0, 180, 90, 270:
        turned = np.ascontiguousarray(np.rot90(picture, -degrees // 90))
        for face in detector.faces(turned)[:1]:
            if abs(face.roll) < MAX_ROLL:
                scores[degrees] = illegibility(turned, face)
        if scores.get(degrees, 0) < -DOUBT:
            return degrees
    return 0 if scores.get(0, 1) <= 0 else None


def turn_in_words(degrees: int) -> str:
    return "upside down" if degrees == 180 else "on its side"
