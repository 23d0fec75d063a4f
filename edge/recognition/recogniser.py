"""A detector, the matchers and optional liveness, composed into one of the two set-ups."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress
from pathlib import Path
from typing import NamedTuple, Protocol, TypeAlias

import cv2
import numpy as np

from edge.access.policy import Security
from edge.access.reasons import Reason
from edge.arrays import Array, Picture
from edge.cmqe.vectors import quantise, unit
from edge.errors import InputError
from edge.models.detector import Detector
from edge.models.installed import verified_checksums
from edge.models.liveness import Liveness
from edge.models.verifier import DIMENSIONS, Verifier
from edge.parameters import SHIPPED
from edge.recognition import crops
from edge.recognition.calibration import Calibration
from edge.recognition.matchers import CmqeMatcher, EmbeddingMatcher
from edge.recognition.workers import on_every_core, threads_for_verifier
from edge.vision import quality
from edge.vision.face import Face
from edge.vision.legibility import illegibility, legible_among
from edge.vision.locator import Locator
from edge.vision.skin import load_prior

EMBEDDED, NETWORKS = "embedded", "networks"  # the set-ups
ALGORITHM = b"6"  # raise it with any change of code that alters templates
# Beside the verifier, CMQE counts only where it is above what a stranger reaches.
CMQE_FLOOR, CMQE_WEIGHT = 0.2, 0.25
HOURS_APART = 20  # between learned faces that confirm each other: a day, less some leeway
_SUPPORT_STEPS = 255  # in a cosine of 1, as a template holds it
_HEADER = 3  # bytes of a template: its numbers of SOM sets and of embeddings, and its legibility


class Probe(NamedTuple):
    """This describes one view of one face."""

    descriptors: Array  # (cells, points, dimensions)
    background_cmqe: float
    embedding: Array  # the verifier's; empty without the networks
    illegibility: float = -math.inf  # it is measured of a stored face alone


Views: TypeAlias = list[Probe]  # of one stored face: itself first
LivenessCheck: TypeAlias = Callable[[Picture, Face], bool]


class Learned(NamedTuple):
    """The door has kept this face from a visit."""

    views: Views
    hours: float  # of the door's running time, from any start


class Template(NamedTuple):
    """These are a person's looks, as int8.

    The first of each kind is of their enrolled faces alone.
    """

    soms: Array  # (looks, cells, units, dimensions)
    embeddings: Array  # (looks, 128); none without the networks
    support: Array  # for each learned embedding, the best cosine of a face that confirms it

    def supported(self, least: float) -> tuple[Array, Array]:
        """Gives the SOMs and the embeddings to which no face with less support has added."""
        if (counts := self.support >= least).all():
            return self.soms, self.embeddings
        return self.soms[:1], self.embeddings[[True, *counts]]


class Similarity(NamedTuple):
    """Each of these arrays is (probes, people)."""

    enrolled: Array  # to their enrolled faces
    best: Array  # to their best look, including the learned ones that count


class FaceDetector(Protocol):
    def faces(self, picture: Picture, closer: float = 1) -> list[Face]: ...

    def glance(self, picture: Picture) -> list[Face]: ...

    def face_near(self, picture: Picture, centre: Array, size: float) -> Face: ...


class StoredFace(Protocol):
    @property
    def crop(self) -> bytes: ...

    @property
    def learned(self) -> bool: ...

    @property
    def hours(self) -> float: ...


@dataclass(eq=False)
class Recogniser:
    """Make one with `embedded` or `with_networks`. Any thread may use it."""

    detector: FaceDetector
    cmqe: CmqeMatcher
    verifier: EmbeddingMatcher | None
    liveness: LivenessCheck | None
    parameters: Path
    fingerprint: str  # names all that turns stored faces into templates

    @staticmethod
    def embedded(parameters: Path = SHIPPED) -> "Recogniser":
        fingerprint, cmqe = fingerprint_of(None, parameters), CmqeMatcher(parameters)
        return Recogniser(Locator(parameters), cmqe, None, None, parameters, fingerprint)

    @staticmethod
    def with_networks(networks: Path, parameters: Path = SHIPPED) -> "Recogniser":
        fingerprint = fingerprint_of(networks, parameters)
        # First, so that the rest reuses the memory that loading it frees.
        verifier = Verifier(networks / "verifier.onnx", threads_for_verifier())
        return Recogniser(
            Detector(networks / "detector.onnx"),
            CmqeMatcher(parameters),
            EmbeddingMatcher(verifier, np.load(parameters / "centre.npy")),
            Liveness(networks / "liveness-near.onnx", networks / "liveness-wide.onnx"),
            parameters,
            fingerprint,
        )

    @property
    def verifies(self) -> bool:
        """Says whether this recogniser can tell two people from one person in two lights."""
        return self.verifier is not None

    @property
    def setup(self) -> str:
        return NETWORKS if self.verifies else EMBEDDED

    @cached_property
    def calibration(self) -> Calibration:
        """The calibration is read when it is first needed, since fitting it takes a recogniser."""
        return Calibration.load(self.parameters / f"{self.setup}.json")

    @cached_property
    def skin_prior(self) -> Array:
        return load_prior(self.parameters)

    @cached_property
    def index_size(self) -> int:
        """Gives the number of bytes in an index vector."""
        return DIMENSIONS if self.verifier else self.cmqe.summary(self.cmqe.model.background).size

    def quality_issue(self, picture: Picture, face: Face) -> Reason | None:
        """Says why this view of the face is not fit to be judged, if it is not."""
        inner = quality.inner_face(picture, face)
        if quality.brightness(inner, self.skin_prior) < quality.MIN_BRIGHTNESS:
            return Reason.TOO_DARK
        if abs(face.turn) > quality.MAX_TURN:
            return Reason.NOT_FACING
        if quality.sharpness(inner) < quality.MIN_SHARPNESS:
            return Reason.BLURRED
        return None

    def describe(self, picture: Picture, face: Face) -> Probe:
        embedding = self.verifier.describe(picture, face) if self.verifier else np.empty(0)
        return Probe(*self.cmqe.describe(picture, face), embedding)

    def extract(self, crop: bytes) -> Views:
        picture = crops.read_crop(crop)
        face = self.detector.face_near(picture, crops.CENTRE, crops.FACE_SIZE)
        views = [self.describe(picture, face)._replace(illegibility=illegibility(picture, face))]
        if self.cmqe.model.settings.mirror:
            views.append(self.describe(cv2.flip(picture, 1), face.moved(crops.MIRROR)))
        return views

    def extract_all(self, stored: Sequence[bytes]) -> list[Views]:
        """Describes the faces that can still be read, so that a damaged one locks nobody out."""

        def extract(crop: bytes) -> Views:
            try:
                return self.extract(crop)
            except InputError:
                return []

        return [views for views in on_every_core(extract, stored) if views]

    def extract_stored(self, faces: Sequence[StoredFace]) -> tuple[list[Views], list[Learned]]:
        """Describes a person's enrolled faces, and their learned ones."""
        return (
            self.extract_all([face.crop for face in faces if not face.learned]),
            [Learned(v, f.hours) for f in faces if f.learned for v in self.extract_all([f.crop])],
        )

    def train(self, enrolled: Sequence[Views], learned: Sequence[Learned] = ()) -> bytes:
        """Makes a person's template, from at least one enrolled face.

        Illegible faces are left out, unless there are no others.
        """
        legible = legible_faces(enrolled)
        enrolled = legible or enrolled
        learned = [face for face in learned if legible and face.views[0].illegibility <= 0]
        support = np.empty(0, np.uint8)
        if self.verifier and learned:  # CMQE alone learns only what is certain already
            support = (_support(learned, enrolled).clip(0, 1) * _SUPPORT_STEPS).astype(np.uint8)
            least = self.calibration.trusted_among(1, Security.STANDARD)  # at any door
            counts = support / _SUPPORT_STEPS >= least
            learned, support = list(compress(learned, counts)), support[counts]
        soms = self.cmqe.train(
            [view.descriptors for views in enrolled for view in views],
            [view.descriptors for face in learned for view in face.views],
        )
        embeddings = np.empty(0, np.int8)
        if self.verifier:
            embeddings = self.verifier.train(
                [view.embedding for views in enrolled for view in views],
                [_mean_embedding(face.views) for face in learned],
            )
        header = bytes([len(soms), len(embeddings), bool(legible)])
        return header + soms.tobytes() + embeddings.tobytes() + support.tobytes()

    def train_stored(self, faces: Sequence[StoredFace]) -> bytes | None:
        """Trains a template if an enrolled face can be read. Learned faces alone make nobody."""
        enrolled, learned = self.extract_stored(faces)
        return self.train(enrolled, learned) if enrolled else None

    def is_template(self, template: bytes) -> bool:
        """Says whether these bytes have the shape of one of this recogniser's templates."""
        if len(template) < _HEADER or not template[0] or bool(template[1]) != self.verifies:
            return False
        soms, embeddings = template[0] * self.cmqe.model.background.size, template[1] * DIMENSIONS
        return len(template) == _HEADER + soms + embeddings + max(template[1] - 1, 0)

    def unpack(self, template: bytes) -> Template:
        like, numbers = self.cmqe.model.background, np.frombuffer(template, np.int8, -1, _HEADER)
        middle = template[0] * like.size
        end = middle + template[1] * DIMENSIONS
        return Template(
            numbers[:middle].reshape(-1, *like.shape),
            numbers[middle:end].reshape(-1, DIMENSIONS),
            numbers[end:].view(np.uint8) / _SUPPORT_STEPS,
        )

    def similarity(
        self, probes: Sequence[Probe], templates: Sequence[bytes], least_support: float = 0
    ) -> Similarity:
        """Gives CMQE's without the networks, and with them the cosine and what CMQE adds to it."""
        looks = (self.unpack(template).supported(least_support) for template in templates)
        soms, embeddings = zip(*looks, strict=True)
        faces = [(probe.descriptors, probe.background_cmqe) for probe in probes]
        cmqe = _by_person(self.cmqe.similarity(faces, list(chain(*soms))), soms)
        if not self.verifier:
            return Similarity(*cmqe)
        stacked = np.concatenate(embeddings)
        cosines = self.verifier.similarity([probe.embedding for probe in probes], stacked)
        added = CMQE_WEIGHT * (cmqe - CMQE_FLOOR).clip(0)
        return Similarity(*(_by_person(cosines, embeddings) + added))

    def index_vector(self, template: bytes) -> bytes:
        """Gives a short vector of int8 that stands for the template in a first, rough search."""
        soms, embeddings, _ = self.unpack(template)
        vector = unit(embeddings).sum(axis=0) if self.verifier else self.cmqe.summary(soms[-1])
        return quantise(vector).tobytes()

    def query_vector(self, probe: Probe) -> Array:
        """The nearer an index vector is to this, the more its person is likely to resemble."""
        return probe.embedding if self.verifier else self.cmqe.summary(probe.descriptors)


def is_legible_template(template: bytes) -> bool:
    """Strangers may resemble a template that is not legible, so its person is never certain."""
    return bool(template[2])


def legible_faces(faces: Sequence[Views]) -> list[Views]:
    """Picks those of one person's faces in which they can be told from other people."""
    return list(compress(faces, legible_among([views[0].illegibility for views in faces])))


def _support(learned: Sequence[Learned], enrolled: Sequence[Views]) -> Array:
    """Gives each learned face's best cosine with the enrolled look, or a face of another day.

    One visit with a borrowed PIN thus cannot make a look-alike certain.
    """
    look = _mean_embedding([view for views in enrolled for view in views])
    faces = np.array([_mean_embedding(face.views) for face in learned])
    hours = np.array([face.hours for face in learned])
    are_apart = abs(hours - hours[:, None]) >= HOURS_APART
    return np.maximum(faces @ look, (faces @ faces.T * are_apart).max(axis=1))


def _mean_embedding(views: Views) -> Array:
    return unit(np.mean([view.embedding for view in views], axis=0))


def _by_person(similarities: Array, looks: Sequence[Array]) -> Array:
    """Turns (probes, looks) into (2, probes, people): each person's first, and their best."""
    starts = np.cumsum([0, *map(len, looks[:-1])])
    return np.stack([similarities[:, starts], np.maximum.reduceat(similarities, starts, axis=1)])


def fingerprint_of(networks: Path | None, parameters: Path = SHIPPED) -> str:
    """Gives a set-up's fingerprint without loading its networks, and refuses damaged ones."""
    own, used = "refiner.onnx", ""
    if networks:
        checksums = verified_checksums(networks)
        own, used = "centre.npy", checksums["detector.onnx"] + checksums["verifier.onnx"]
    files = parameters / "masks.npz", parameters / own, SHIPPED / "legibility.onnx"
    arrays = [file.read_bytes() for file in files]
    return hashlib.sha256(b"".join([ALGORITHM, *arrays, used.encode()])).hexdigest()
