"""The embedded set-up: our own locator and the papers' masks."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol, TypeAlias

import cv2
import numpy as np

from edge.access.decision import Reason
from edge.arrays import Array, Picture
from edge.cmqe import index_vector
from edge.cmqe.cmqe import Masks
from edge.cmqe.model import MaskModel
from edge.cmqe.vectors import unit
from edge.errors import InputError
from edge.parameters import SHIPPED
from edge.recognition import crops
from edge.recognition.calibration import Calibration
from edge.recognition.workers import on_every_core
from edge.vision import quality
from edge.vision.align import align
from edge.vision.face import Face
from edge.vision.locator import Locator
from edge.vision.skin import load_prior

ALGORITHM = b"3"  # raise it with any change of code that alters templates
_SKETCH_SCALE = 127


class Probe(NamedTuple):
    """One view of one face."""

    descriptors: Array  # (cells, points, dimensions)
    background_cmqe: float
    direction: Array  # the verifier's; empty without the networks


Views: TypeAlias = list[Probe]  # of one enrolment face: itself first
Index: TypeAlias = Callable[[Probe], Array]  # a probe's likeness to each of some people


class FaceLocator(Protocol):
    def faces(self, picture: Picture, closer: float = 1) -> list[Face]: ...

    def face_near(self, picture: Picture, centre: Array, size: float) -> Face: ...


class Recogniser:
    setup = "embedded"
    verifies = False  # whether it can tell two people from one person in two lights
    slack = index_vector.SLACK  # see `guide`
    is_live: Callable[[Picture, Face], bool] | None = None

    def __init__(self, parameters: Path = SHIPPED, locator: FaceLocator | None = None) -> None:
        self._parameters = parameters
        self.locator = locator or Locator(parameters)
        self.model = MaskModel.load(parameters / "masks.npz")
        self.template_size = self.model.background.size
        self.sketch_size = index_vector.sketch(self.model.background).size
        self._background = Masks([self.model.background])
        self._skin_prior = load_prior(parameters)

    @cached_property
    def calibration(self) -> Calibration:
        """Read when first needed, since fitting it takes a recogniser."""
        return Calibration.load(self._parameters / f"{self.setup}.json")

    @cached_property
    def fingerprint(self) -> str:
        """Names all that turns stored faces into templates."""
        return hashlib.sha256(b"".join([ALGORITHM, *self._ingredients()])).hexdigest()

    def quality_issue(self, picture: Picture, face: Face) -> Reason | None:
        """Why this view of the face is not fit to be judged, if it is not."""
        inner = quality.inner_face(picture, face)
        if quality.brightness(inner, self._skin_prior) < quality.MIN_BRIGHTNESS:
            return Reason.TOO_DARK
        if abs(face.turn) > quality.MAX_TURN:
            return Reason.NOT_FACING
        if quality.sharpness(inner) < quality.MIN_SHARPNESS:
            return Reason.BLURRED
        return None

    def describe(self, picture: Picture, face: Face) -> Probe:
        grey, settings = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), self.model.settings
        descriptors = self.model.describe(align(grey, face, settings.side, settings.span))
        return Probe(descriptors, float(self._background.cmqe(descriptors)[0]), np.empty(0))

    def extract(self, crop: bytes) -> Views:
        picture = crops.read_crop(crop)
        face = self.locator.face_near(picture, crops.CENTRE, crops.FACE_SIZE)
        views = [self.describe(picture, face)]
        if self.model.settings.mirror:
            views.append(self.describe(cv2.flip(picture, 1), face.moved(crops.MIRROR)))
        return views

    def extract_all(self, stored: Sequence[bytes]) -> list[Views]:
        """Those that can still be read, so that one damaged face locks nobody out."""

        def studied(crop: bytes) -> Views:
            try:
                return self.extract(crop)
            except InputError:
                return []

        return [views for views in on_every_core(studied, stored) if views]

    def train(self, faces: Sequence[Views]) -> bytes:
        """A person's template."""
        return self.model.train([view.descriptors for views in faces for view in views]).tobytes()

    def index(self, templates: Sequence[bytes]) -> Index:
        """Likeness is the share by which a person's CMQE is less than the background's."""
        masks = Masks([self.soms(template) for template in templates])
        return lambda probe: 1 - masks.cmqe(probe.descriptors) / probe.background_cmqe

    def sketch(self, template: bytes) -> bytes:
        """A short vector of int8 that stands for the template in a first, rough search."""
        return (self._sketch(template) * _SKETCH_SCALE).round().astype(np.int8).tobytes()

    def guide(self, probe: Probe) -> Array:
        """Its dot product with a sketch is a guess at the likeness, but for a constant.

        Another person's is taken to be no more than `slack` above that; the right person's can be.
        """
        return self._guide(probe) / np.float32(_SKETCH_SCALE)

    def _sketch(self, template: bytes) -> Array:
        return index_vector.sketch(unit(self.soms(template))).ravel()

    def _guide(self, probe: Probe) -> Array:
        return index_vector.sketch(probe.descriptors).ravel() * (
            index_vector.SLOPE / len(probe.descriptors)
        )

    def soms(self, template: bytes) -> Array:
        like = self.model.background
        return np.frombuffer(template, np.int8, like.size).reshape(like.shape)

    def _ingredients(self) -> list[bytes]:
        return [(self._parameters / name).read_bytes() for name in ("refiner.onnx", "masks.npz")]
