"""Fits the descriptors' projection and the background SOMs, from one photo of each person."""

from dataclasses import replace

import cv2
import numpy as np
import scipy.linalg
from numpy.random import Generator
from scipy.sparse.linalg import svds
from tqdm import tqdm

from edge.arrays import Array, Grey
from edge.cmqe.model import MaskModel
from edge.cmqe.projection import Projection
from edge.cmqe.rfd import describe
from edge.cmqe.settings import Settings
from edge.vision.align import align
from edge.vision.locator import Locator
from tools.fitting.portraits import Portrait
from tools.fitting.variations import vary

VIEWS = 4  # of each face: itself and its variations
SHRINKAGE = 0.05
MODES = 16
BACKGROUND_FACES = 800
MAX_TURN = 0.13


def aligned_faces(portraits: list[Portrait], locator: Locator, settings: Settings) -> list[Grey]:
    """Gives the portraits that face the camera, aligned as the door would align them."""
    faces = []
    for portrait in portraits:
        grey = cv2.cvtColor(portrait.picture, cv2.COLOR_BGR2GRAY)
        face = locator.face_near(portrait.picture, portrait.face.centre, portrait.face.size)
        if abs(face.turn) < MAX_TURN:
            faces.append(align(grey, face, settings.side, settings.span))
    return faces


def fit_masks(faces: list[Grey], settings: Settings, seed: int) -> MaskModel:
    random = np.random.default_rng(seed)
    faces = [view for face in faces for view in (face, face[:, ::-1].copy())]
    projection = _fit_projection(faces, settings, random) if settings.dimensions else None
    model = MaskModel(settings, projection, np.empty(0))
    everybody = [model.describe(face) for face in faces[:BACKGROUND_FACES]]
    return replace(model, background=model.train(everybody))


def _fit_projection(faces: list[Grey], settings: Settings, random: Generator) -> Projection:
    mean, within, between = _scatter(faces, settings, random)
    axes = np.stack(
        [_axes(*cell, settings.dimensions) for cell in zip(within, between, strict=True)]
    )
    origin = mean @ axes
    local = Projection(axes, origin, np.empty((0, origin.size), np.float32))
    photos = np.stack([local(describe(face, settings)).ravel() for face in tqdm(faces, "modes")])
    return replace(local, modes=svds(photos, MODES, random_state=random)[2])


def _scatter(
    faces: list[Grey], settings: Settings, random: Generator
) -> tuple[Array, Array, Array]:
    """Gives the mean RFD at each point, and each cell's covariance within and between people."""
    sums = []
    for start in tqdm(range(0, len(faces), 50), "variations"):
        views = np.stack([_views(face, settings, random) for face in faces[start : start + 50]], 1)
        people = views.mean(axis=2)  # views is (cells, people, views, points, 384)
        sums.append([people.sum(axis=1), _gram(views - people[:, :, None]), _gram(people)])
    mean, within, between = (
        np.sum(parts, axis=0) / len(faces) for parts in zip(*sums, strict=True)
    )
    return mean, within / (VIEWS - 1), between - _gram(mean)


def _views(face: Grey, settings: Settings, random: Generator) -> Array:
    views = [face] + [vary(face, settings.span, random) for _ in range(VIEWS - 1)]
    return np.stack([describe(view, settings) for view in views], axis=1)


def _gram(vectors: Array) -> Array:
    rows = vectors.reshape(len(vectors), -1, vectors.shape[-1])
    return rows.swapaxes(1, 2) @ rows


def _axes(within: Array, between: Array, dimensions: int) -> Array:
    """Fisher's discriminant: where people differ most, measured in how one person varies."""
    within = within + SHRINKAGE * within.diagonal().mean() * np.eye(len(within))
    axes: Array = scipy.linalg.eigh(between.astype(float), within)[1][:, ::-1][:, :dimensions]
    return axes.astype(np.float32)
