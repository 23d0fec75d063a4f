"""From each person's likeness to a score that one threshold can judge."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from edge.arrays import Array

RIVALS = 3
CROWD_WEIGHT = 0.8


@dataclass(frozen=True)
class Calibration:
    floor: float  # the least likeness that a rival counts as having, absent ones too
    threshold: float  # the least score that names a person
    margin: float  # the least lead over the next person

    def scores(self, likeness: Array) -> Array:
        """(..., people): likeness, less a share of the nearest runners-up's.

        A stranger is somewhat like everyone who was photographed in the same light; a resident
        stands out. Thanks to the floor, enrolling someone can only raise the bar for the others.
        """
        absent = np.full((*likeness.shape[:-1], RIVALS), self.floor)
        ranked = np.sort(np.concatenate([likeness.clip(self.floor), absent], axis=-1))
        crowd: Array = ranked[..., -RIVALS - 1 : -1].mean(axis=-1, keepdims=True) - self.floor
        return likeness - CROWD_WEIGHT * crowd

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=2) + "\n")

    @staticmethod
    def load(path: Path) -> "Calibration":
        return Calibration(**json.loads(path.read_text()))
