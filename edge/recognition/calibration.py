"""From each person's likeness to a score that one threshold can judge."""

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from edge.arrays import Array

RIVALS = 3
TINY, SMALL, LARGE = 4, 12, 64  # galleries, in people


@dataclass(frozen=True)
class Calibration:
    floor: float  # the least likeness that a rival counts as having, absent ones too
    crowd_weight: float
    surcharge: float  # up to TINY people, where too few rivals show a shared light; none at SMALL
    growth: float  # for each doubling past LARGE, since every person is one more chance
    thresholds: dict[str, float]  # for each security level, the least score that names a person
    margin: float  # the least lead over the next person
    same_person_threshold: float  # the least likeness between two photos of one person

    def scores(self, similarity: Array, people: int = 0) -> Array:
        """(..., people): likeness, less a share of the runners-up's and a charge for their number.

        A stranger is somewhat like everyone who was photographed in the same light; a resident
        stands out. If `likeness` holds only the best of a gallery, `people` is its size.
        """
        absent = np.full((*similarity.shape[:-1], RIVALS), self.floor)
        ranked = np.sort(np.concatenate([np.maximum(similarity, self.floor), absent], axis=-1))
        crowd = ranked[..., -RIVALS - 1 : -1].sum(axis=-1, keepdims=True) / RIVALS - self.floor
        people = people or similarity.shape[-1]
        charge = self.surcharge * min(max((SMALL - people) / (SMALL - TINY), 0), 1)
        charge += self.growth * max(0, math.log2(people / LARGE))
        return similarity - self.crowd_weight * crowd - charge

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=2) + "\n")

    @staticmethod
    def load(path: Path) -> "Calibration":
        return Calibration(**json.loads(path.read_text()))
