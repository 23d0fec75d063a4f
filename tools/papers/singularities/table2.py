"""Table 2 leaves one out. Whatever would have seen the probe is trained again without it."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge.arrays import Array, Grey
from edge.cmqe.cmqe import Masks
from tools.papers.people import People, Photo
from tools.papers.rows import Row, tally
from tools.papers.singularities.crops import aligned, box
from tools.papers.singularities.descriptors import THINNING, rfd
from tools.papers.singularities.layouts import SUBDIVIDED, WHOLE, Layout
from tools.papers.singularities.subspaces import by_subspaces, pixels
from tools.papers.workers import spread


class System(NamedTuple):
    crop: Callable[[Photo], Grey]
    layout: Layout
    thinning: int

    def describe(self, photos: list[Photo]) -> list[Array]:
        return [self.layout.regroup(rfd(self.crop(photo), self.thinning)) for photo in photos]


SYSTEMS = {
    "cmqe": System(box, SUBDIVIDED, 1),
    "cmqe, aligned by landmarks": System(aligned, SUBDIVIDED, THINNING),
    "cmqe, one SOM a person": System(box, WHOLE, 2 * THINNING),
}


def table2(people: People, _: Path) -> Iterator[Row]:
    everyone = list(people.photos.values())
    for method, system in SYSTEMS.items():
        yield tally(method, cmqe_outcomes(system, everyone))
    yield from subspace_rows(everyone)


def cmqe_outcomes(system: System, everyone: list[list[Photo]]) -> Array:
    """Only its own person's SOMs ever see a photo, so the others' serve for every probe."""
    soms = np.stack(
        spread(lambda photos: system.layout.train(system.describe(photos)), everyone, "people")
    )
    return np.concatenate(spread(partial(_probe, system, soms), enumerate(everyone), "people"))


def _probe(system: System, soms: Array, person: tuple[int, list[Photo]]) -> list[bool]:
    index, photos = person
    faces, rivals = system.describe(photos), Masks(list(np.delete(soms, index, axis=0)))
    outcomes = []
    for place, probe in enumerate(faces):
        own = Masks([system.layout.train(faces[:place] + faces[place + 1 :])])
        outcomes.append(own.cmqe(probe)[0] < rivals.cmqe(probe).min())
    return outcomes


def subspace_rows(everyone: list[list[Photo]]) -> Iterator[Row]:
    faces = pixels([box(photo) for photos in everyone for photo in photos])
    who = np.arange(len(everyone)).repeat([len(photos) for photos in everyone])

    def without(probe: int) -> dict[str, Array]:
        return by_subspaces(np.delete(faces, probe, 0), np.delete(who, probe), faces[[probe]])

    folds = spread(without, range(len(faces)), "photos")
    for method in folds[0]:
        if all(method in fold for fold in folds):
            yield tally(method, np.concatenate([fold[method] for fold in folds]) == who)
