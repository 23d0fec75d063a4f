"""The enrolled people in memory, and whom a face matches among them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from edge.access.person import Person
from edge.access.policy import Security
from edge.access.reasons import Reason
from edge.recognition.index import Index
from edge.recognition.recogniser import Probe, Recogniser, is_legible_template

CANDIDATES = 5
SHORTLIST = 8  # people whose templates are searched, whatever the gallery's size
MAX_LIKELY = 3  # and their twins; each is one more PIN that a guess could hit


class Candidate(NamedTuple):
    person: Person
    score: float


@dataclass(frozen=True)
class Match:
    certain: Person | None  # enough alone
    likely: tuple[Person, ...]  # whose PIN or card would be taken, the best first
    reason: Reason  # recognised, pin_needed, ambiguous or unknown; or why there was no probe
    candidates: Sequence[Candidate] = ()  # the best first
    clearance: float = 0  # by which a certain score could fall, if nobody else is likely

    @staticmethod
    def nobody(reason: Reason, candidates: Sequence[Candidate] = ()) -> "Match":
        return Match(None, (), reason, candidates)


class Gallery:
    """Index vectors say whose templates to search."""

    def __init__(self, recogniser: Recogniser, templates: Mapping[Person, bytes]) -> None:
        self.recogniser, self._index = recogniser, Index(recogniser.index_size)
        self._templates: dict[str, bytes] = {}
        self.revision = 0  # it rises with each change
        for person, template in templates.items():
            self.put(person, template)

    def __len__(self) -> int:
        return len(self._index)

    def put(self, person: Person, template: bytes) -> None:
        self.revision += 1
        self._templates[person.token] = template
        self._index.put(person, self.recogniser.index_vector(template))

    def discard(self, token: str) -> None:
        self.revision += 1
        self._templates.pop(token, None)
        self._index.discard(token)

    def match(
        self,
        probe: Probe,
        security: Security = Security.STANDARD,
        among: Person | None = None,
        shortlist: int = SHORTLIST,
    ) -> Match:
        """Finds whom the face is most like.

        With `among`, it says only whether the face is likely that person's, and nobody is certain.
        """
        if among:
            people = [person] if (person := self._index.get(among.token)) else []
        else:
            if not self.recogniser.cmqe.model.projection:  # the index is of projected descriptors
                shortlist = len(self)
            people = self._index.nearest(self.recogniser.query_vector(probe), shortlist)
        templates = {person: each for person in people if (each := self._template(person))}
        if not templates:
            return Match.nobody(Reason.UNKNOWN)
        return self._judge(probe, templates, security, alone=among is not None)

    def _template(self, person: Person) -> bytes | None:
        return self._templates.get(person.token)

    def _judge(
        self, probe: Probe, templates: Mapping[Person, bytes], security: Security, alone: bool
    ) -> Match:
        calibration, people = self.recogniser.calibration, list(templates)
        trusted = calibration.trusted_among(len(self), security)
        (enrolled,), (best,) = self.recogniser.similarity([probe], [*templates.values()], trusted)
        size = 1 if alone else len(self)
        best = np.maximum(enrolled, best - calibration.learned_charge)
        enrolled, scores = calibration.scores(np.stack([enrolled, best]), size)
        order = np.argsort(-scores).tolist()
        candidates = [Candidate(people[i], float(scores[i])) for i in order[:CANDIDATES]]
        # A learned look can make its person certain, but gives a stranger no second way to a PIN.
        passes = enrolled >= calibration.likely[security]
        leaders, threshold = [], calibration.certain_among(size, security)
        if scores[order[0]] >= threshold:  # NaN names nobody
            leaders = [i for i in order if scores[order[0]] - scores[i] < calibration.margin]
        likely = [people[i] for i in order if passes[i] or i in leaders][:MAX_LIKELY]
        if not likely:
            return Match.nobody(Reason.UNKNOWN, candidates)
        if alone:
            return Match(None, tuple(likely), Reason.PIN_NEEDED, candidates)
        likely += [twin for person in likely for twin in self._index.twins_of(person)]
        certain, reason = None, Reason.PIN_NEEDED
        is_legible = is_legible_template(templates[likely[0]])
        if leaders and is_legible and not likely[0].twin:
            certain = likely[0] if len(leaders) == 1 else None
            reason = Reason.RECOGNISED if certain else Reason.AMBIGUOUS
        clearance = 0.0
        if certain and len(likely) == 1:
            rivals = [each.score + calibration.margin for each in candidates[1:]]
            clearance = candidates[0].score - max([threshold, *rivals])
        return Match(certain, tuple(dict.fromkeys(likely)), reason, candidates, clearance)
