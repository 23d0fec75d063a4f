"""Compares every probe with every model, and judges each half by the other half's Fit."""

from typing import NamedTuple

import numpy as np

from edge.arrays import Array
from edge.terminal import note
from tools.datasets import halves
from tools.papers.attention.fit import UNFITTED, fitted
from tools.papers.attention.matching import Signature, terms
from tools.papers.workers import spread

BATCHES = 8  # every batch of probes is sent all the models


class Verdicts(NamedTuple):
    """Each is (probes,)."""

    named: Array
    first: Array  # their own model has the greatest Fit, whatever the threshold
    stranger_refused: Array  # with their own models taken away, nobody is named


def compare_all(probes: list[Signature | None], models: list[Signature | None]) -> Array:
    """Gives the terms as (probes, models, 3). They are 0 where either has no features."""

    def compare(batch: list[Signature | None]) -> list[list[Array]]:
        return [[terms(one, m) if one and m else np.zeros(3) for m in models] for one in batch]

    size = -(-len(probes) // BATCHES)
    batches = [probes[start : start + size] for start in range(0, len(probes), size)]
    return np.concatenate(spread(compare, batches, "batches"))


def judge(table: Array, who: Array, owners: Array) -> Verdicts:
    """`who` gives each probe's person and `owners` each model's. Everybody is enrolled."""
    same, compared = who[:, None] == owners, table.any(axis=-1)
    margins = np.empty(same.shape)
    for tested in halves(owners.max() + 1):
        testing = np.isin(who, tested)
        pairs = compared & ~testing[:, None] & ~np.isin(owners, tested)
        if same[pairs].any() and not same[pairs].all():
            fit = fitted(table[pairs], same[pairs])
        else:
            note("too few faces have features to fit on: equal weights, and no threshold")
            fit = UNFITTED
        margins[testing] = table[testing] @ fit.weights - fit.threshold
    own, other = best_of_each(np.where(compared, margins, -np.inf), same)
    return Verdicts((own > other) & (own > 0), own > other, other <= 0)


def best_of_each(scores: Array, same: Array) -> tuple[Array, Array]:
    """Gives each probe's best score with its own person's models, and with anyone else's."""
    return np.where(same, scores, -np.inf).max(axis=1), np.where(same, -np.inf, scores).max(axis=1)
