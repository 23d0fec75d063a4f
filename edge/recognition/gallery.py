"""The enrolled people in memory, and whom a face matches among them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from edge.access.decision import Person, Reason
from edge.access.policy import Security
from edge.recognition.recogniser import Index, Probe, Recogniser

CANDIDATES = 5
SHELF = 64  # people to an index, so that a change rebuilds little


class Candidate(NamedTuple):
    person: Person
    score: float


@dataclass(frozen=True)
class Match:
    verdict: Person | Reason  # who it is, or why nobody is named
    candidates: list[Candidate]  # the best first


class Gallery:
    def __init__(self, recogniser: Recogniser, templates: Mapping[Person, bytes]) -> None:
        self._recogniser = recogniser
        self._indexes: dict[tuple[bytes, ...], Index] = {}
        self.replace(templates)

    def replace(self, templates: Mapping[Person, bytes]) -> None:
        shelves = defaultdict(list)
        for person in sorted(templates):
            shelves[person.id // SHELF].append(templates[person])
        self._people = sorted(templates)
        self._shelves = [tuple(shelf) for shelf in shelves.values()]
        self._indexes = {
            shelf: self._indexes.get(shelf) or self._recogniser.index(shelf)
            for shelf in self._shelves
        }

    def match(self, probe: Probe, security: Security = Security.STANDARD) -> Match:
        if not self._people:
            return Match(Reason.UNKNOWN, [])
        calibration = self._recogniser.calibration
        likeness = np.concatenate([self._indexes[shelf](probe) for shelf in self._shelves])
        scores = calibration.scores(likeness)
        order = np.argsort(-scores)[:CANDIDATES]
        best, *others = ranked = [Candidate(self._people[i], float(scores[i])) for i in order]
        if not best.score >= calibration.thresholds[security]:  # so that NaN names nobody
            return Match(Reason.UNKNOWN, ranked)
        if best.person.twin:
            return Match(Reason.PIN_NEEDED, ranked)
        if others and best.score - others[0].score < calibration.margin:
            return Match(Reason.AMBIGUOUS, ranked)
        return Match(best.person, ranked)
