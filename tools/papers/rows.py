"""A row is one line of a table."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Row(NamedTuple):
    method: str
    correct: int
    total: int


def tally(method: str, outcomes: ArrayLike) -> Row:
    return Row(method, int(np.count_nonzero(outcomes)), int(np.size(outcomes)))
