"""Focuses of attention (FOAs): the gaze goes to the most salient place, and does not return."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Array

MAX_FOCUSES = 600
RETURN_RADIUS = 2  # pixels


class Focuses(NamedTuple):
    """The most salient focus comes first."""

    places: Array  # (n,): x + iy, as every place in a head is
    strengths: Array  # (n,)


def attend(saliency: Array, most: int = MAX_FOCUSES, radius: int = RETURN_RADIUS) -> Focuses:
    left = saliency.copy()
    places, strengths = [], []
    for _ in range(most):
        _, strength, _, place = cv2.minMaxLoc(left)
        if strength <= 0:
            break
        places.append(complex(*place))
        strengths.append(strength)
        cv2.circle(left, place, radius, 0, cv2.FILLED)
    return Focuses(np.array(places, complex), np.array(strengths))
