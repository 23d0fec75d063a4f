"""Measures how often the detector's first face is YuNet's."""

from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Array
from edge.recognition.recogniser import FaceDetector
from edge.terminal import progress
from edge.vision.photos import read_photo
from tools.protocols.rates import Rate
from tools.yunet import YuNet

_MARGIN = 32  # YuNet misses a face that fills its picture


def faces_found(photos: Mapping[Path, str], detector: FaceDetector, yunet: YuNet) -> Rate:
    """`photos` says whose each is. One in which YuNet sees no face is no trial."""
    found = Rate("face found")
    for photo, person in progress(photos.items(), "photos"):
        picture = read_photo(photo)
        padded = cv2.copyMakeBorder(picture, *[_MARGIN] * 4, cv2.BORDER_CONSTANT)
        for reference in yunet.faces(padded)[:1]:
            box = reference.box - (_MARGIN, _MARGIN, 0, 0)
            found.add(person, any(overlap(f.box, box) >= 0.5 for f in detector.faces(picture)[:1]))
    return found


def overlap(box: Array, other: Array) -> float:
    """Gives the intersection over union of two (x, y, width, height) boxes."""
    sides = np.minimum(box[:2] + box[2:], other[:2] + other[2:]) - np.maximum(box[:2], other[:2])
    shared = sides.clip(0).prod()
    return float(shared / (box[2:].prod() + other[2:].prod() - shared))
