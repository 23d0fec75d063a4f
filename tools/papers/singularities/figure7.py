"""Figure 7 tries probes that are occluded, changed in contrast, blurred or inverted."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Array, Grey
from edge.cmqe.cmqe import Masks
from tools.papers.figures import panels, save
from tools.papers.people import People, Photo
from tools.papers.rows import Row, tally
from tools.papers.singularities.crops import box
from tools.papers.singularities.descriptors import rfd
from tools.papers.singularities.layouts import SUBDIVIDED
from tools.papers.singularities.stills import stills
from tools.papers.singularities.subspaces import by_subspaces, pixels
from tools.papers.workers import spread

RIVALS = "eigenfaces", "fisherfaces"


def _covered(top: float, bottom: float, face: Grey) -> Grey:
    face = face.copy()
    face[round(top * len(face)) : round(bottom * len(face))] = 0
    return face


def _contrast(gain: float, face: Grey) -> Grey:
    return (128 + gain * (face - 128.0)).clip(0, 255).astype(np.uint8)


ALTERATIONS: dict[str, Callable[[Grey], Grey]] = {
    "unaltered": np.copy,
    "eyes covered": partial(_covered, 0.25, 0.5),
    "mouth covered": partial(_covered, 2 / 3, 1),
    "low contrast": partial(_contrast, 0.3),
    "high contrast": partial(_contrast, 2.5),
    "blurred": lambda face: cv2.GaussianBlur(face, (0, 0), 3),
    "inverted": np.invert,
}


def figure7(people: People, out: Path) -> Iterator[Row]:
    enrolment, probes, who = stills(people)
    soms = np.stack(spread(_train, enrolment, "people"))
    known = pixels([box(photo) for photos in enrolment for photo in photos])
    owners = np.arange(len(enrolment)).repeat([len(photos) for photos in enrolment])
    faces = [box(photo) for photo in probes]

    def rows(alteration: str) -> list[Row]:
        altered = [ALTERATIONS[alteration](face) for face in faces]
        masks, rivals = Masks(list(soms)), by_subspaces(known, owners, pixels(altered))
        names = {"cmqe": np.array([masks.cmqe(rfd(face)).argmin() for face in altered])}
        names |= {method: rivals[method] for method in RIVALS if method in rivals}
        return [tally(f"{method}, {alteration}", each == who) for method, each in names.items()]

    for each in spread(rows, ALTERATIONS, "alterations"):
        yield from each
    figure = panels({name: alter(faces[0]) for name, alter in ALTERATIONS.items()}, 4)
    for axes in figure.axes:
        axes.images[0].set_clim(0, 255)
    save(figure, out)


def _train(photos: list[Photo]) -> Array:
    return SUBDIVIDED.train([rfd(box(photo)) for photo in photos])
