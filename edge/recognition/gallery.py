"""The enrolled people in memory, and whom a face matches among them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from edge.access.decision import Person, Reason
from edge.arrays import Array
from edge.masks.cmqe import Masks
from edge.recognition.recogniser import Recogniser

CANDIDATES = 5


class Candidate(NamedTuple):
    person: Person
    score: float


@dataclass(frozen=True)
class Match:
    verdict: Person | Reason  # who it is, or why nobody is named
    candidates: list[Candidate]  # the best first


class Gallery:
    def __init__(self, recogniser: Recogniser, templates: dict[Person, Array]) -> None:
        self._recogniser = recogniser
        self._people = list(templates)
        self._masks = Masks(list(templates.values())) if templates else None

    def match(self, descriptors: Array) -> Match:
        if self._masks is None:
            return Match(Reason.UNKNOWN, [])
        calibration = self._recogniser.calibration
        scores = calibration.scores(self._recogniser.likeness(descriptors, self._masks))
        order = np.argsort(-scores)[:CANDIDATES]
        best, *others = ranked = [Candidate(self._people[i], float(scores[i])) for i in order]
        if not best.score >= calibration.threshold:  # so that NaN names nobody
            return Match(Reason.UNKNOWN, ranked)
        if others and best.score - others[0].score < calibration.margin:
            return Match(Reason.AMBIGUOUS, ranked)
        return Match(best.person, ranked)
