"""Table 1 compares local descriptors that vote with the five ways to use SOMs."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from edge.arrays import Array
from tools.papers.people import People
from tools.papers.rows import Row, tally
from tools.papers.singularities.activation import activation, nearest
from tools.papers.singularities.descriptors import colour_histograms, sift, textures
from tools.papers.singularities.layouts import SUBDIVIDED, WHOLE, Layout
from tools.papers.singularities.pairs import both_ways, described_pairs


def table1(people: People, _: Path) -> Iterator[Row]:
    rfds = described_pairs(people)
    others = [described_pairs(people, each) for each in (colour_histograms, textures, sift)]
    whole, subdivided, single, *votes = both_ways(
        [
            (partial(by_own_soms, WHOLE), rfds),
            (partial(by_own_soms, SUBDIVIDED), rfds),
            (by_single_som, rfds),
            *((by_votes, pairs) for pairs in (*others, rfds)),
        ]
    )
    yield from map(tally, ["hcd votes", "htd votes", "sift votes", "rfd votes"], votes)
    yield tally("knn, one SOM for all", single)
    yield tally("knn, one SOM a person", whole[0])
    yield tally("knn, subdivided SOMs", subdivided[0])
    yield tally("cmqe, one SOM a person", whole[1])
    yield tally("cmqe", subdivided[1])


def by_votes(enrolled: Array, probes: Array) -> Array:
    """Each descriptor votes for the owner of the nearest one, wherever in the face that lies."""
    known = enrolled.reshape(-1, enrolled.shape[-1])
    owners = np.arange(len(enrolled)).repeat(len(known) // len(enrolled))
    votes = (owners[nearest(WHOLE.regroup(probe)[0], known)[0]] for probe in probes)
    return np.array([np.bincount(each).argmax() for each in votes])


def by_single_som(enrolled: Array, probes: Array) -> Array:
    som = WHOLE.train([WHOLE.regroup(face) for face in enrolled])[None]
    return _nearest_masks(_masks(WHOLE, som, enrolled), _masks(WHOLE, som, probes))


def by_own_soms(layout: Layout, enrolled: Array, probes: Array) -> Array:
    """Names each probe by the nearest mask over all SOMs and by the least CMQE, as (2, probes)."""
    soms = np.stack([layout.train([layout.regroup(face)]) for face in enrolled])
    known, masks = _masks(layout, soms, enrolled), _masks(layout, soms, probes)
    return np.stack([_nearest_masks(known, masks), masks.sum(axis=-1).argmin(axis=1)])


def _masks(layout: Layout, soms: Array, faces: Array) -> Array:
    return np.stack([activation(layout.regroup(face), soms) for face in faces])


def _nearest_masks(known: Array, masks: Array) -> Array:
    return cdist(masks.reshape(len(masks), -1), known.reshape(len(known), -1)).argmin(axis=1)
