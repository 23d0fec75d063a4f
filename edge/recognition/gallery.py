"""The enrolled people in memory, and whom a face matches among them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from edge.access.decision import Person, Reason
from edge.access.policy import Security
from edge.arrays import Array
from edge.recognition.calibration import RIVALS, Calibration
from edge.recognition.index import Sketches
from edge.recognition.recogniser import Probe, Recogniser

CANDIDATES = 5
SHORTLIST = 6
_BATCH = 32  # people whose SOMs are unpacked at once


class Candidate(NamedTuple):
    person: Person
    score: float


@dataclass(frozen=True)
class Match:
    verdict: Person | Reason  # who it is, or why nobody is named
    candidates: list[Candidate]  # the best first

    def agrees_with(self, other: "Match") -> bool:
        named = self.verdict is not Reason.UNKNOWN
        same_best = self.candidates[0].person == other.candidates[0].person
        return self.verdict == other.verdict and (same_best or not named)


class Gallery:
    """Sketches say whose SOMs to search. The rest are left out only if they could not matter."""

    def __init__(self, recogniser: Recogniser, templates: Mapping[Person, bytes]) -> None:
        self._recogniser, self._sketches = recogniser, Sketches(recogniser.sketch_size)
        self._templates: dict[int, bytes] = {}
        self.replace(templates)

    def __len__(self) -> int:
        return len(self._sketches.people)

    def replace(self, templates: Mapping[Person, bytes]) -> None:
        self._sketches = Sketches(self._recogniser.sketch_size)
        self._templates = {person.id: template for person, template in templates.items()}
        for person, template in templates.items():
            self._sketches.put(person, self._recogniser.sketch(template))

    def match(
        self, probe: Probe, security: Security = Security.STANDARD, shortlist: int = SHORTLIST
    ) -> Match:
        """The shortlist doubles until the verdict no longer depends on those who are off it."""
        if not self._recogniser.model.projection:  # sketches are of projected descriptors
            shortlist = len(self)
        guide = self._recogniser.guide(probe)
        known: dict[Person, float] = {}
        while len(self):
            guesses = self._sketches @ guide
            rows = _highest(guesses, shortlist + RIVALS + 1)
            people = [self._sketches.people[row] for row in rows]
            if not self._measure(probe, people[:shortlist], known):
                continue
            similarity = np.array([known[person] for person in people[:shortlist]])
            rules = len(self), self._recogniser.calibration, security
            match = judge(people, similarity, *rules)
            if shortlist >= len(people):
                return match
            # At their ceilings, the next person could win, and the next few could raise the bar.
            bounds = np.concatenate([similarity, self._ceilings(guesses[rows], similarity)])
            cases = bounds[: shortlist + 1], bounds
            if all(judge(people, case, *rules).agrees_with(match) for case in cases):
                return match
            shortlist *= 2
        return Match(Reason.UNKNOWN, [])

    def _template(self, person: Person) -> bytes | None:
        return self._templates.get(person.id)

    def _measure(self, probe: Probe, people: list[Person], known: dict[Person, float]) -> bool:
        """Adds their likenesses to `known`; or drops whoever has gone meanwhile, and says False."""
        new = [person for person in people if person not in known]
        for start in range(0, len(new), _BATCH):
            templates = {}
            for person in new[start : start + _BATCH]:
                if template := self._template(person):
                    templates[person] = template
                else:
                    self._sketches.discard(person.id)
            if templates:
                similarity = self._recogniser.index(list(templates.values()))(probe)
                known.update(zip(templates, similarity.tolist(), strict=True))
        return all(person in known for person in new)

    def _ceilings(self, guesses: Array, similarity: Array) -> Array:
        """The most that the people after the shortlist can have, by how its own guesses fared."""
        errors = similarity - guesses[: len(similarity)]
        usual = (errors.sum() - errors[similarity.argmax()]) / (len(errors) - 1)  # of the rivals
        return guesses[len(similarity) :] + usual + self._recogniser.slack


def judge(
    people: list[Person], similarity: Array, size: int, calibration: Calibration, security: Security
) -> Match:
    """From the likenesses of the first `people`, who are the best of a gallery of `size`."""
    scores = calibration.scores(similarity, size)
    order = np.argsort(-scores)[:CANDIDATES].tolist()
    best, *others = ranked = [Candidate(people[i], float(scores[i])) for i in order]
    if not best.score >= calibration.thresholds[security]:  # so that NaN names nobody
        return Match(Reason.UNKNOWN, ranked)
    if best.person.twin:
        return Match(Reason.PIN_NEEDED, ranked)
    if others and best.score - others[0].score < calibration.margin:
        return Match(Reason.AMBIGUOUS, ranked)
    return Match(best.person, ranked)


def _highest(values: Array, count: int) -> list[int]:
    """The places of the `count` highest, in order."""
    places = np.argpartition(-values, min(count, len(values)) - 1)[:count]
    return places[np.argsort(-values[places])].tolist()
