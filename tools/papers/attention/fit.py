"""Finds the weights and threshold of Fit = a1 T1 + a2 T2 + a3 T3, which the paper does not give."""

from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from edge.arrays import Array

FALSE_MATCHES = 0.01  # the share of comparisons between two people that pass the threshold


class Fit(NamedTuple):
    weights: Array  # (3,)
    threshold: float


UNFITTED = Fit(np.full(3, 1 / 3), 0)


def fitted(terms: Array, same: Array) -> Fit:
    """From (pairs, 3) terms, and whether each pair is of one person; both kinds must be there."""
    spread = terms.std(axis=0) + 1e-9
    regression = LogisticRegression(class_weight="balanced").fit(terms / spread, same)
    weights = regression.coef_[0].clip(0) / spread  # agreement never counts against a match
    weights /= weights.sum() + 1e-9
    return Fit(weights, float(np.quantile(terms[~same] @ weights, 1 - FALSE_MATCHES)))
