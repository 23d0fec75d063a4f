"""Fits the classifier of covered faces, on portraits with and without a drawn mask."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator, default_rng
from sklearn.neural_network import MLPClassifier

from edge.arrays import Array, Picture
from edge.recognition.recogniser import FaceDetector
from edge.vision.covering import covering_features
from edge.vision.face import Face
from edge.vision.photos import read_photo
from edge.vision.quality import inner_face
from edge.vision.warps import similarity

HIDDEN_UNITS = 32
VARIATIONS = 5  # of each portrait, bare and masked
MIN_ODDS = 20  # that a face is covered. Half of the examples are, and few visitors
# In distances between the eyes, from midway between them.
_LANDMARKS = np.array([(-0.5, 0), (0.5, 0), (0, 0.6), (-0.41, 1.13), (0.41, 1.13)])
_USUAL_CLOTHS = np.array([(225, 200, 160), (235, 235, 235), (30, 28, 28), (190, 205, 160)])


def fit_covering(
    photos: Sequence[Path], detectors: Sequence[FaceDetector], skin_prior: Array, seed: int
) -> dict[str, Array]:
    """The arrays of covering.npz. Each detector sees a share, since a mask shifts its landmarks."""
    random, examples = default_rng(seed), []
    for index, picture in enumerate(map(read_photo, photos)):
        detector = detectors[index % len(detectors)]
        for face in detector.faces(picture)[:1]:
            views = _views(picture, face, detector, random)
            examples.append([covering_features(view, skin_prior) for view in views])
    features = np.concatenate(examples, dtype=np.float32)
    mean, spread = features.mean(axis=0), features.std(axis=0) + 0.05
    network = MLPClassifier(
        (HIDDEN_UNITS,), alpha=0.1, tol=1e-3, n_iter_no_change=3, random_state=seed
    ).fit((features - mean) / spread, np.arange(len(features)) % 2)
    hidden = network.coefs_[0] / spread[:, None]
    return {
        "hidden": hidden,
        "hidden_bias": network.intercepts_[0] - mean @ hidden,
        "output": network.coefs_[1][:, 0],
        "threshold": np.log(MIN_ODDS) - network.intercepts_[1][0],
    }


def _views(
    picture: Picture, face: Face, detector: FaceDetector, random: Generator
) -> list[Picture]:
    """Inner faces, bare and masked by turns. The first is the portrait as it is."""
    views = []
    for variation in range(VARIATIONS):
        bare = _bearded(picture, face, random) if variation == 1 else picture
        masked = _masked(picture, face, random)
        shifted = detector.face_near(masked, face.centre, face.size) if variation < 3 else face
        pair = [inner_face(bare, face), inner_face(masked, shifted)]
        views += [_relit(view, random) for view in pair] if variation else pair
    return views


def _masked(picture: Picture, face: Face, random: Generator) -> Picture:
    top, chin, width = random.uniform((0.1, 1.55, 0.85), (0.55, 2.1, 1.3))
    droop = random.uniform(0, 0.3) * (random.random() < 0.7)
    side = [(0.15, top), (width, top + droop), (width * random.uniform(0.8, 1), 1.3), (0.5, chin)]
    kind = random.random()
    if kind < 0.25:  # as near to their own skin as a cloth gets
        cloth = inner_face(picture, face).mean(axis=(0, 1)) * random.uniform(0.9, 1.1, 3)
    elif kind < 0.7:
        cloth = random.choice(_USUAL_CLOTHS) * random.uniform(0.5, 1.1) + random.normal(0, 8, 3)
    else:
        cloth = random.uniform(0, 255, 3)
    rows = np.arange(len(picture))[:, None] + 6 * random.random() * _ripple(picture, 5, random)
    pleats = np.sin(rows / face.size * random.uniform(25, 70)) ** random.choice([1, 9, 40])
    shade = random.uniform(-0.35, 0.35) * random.random() * pleats
    shade += 0.12 * random.random() * _ripple(picture, 7, random)
    shade += 0.3 * (random.random() < 0.15) * _ripple(picture, int(random.integers(15, 60)), random)
    shade *= random.random() < 0.8
    return _painted(picture, face, side, cloth * (1 + shade[..., None]), random.uniform(0.4, 2))


def _bearded(picture: Picture, face: Face, random: Generator) -> Picture:
    """Few portraits have a full beard. This one leaves the nose, and often the lips, bare."""
    lip, cheek = random.uniform((0.8, 0.5), (0.95, 1))
    side = [(0.3, lip), (0.6, lip + 0.05), (1.05, cheek), (1, 1.5), (0.5, 2.1)]
    hair = np.array([0.7, 0.85, 1]) ** random.random() * random.choice([20, 35, 60, 110, 190])
    strands = 1 + 0.2 * _ripple(picture, 70, random)[..., None]
    bearded = _painted(picture, face, side, hair * strands, random.uniform(1.5, 4))
    lips = [(0.2, 1.08), (0.42, 1.13), (0.2, random.uniform(1.15, 1.35))]
    return _painted(bearded, face, lips, picture, 1.5)


def _painted(
    picture: Picture, face: Face, side: list[tuple[float, float]], paint: Array, soft: float
) -> Picture:
    """With a symmetrical shape on the face, of which `side` is the right half from the top."""
    outline = np.array([*side, *[(-x, y) for x, y in reversed(side)]])
    matrix = cv2.invertAffineTransform(similarity(face.landmarks, _LANDMARKS))
    shape = np.zeros(picture.shape[:2], np.float32)
    cv2.fillPoly(shape, [cv2.transform(outline[None], matrix).round().astype(np.int32)], 1)
    share = cv2.GaussianBlur(shape, (0, 0), soft)[..., None]
    return (picture + share * (paint.astype(np.float32) - picture)).clip(0, 255).astype(np.uint8)


def _relit(inner: Picture, random: Generator) -> Picture:
    """In another light, from one side or from above, and sometimes blurred or without colour."""
    y, x = np.indices(inner.shape[:2]) / len(inner) - 0.5
    shadow = random.normal(0, 0.5) * np.tanh(x * random.uniform(1, 15)) + random.normal(0, 0.6) * y
    light = np.exp(shadow[..., None] + random.normal(0, 0.35) + random.normal(0, 0.1, 3))
    lit = cv2.GaussianBlur(inner * light, (0, 0), random.uniform(0.2, 1))
    lit += random.normal(0, 3 * random.random(), lit.shape)
    if random.random() < 0.25:
        lit[:] = lit.mean(axis=2, keepdims=True)
    return lit.clip(0, 255).astype(np.uint8)[:, :: random.choice([-1, 1])].copy()


def _ripple(picture: Picture, waves: int, random: Generator) -> Array:
    coarse = random.standard_normal((waves, waves), np.float32)
    return cv2.resize(coarse, picture.shape[1::-1], interpolation=cv2.INTER_CUBIC)
