"""Compares the paper's sequential training with the door's batch training, on both descriptors."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np

from edge.arrays import Array
from edge.cmqe.model import MaskModel
from edge.cmqe.settings import PAPER
from edge.cmqe.som import train_soms
from edge.cmqe.vectors import unit
from edge.parameters import SHIPPED
from tools.papers.people import People, Photo
from tools.papers.rows import Row, tally
from tools.papers.singularities.activation import activation
from tools.papers.singularities.crops import aligned, box
from tools.papers.singularities.descriptors import rfd
from tools.papers.singularities.kohonen import train_sequentially
from tools.papers.singularities.stills import stills
from tools.papers.workers import spread

TRAININGS = "batch", "sequential", "sequential with units of length 1"
Views = Callable[[Photo], list[Array]]  # the descriptors that enrol a photo; the first also probe
_model = cache(MaskModel.load)


def training(people: People, _: Path) -> Iterator[Row]:
    enrolment, probes, who = stills(people)
    for configuration, views in {"paper": _paper, "compact": _compact}.items():
        soms = np.stack(spread(partial(_train, views), enrolment, "people"), axis=1)
        names = np.transpose(spread(partial(_name, views, soms), probes, "photos"))
        for method, each in zip(TRAININGS, names, strict=True):
            yield tally(f"{configuration}, {method}", each == who)


def _paper(photo: Photo) -> list[Array]:
    return [rfd(box(photo))]


def _compact(photo: Photo) -> list[Array]:
    model = _model(SHIPPED / "masks.npz")
    face = aligned(photo, model.settings)
    return [model.describe(face), model.describe(face[:, ::-1].copy())]


def _train(views: Views, photos: list[Photo]) -> Array:
    faces = np.stack([view for photo in photos for view in views(photo)])
    sequential = train_sequentially(faces, PAPER.som_side)
    return np.stack([unit(train_soms(faces, PAPER.som_side)), sequential, unit(sequential)])


def _name(views: Views, soms: Array, photo: Photo) -> list[int]:
    probe = views(photo)[0]
    return [activation(probe, each).sum(axis=1).argmin() for each in soms]
