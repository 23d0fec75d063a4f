"""The set-up with the networks: YuNet's landmarks, the verifier beside CMQE, and liveness."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edge.arrays import Array, Picture
from edge.cmqe.vectors import quantise, unit
from edge.models.catalogue import SOURCES
from edge.models.detector import Detector
from edge.models.installed import require_intact
from edge.models.liveness import Liveness
from edge.models.verifier import DIMENSIONS, Verifier
from edge.parameters import SHIPPED
from edge.recognition.cohort import Cohort
from edge.recognition.recogniser import Index, Probe, Recogniser, Views
from edge.vision.face import Face

COHORT_WEIGHT = 0.35
CMQE_WEIGHT = 0.8


class VerifiedRecogniser(Recogniser):
    setup = "networks"
    verifies = True
    slack = CMQE_WEIGHT * Recogniser.slack

    def __init__(self, networks: Path, parameters: Path = SHIPPED) -> None:
        require_intact(networks)
        # First, so that the rest reuses the memory that loading it frees.
        self.verifier = Verifier(networks / "verifier.onnx")
        super().__init__(parameters, Detector(networks / "detector.onnx"))
        self.is_live = Liveness(networks / "liveness-near.onnx", networks / "liveness-wide.onnx")
        self.template_size += DIMENSIONS
        self.sketch_size += DIMENSIONS + 1
        self._cohort = Cohort.load(parameters / "cohort.npz")

    def describe(self, picture: Picture, face: Face) -> Probe:
        direction = self._cohort.direction(self.verifier(picture, face))
        return super().describe(picture, face)._replace(direction=direction)

    def train(self, faces: Sequence[Views]) -> bytes:
        mean = np.mean([view.direction for views in faces for view in views], axis=0)
        return super().train(faces) + quantise(mean).tobytes()

    def index(self, templates: Sequence[bytes]) -> Index:
        verifier, masks = self.verifier_index(templates), super().index(templates)
        return lambda probe: verifier(probe) + CMQE_WEIGHT * masks(probe)

    def verifier_index(self, templates: Sequence[bytes]) -> Index:
        """Likeness is the cosine, less a share of how common each of the two faces is."""
        people = _directions(templates)
        commonness = self._cohort.commonness(people)

        def similarity(probe: Probe) -> Array:
            common = commonness + self._cohort.commonness(probe.direction)
            return people @ probe.direction - COHORT_WEIGHT * common

        return similarity

    def _sketch(self, template: bytes) -> Array:
        (direction,) = _directions([template])
        commonness = self._cohort.commonness(direction)
        return np.concatenate([super()._sketch(template), direction, [commonness]])

    def _guide(self, probe: Probe) -> Array:
        parts: list[Array] = [
            CMQE_WEIGHT * super()._guide(probe),
            probe.direction,
            np.array([-COHORT_WEIGHT]),
        ]
        return np.concatenate(parts, dtype=np.float32)

    def _ingredients(self) -> list[bytes]:
        arrays = [(self._parameters / name).read_bytes() for name in ("cohort.npz", "masks.npz")]
        return arrays + [source.sha256.encode() for source in SOURCES.values()]


def _directions(templates: Sequence[bytes]) -> Array:
    ends = b"".join(template[-DIMENSIONS:] for template in templates)
    return unit(np.frombuffer(ends, np.int8).reshape(-1, DIMENSIONS))
