"""The finder: a tiny network that scans a pyramid for places that may hold a face."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Array, Grey
from edge.inference import Network
from edge.vision.contrast import local_contrast
from edge.vision.warps import shrink

STRIDE = 4  # pixels between the network's outputs
TYPICAL_SIZE = 20.0  # it sees faces from about 0.6 to 1.8 times this
# Each level's shrinkage and margin. A face that fills the picture needs room round it.
LEVELS = (1, 0), (2, 0), (4, 8), (6, 8)
LEAST_LOGIT = -3.5


class Proposal(NamedTuple):
    centre: Array
    size: float
    logit: float


def finder_input(grey: Grey) -> Array:
    return local_contrast(grey, 15)[None]


def propose(finder: Network, grey: Grey) -> list[Proposal]:
    """The peaks of the finder's response to `grey` at each level."""
    proposals = []
    for scale, margin in LEVELS:
        level = cv2.copyMakeBorder(shrink(grey, 1 / scale), *[margin] * 4, cv2.BORDER_REPLICATE)
        logits, dx, dy, log_size = finder(finder_input(level)[None])[0]
        peaks = (logits > LEAST_LOGIT) & (logits == cv2.dilate(logits, np.ones((3, 3), np.uint8)))
        for row, column in zip(*peaks.nonzero(), strict=True):
            centre = np.array([column + dx[row, column], row + dy[row, column]]) * STRIDE - margin
            size = TYPICAL_SIZE * float(np.exp(log_size[row, column]))
            proposals.append(
                Proposal((centre + 0.5) * scale - 0.5, size * scale, float(logits[row, column]))
            )
    return proposals
