"""Two photos each of 46 people stand in for FERET. Each in turn enrols, and the other probes."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from edge.arrays import Array, Picture
from tools.papers.people import People, Photo
from tools.papers.singularities.crops import colour_box, grey
from tools.papers.singularities.descriptors import rfd
from tools.papers.workers import spread

FERET_PEOPLE = 46
Namer = Callable[[Array, Array], Array]  # from the enrolled faces and the probes, to people


def described_pairs(
    people: People, descriptor: Callable[[Picture], Array] = lambda face: rfd(grey(face))
) -> Array:
    """Gives the descriptors as (2, people, cells, points, dimensions)."""
    pairs = [photos[:2] for photos in people.photos.values()][:FERET_PEOPLE]
    return np.stack(spread(partial(_describe, descriptor), pairs, "people"), axis=1)


def both_ways(trials: Sequence[tuple[Namer, Array]]) -> list[Array]:
    """Says for each namer and its pairs whether each probe is named rightly, as (..., probes)."""
    folds = [(name, pairs, first) for name, pairs in trials for first in (0, 1)]
    outcomes = spread(lambda fold: _one_way(*fold), folds, "folds")
    return [np.hstack(both) for both in zip(outcomes[::2], outcomes[1::2], strict=True)]


def _one_way(name: Namer, pairs: Array, first: int) -> Array:
    return name(pairs[first], pairs[1 - first]) == np.arange(pairs.shape[1])


def _describe(descriptor: Callable[[Picture], Array], photos: list[Photo]) -> Array:
    return np.stack([descriptor(colour_box(photo)) for photo in photos])
