"""One configuration with its fitted arrays, and the file that holds them."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from edge.arrays import Array, Grey
from edge.cmqe.projection import Projection
from edge.cmqe.rfd import describe
from edge.cmqe.settings import Settings
from edge.cmqe.som import train_soms
from edge.cmqe.vectors import quantise, unit


@dataclass(frozen=True)
class MaskModel:
    settings: Settings
    projection: Projection | None
    background: Array  # a template of everybody, and so of nobody

    def describe(self, aligned: Grey) -> Array:
        rfds = describe(aligned, self.settings)
        return self.projection(rfds) if self.projection else rfds

    def train(self, faces: list[Array]) -> Array:
        """Trains SOMs on these faces' descriptors, and gives int8 (cells, units, dimensions)."""
        return quantise(train_soms(np.stack(faces), self.settings.som_side))

    def save(self, path: Path) -> None:
        arrays = {"settings": np.array(json.dumps(asdict(self.settings)))}
        if self.projection:
            axes = self.projection.axes.swapaxes(1, 2)
            arrays["axes"], arrays["lengths"] = quantise(axes), np.linalg.norm(axes, axis=-1)
            arrays["origin"] = self.projection.origin.astype(np.float16)
            arrays["modes"] = quantise(self.projection.modes)
        np.savez_compressed(path, background=self.background, **arrays)  # type: ignore[arg-type]

    @staticmethod
    def load(path: Path) -> "MaskModel":
        with np.load(path) as arrays:
            settings = Settings(**json.loads(str(arrays["settings"])))
            projection = None
            if settings.dimensions:
                axes = (unit(arrays["axes"]) * arrays["lengths"][..., None]).swapaxes(1, 2).copy()
                origin = arrays["origin"].astype(np.float32)
                projection = Projection(axes, origin, unit(arrays["modes"]))
            return MaskModel(settings, projection, arrays["background"])
