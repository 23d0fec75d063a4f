"""The few numbers that turn a set-up's similarities into the two levels, certain and likely."""

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from edge.arrays import Array

RIVALS = 3
TINY, SMALL, LARGE = 4, 12, 256  # galleries, in people
TRUST_MARGIN = 0.01  # over certain, for a learned face's support; look-alikes have reached 0.595


@dataclass(frozen=True)
class Calibration:
    certain: dict[str, float]  # for each security level, the least score of a face that is enough
    likely: dict[str, float]  # and of one that needs its PIN or card
    margin: float  # a certain person's least lead over the next
    growth: float  # of `certain`, for each doubling past LARGE: every person is one more chance
    learned_charge: float  # off the similarity to a learned look, for the same reason
    learn: dict[str, float]  # the least similarity to the enrolled faces of one that is learned
    # The least similarity between two groups of one person's photos. It is a line through pairs of
    # (the usual similarity of a photo to its nearest, the threshold).
    same_person_threshold: list[list[float]]
    # CMQE alone takes a shared light for a resemblance, and needs these two as well.
    crowd_weight: float = 0
    surcharge: float = 0  # up to TINY people, where too few rivals show the light; none at SMALL

    def scores(self, similarity: Array, people: int = 0) -> Array:
        """Gives (..., people): similarity, less what the runners-up show the light to account for.

        If `similarity` holds only the best of a gallery, `people` is its size.
        """
        absent = np.zeros((*similarity.shape[:-1], RIVALS))
        ranked = np.sort(np.concatenate([similarity.clip(0), absent], axis=-1))
        crowd = ranked[..., -RIVALS - 1 : -1].mean(axis=-1, keepdims=True)
        people = people or similarity.shape[-1]
        charge = self.surcharge * min(max((SMALL - people) / (SMALL - TINY), 0), 1)
        return similarity - self.crowd_weight * crowd - charge

    def certain_among(self, people: int, security: str) -> float:
        return self.certain[security] + self.growth * math.log2(max(1, people / LARGE))

    def trusted_among(self, people: int, security: str) -> float:
        """Gives the least support with which a learned face counts."""
        return self.certain_among(people, security) + TRUST_MARGIN

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=2) + "\n")

    @staticmethod
    def load(path: Path) -> "Calibration":
        return Calibration(**json.loads(path.read_text()))
