"""What faces in general look like to the verifier, so that a common face earns no credit."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge.arrays import Array
from edge.cmqe.vectors import quantise, unit

NEAREST_SHARE = 0.15


@dataclass(frozen=True)
class Cohort:
    centre: Array  # (128,)
    whitening: Array  # (128, 128)
    centroids: Array  # (n, 128): each the mean of several people

    def direction(self, embeddings: Array) -> Array:
        return unit((embeddings - self.centre) @ self.whitening)

    def commonness(self, directions: Array) -> Array:
        """Each one's mean cosine with the centroids nearest to it."""
        nearest = round(len(self.centroids) * NEAREST_SHARE)
        return np.sort(directions @ self.centroids.T)[..., -nearest:].sum(axis=-1) / nearest

    def save(self, path: Path) -> None:
        whitening, centroids = self.whitening.astype(np.float16), quantise(self.centroids)
        np.savez_compressed(path, centre=self.centre, whitening=whitening, centroids=centroids)

    @staticmethod
    def load(path: Path) -> "Cohort":
        with np.load(path) as arrays:
            whitening = arrays["whitening"].astype(np.float32)
            return Cohort(arrays["centre"], whitening, unit(arrays["centroids"]))
