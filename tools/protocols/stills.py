"""The protocols on single photos: whole files in, through the product's own code."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from edge.access.decision import Person
from edge.access.policy import Security
from edge.cli.intake import trained
from edge.cli.output import Problems, progress
from edge.errors import InputError
from edge.formats.gallery import Trained
from edge.recognition.gallery import Gallery
from edge.recognition.recogniser import Recogniser
from edge.recognition.stills import Sighting, match_photo, sight
from edge.recognition.workers import on_every_core
from edge.vision.photos import read_photo
from tools.datasets import Subject, halves
from tools.protocols.crowd import crowd_of
from tools.protocols.rates import Rate

Sightings = Mapping[Path, Sighting | None]


def sightings(photos: list[Path], recogniser: Recogniser) -> Sightings:
    def seen(photo: Path) -> Sighting | None:
        try:
            return sight(read_photo(photo), recogniser)
        except InputError:
            return None

    return dict(zip(photos, on_every_core(seen, progress(photos, "photos")), strict=True))


def crowd_templates(photos: list[Path], count: int, recogniser: Recogniser) -> list[bytes]:
    """The first `count` that can be enrolled, of people who have one photo each."""
    return [person.template or b"" for person in crowd_of(photos, count, recogniser)]


def outsiders_admitted(seen: Sightings, gallery: Gallery, security: Security, rate: Rate) -> Rate:
    """Photos of people from elsewhere, one each."""
    for photo, sighting in seen.items():
        rate.add(photo.name, isinstance(match_photo(sighting, gallery, security).verdict, Person))
    return rate


class Stills:
    """A set's templates and probes, made once. Whoever cannot be enrolled is always missed."""

    def __init__(
        self,
        subjects: list[Subject],
        recogniser: Recogniser,
        security: Security = Security.STANDARD,
    ) -> None:
        self.subjects, self.security, self._recogniser = subjects, security, recogniser
        self.templates: dict[int, bytes] = {}
        self.refused = Rate("enrolment photos refused")

        def train(subject: Subject) -> list[Trained]:
            return list(trained({subject.name: subject.enrolment}, recogniser, Problems()))

        for index, enrolled in enumerate(on_every_core(train, progress(subjects, "people"))):
            (name, _, photos, _), kept = subjects[index], 0
            for _, faces, template in enrolled:
                self.templates[index], kept = template or b"", len(faces)
            distinct = len({photo.read_bytes() for photo in photos})
            self.refused.outcomes[name] = [place >= kept for place in range(distinct)]
        self.sightings = sightings([file for each in subjects for file in each.files], recogniser)

    def gallery(self, people: Iterable[int], crowd: Sequence[bytes] = ()) -> Gallery:
        templates = {self._person(i): self.templates[i] for i in people if i in self.templates}
        others = {Person(i, ""): template for i, template in enumerate(crowd, len(self.subjects))}
        return Gallery(self._recogniser, templates | others)

    def residents(self, crowd: Sequence[bytes] = ()) -> tuple[Rate, Rate]:
        """Rank-1 and missed, with everyone enrolled, and `crowd` too."""
        gallery, size = self.gallery(self.templates, crowd), len(self.subjects) + len(crowd)
        label = ", synthetic gallery" if crowd else ""
        first, missed = Rate(f"rank-1{label}", size), Rate(f"missed{label}", size)
        for index, subject in enumerate(self.subjects):
            person = self._person(index)
            for probe in subject.probes:
                match = match_photo(self.sightings[probe], gallery, self.security)
                first.add(subject.name, [each.person for each in match.candidates[:1]] == [person])
                missed.add(subject.name, match.verdict != person)
        return first, missed

    def strangers(self) -> Rate:
        """Each half's every file, against the other half."""
        one, other = halves(len(self.subjects))
        admitted = Rate("strangers admitted", len(one))
        for enrolled, outside in (one, other), (other, one):
            self._probe(enrolled, outside, admitted)
        return admitted

    def at_small_doors(self, size: int) -> tuple[Rate, Rate]:
        """Missed and strangers admitted, with the people dealt into galleries of `size`."""
        order = np.random.default_rng(0).permutation(len(self.subjects)).tolist()
        missed = Rate(f"missed, galleries of {size}", size)
        admitted = Rate(f"strangers admitted, galleries of {size}", size)
        for start in range(0, len(order) - size + 1, size):
            enrolled = order[start : start + size]
            gallery = self.gallery(enrolled)
            for index in enrolled:
                for probe in self.subjects[index].probes:
                    verdict = match_photo(self.sightings[probe], gallery, self.security).verdict
                    missed.add(self.subjects[index].name, verdict != self._person(index))
            self._probe(enrolled, order[:start] + order[start + size :], admitted)
        return missed, admitted

    def _probe(self, enrolled: Sequence[int], outside: Iterable[int], admitted: Rate) -> None:
        if not self.templates.keys() & enrolled:
            return  # an empty gallery admits nobody, and proves nothing
        gallery = self.gallery(enrolled)
        for subject in (self.subjects[index] for index in outside):
            for file in subject.files:
                verdict = match_photo(self.sightings[file], gallery, self.security).verdict
                admitted.add(subject.name, isinstance(verdict, Person))

    def _person(self, index: int) -> Person:
        return Person(index, self.subjects[index].name)
