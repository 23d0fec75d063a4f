"""The finder: a tiny network that scans a pyramid for places that may hold a face."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Array, Grey
from edge.inference import Network
from edge.vision.contrast import local_contrast
from edge.vision.warps import shrink

STRIDE = 4  # pixels between the network's outputs
TYPICAL_SIZE = 20.0  # it sees faces from about 0.6 to 1.8 times this
_SMALLEST = 0.6 * TYPICAL_SIZE
# Each level has a shrinkage and a margin. A face that fills the picture needs room round it.
LEVELS = (1, 0), (2, 0), (4, 8), (6, 8)
MIN_LOGIT = -3.5


class Proposal(NamedTuple):
    centre: Array
    size: float
    logit: float


def finder_input(grey: Grey) -> Array:
    return local_contrast(grey, 15)[None]


def propose(finder: Network, grey: Grey) -> list[Proposal]:
    """Gives the peaks of the finder's response to `grey` at each level."""
    proposals = []
    for scale, margin in LEVELS:
        if _SMALLEST * scale > max(_SMALLEST, min(grey.shape)):
            break  # no face that this level sees would fit
        level = cv2.copyMakeBorder(shrink(grey, 1 / scale), *[margin] * 4, cv2.BORDER_REPLICATE)
        output = finder(finder_input(level)[None])[0]
        logits = output[0]
        rows, columns = ((logits > MIN_LOGIT) & (logits == cv2.dilate(logits, None))).nonzero()
        peaks = zip(
            rows.tolist(), columns.tolist(), *output[:, rows, columns].tolist(), strict=True
        )
        for row, column, logit, dx, dy, log_size in peaks:
            centre = [(at * STRIDE - margin + 0.5) * scale - 0.5 for at in (column + dx, row + dy)]
            size = TYPICAL_SIZE * math.exp(log_size) * scale
            proposals.append(Proposal(np.array(centre), size, logit))
    return proposals
