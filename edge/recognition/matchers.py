"""The two ways of comparing a face with a person: the papers' CMQE, and the verifier's cosine."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Array, Picture
from edge.cmqe.cmqe import Masks
from edge.cmqe.model import MaskModel
from edge.cmqe.vectors import quantise, unit
from edge.models.verifier import Verifier
from edge.vision.align import align
from edge.vision.face import Face

_INDEX_DIMENSIONS = 48  # of each cell; the projection puts the most telling first


class CmqeMatcher:
    def __init__(self, parameters: Path) -> None:
        self.model = MaskModel.load(parameters / "masks.npz")
        self._background = Masks([self.model.background])

    def describe(self, picture: Picture, face: Face) -> tuple[Array, float]:
        """Gives the face's descriptors, and their CMQE in the SOMs of nobody in particular."""
        grey, settings = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), self.model.settings
        descriptors = self.model.describe(align(grey, face, settings.side, settings.span))
        return descriptors, float(self._background.cmqe(descriptors)[0])

    def train(self, enrolled: list[Array], learned: list[Array]) -> Array:
        """Gives (looks, cells, units, dimensions): SOMs of the enrolled faces, then of all."""
        looks = [enrolled, enrolled + learned] if learned else [enrolled]
        return np.stack([self.model.train(faces) for faces in looks])

    def similarity(self, faces: Sequence[tuple[Array, float]], soms: Sequence[Array]) -> Array:
        """Gives (faces, sets of SOMs): the share by which the CMQE is below the background's."""
        masks = Masks(soms)
        return np.array([1 - masks.cmqe(face) / background for face, background in faces])

    def summary(self, vectors: Array) -> Array:
        """Gives each cell's mean direction, of SOM units or descriptors, as one short vector."""
        return unit(unit(vectors)[..., :_INDEX_DIMENSIONS].sum(axis=1)).ravel()


class EmbeddingMatcher:
    def __init__(self, verifier: Verifier, centre: Array) -> None:
        """`centre` is what all faces share, which would otherwise count as a resemblance."""
        self._verifier, self._centre = verifier, centre

    def describe(self, picture: Picture, face: Face) -> Array:
        return unit(unit(self._verifier(picture, face)) - self._centre)

    def train(self, enrolled: list[Array], learned: list[Array]) -> Array:
        """Gives (looks, dimensions): the enrolled faces' mean, then a look for each learned face.

        A learned look lies halfway to the enrolled one, or it would favour anybody in its light.
        """
        mean = unit(np.mean(enrolled, axis=0))
        return quantise(np.stack([mean, *(mean + embedding for embedding in learned)]))

    def similarity(self, embeddings: Sequence[Array], looks: Array) -> Array:
        """Gives (embeddings, looks): the cosine of each pair."""
        return np.array(embeddings) @ unit(looks).T
