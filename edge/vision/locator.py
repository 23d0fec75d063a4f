"""Finds faces: the finder and skin colour say where to look, and the refiner confirms."""

from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Array, Grey, Picture
from edge.inference import Network
from edge.vision.face import Face
from edge.vision.finder import Proposal, propose
from edge.vision.refiner import refine
from edge.vision.scheduler import GLANCE
from edge.vision.skin import load_prior, skin_map, skin_region
from edge.vision.warps import shrink

SCAN_PIXELS = 160 * 120  # the finder then sees faces down to a tenth of the picture's height
MAX_LOOKS = 6
SKIN_BONUS = 2.0  # in logits. It orders the looks and never vetoes, so grey frames work as well
SECOND_LOOK_LOGIT = -2.0
FACE_LOGIT = 3.0


class Locator:
    def __init__(self, parameters: Path) -> None:
        self._finder = Network(parameters / "finder.onnx")
        self._refiner = Network(parameters / "refiner.onnx")
        self._skin_prior = load_prior(parameters)

    def faces(self, picture: Picture, closer: float = 1) -> list[Face]:
        """Finds the nearer faces, the largest first. `closer` multiplies the pixels scanned."""
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        faces: list[Face] = []
        for centre, size, promise in self._places(picture, grey, closer * SCAN_PIXELS):
            doubtful = promise <= 0  # not worth a look beside a much larger face
            if any(face.holds(centre) or (doubtful and size < face.size / 2) for face in faces):
                continue
            logit, rough = refine(self._refiner, grey, centre, size)
            if logit > SECOND_LOOK_LOGIT and not any(face.holds(rough.centre) for face in faces):
                logit, face = self._second_look(grey, rough)
                if logit > FACE_LOGIT:
                    faces.append(face)
        return sorted(faces, key=lambda face: -face.size)

    def glance(self, picture: Picture) -> list[Face]:
        """Finds roughly where the nearer faces are."""
        return self.faces(picture, GLANCE)

    def face_near(self, picture: Picture, centre: Array, size: float) -> Face:
        """Finds the landmarks of a face that is known to be there."""
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        _, rough = refine(self._refiner, grey, centre, size)
        return self._second_look(grey, rough)[1]

    def _second_look(self, grey: Grey, rough: Face) -> tuple[float, Face]:
        """Centred, levelled and averaged with its mirror image, a face's landmarks hold stiller."""
        return refine(self._refiner, grey, rough.centre, rough.size, rough.roll, both=True)

    def _places(self, picture: Picture, grey: Grey, scan_pixels: float) -> list[Proposal]:
        """Gives the places to look at, the most promising first."""
        small = shrink(grey, (scan_pixels / grey.size) ** 0.5)
        best = self._with_skin(propose(self._finder, small), picture, small.shape)
        scale = np.array(grey.shape[::-1]) / small.shape[::-1]
        growth = sum(scale.tolist()) / 2
        return [
            Proposal((at + 0.5) * scale - 0.5, size * growth, logit) for at, size, logit in best
        ]

    def _with_skin(
        self, proposals: list[Proposal], picture: Picture, scanned: tuple[int, ...]
    ) -> list[Proposal]:
        """Gives the proposals that the skin under them favours most, and then the skin's own."""
        height, width = ((side + 1) // 2 for side in scanned)
        skin = skin_map(cv2.resize(picture, (width, height)), self._skin_prior)

        def promise(proposal: Proposal) -> float:
            x, y = proposal.centre.tolist()
            column, row = int(min(max(x / 2, 0), width - 1)), int(min(max(y / 2, 0), height - 1))
            return proposal.logit + SKIN_BONUS * float(skin[row, column])

        centre, size = skin_region(skin)
        best = sorted(proposals, key=promise, reverse=True)[:MAX_LOOKS]
        return [*best, Proposal(2 * centre, 2 * max(size, 1), 0)]
