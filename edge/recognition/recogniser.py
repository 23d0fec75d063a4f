"""The embedded set-up: our own locator and the papers' masks."""

import hashlib
from functools import cached_property
from pathlib import Path

import cv2

from edge.arrays import Array, Grey, Picture
from edge.masks.cmqe import Masks
from edge.masks.model import MaskModel
from edge.parameters import SHIPPED
from edge.recognition import crops
from edge.recognition.calibration import Calibration
from edge.vision.align import align
from edge.vision.face import Face
from edge.vision.locator import Locator

ALGORITHM = b"1"  # raise it with any change of code that alters templates


class Recogniser:
    def __init__(self, parameters: Path = SHIPPED) -> None:
        self._parameters = parameters
        self.locator = Locator(parameters)
        self.model = MaskModel.load(parameters / "masks.npz")
        self._background = Masks([self.model.background])

    @cached_property
    def calibration(self) -> Calibration:
        """Read when first needed, since fitting it takes a recogniser."""
        return Calibration.load(self._parameters / "calibration.json")

    @cached_property
    def fingerprint(self) -> str:
        """Names all that turns stored faces into templates."""
        files = [(self._parameters / name).read_bytes() for name in ("refiner.onnx", "masks.npz")]
        return hashlib.sha256(b"".join([ALGORITHM, *files])).hexdigest()

    def describe(self, picture: Picture, face: Face) -> Array:
        return self.model.describe(self._align(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), face))

    def likeness(self, descriptors: Array, masks: Masks) -> Array:
        """(people,): by what share each person's CMQE is less than the background's."""
        return 1 - masks.cmqe(descriptors) / self._background.cmqe(descriptors)

    def train(self, faces: list[bytes]) -> Array:
        """A person's template, from their enrolment faces."""
        aligned = [
            self._align(grey, self.locator.face_near(grey, crops.CENTRE, crops.FACE_SIZE))
            for grey in map(crops.read_crop, faces)
        ]
        return self.model.train(aligned)

    def _align(self, grey: Grey, face: Face) -> Grey:
        return align(grey, face, self.model.settings.side, self.model.settings.span)
