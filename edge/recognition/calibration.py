"""The few numbers that turn a set-up's similarities into the two levels, certain and likely."""

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from edge.arrays import Array

RIVALS = 3
TINY, SMALL, LARGE = 4, 12, 256  # galleries, in people


@dataclass(frozen=True)
class Calibration:
    certain: dict[str, float]  # for each security level, the least score of a face that is enough
    likely: dict[str, float]  # and the least similarity of one that needs its PIN or card
    learn: float  # the least similarity of a face that the door may learn
    margin: float  # a certain person's least lead over the next
    same_person_threshold: float  # the least similarity between two photos of one person
    growth: float  # charged for each doubling past LARGE, since every person is one more chance
    # CMQE alone takes a shared light for a resemblance, and needs these two as well.
    crowd_weight: float = 0
    surcharge: float = 0  # up to TINY people, where too few rivals show the light; none at SMALL

    def scores(self, similarity: Array, people: int = 0) -> Array:
        """(..., people): similarity, less a share of the runners-up's and a charge for size.

        If `similarity` holds only the best of a gallery, `people` is its size.
        """
        absent = np.zeros((*similarity.shape[:-1], RIVALS))
        ranked = np.sort(np.concatenate([similarity.clip(0), absent], axis=-1))
        crowd = ranked[..., -RIVALS - 1 : -1].mean(axis=-1, keepdims=True)
        people = people or similarity.shape[-1]
        charge = self.surcharge * min(max((SMALL - people) / (SMALL - TINY), 0), 1)
        charge += self.growth * max(0, math.log2(people / LARGE))
        return similarity - self.crowd_weight * crowd - charge

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=2) + "\n")

    @staticmethod
    def load(path: Path) -> "Calibration":
        return Calibration(**json.loads(path.read_text()))
