"""The protocols on single photos: whole files in, through the product's own code."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from edge.access.decision import Person, Reason
from edge.arrays import Array
from edge.cli.intake import faces_of
from edge.cli.output import Problems, progress
from edge.errors import InputError
from edge.recognition.gallery import Gallery, Match
from edge.recognition.recogniser import Recogniser
from edge.recognition.stills import faces_in_photo
from edge.vision.photos import read_photo
from tools.datasets import Subject, halves
from tools.protocols.rates import Rate


def describe_photo(photo: Path, recogniser: Recogniser) -> Array | None:
    with suppress(InputError):
        picture = read_photo(photo)
        for face in faces_in_photo(picture, recogniser.locator):
            return recogniser.describe(picture, face)
    return None


class Stills:
    """A set's templates and descriptors, made once. Whoever cannot be enrolled is always missed."""

    def __init__(self, subjects: list[Subject], recogniser: Recogniser) -> None:
        self.subjects, self._recogniser = subjects, recogniser
        self.templates = {
            index: recogniser.train(faces)
            for index, subject in enumerate(progress(subjects, "people"))
            for _, faces in faces_of(
                {subject.name: subject.enrolment}, recogniser.locator, Problems()
            )
        }
        files = [file for subject in subjects for file in subject.files]
        self.descriptors = {
            file: describe_photo(file, recogniser) for file in progress(files, "photos")
        }

    def gallery(self, people: Iterable[int]) -> Gallery:
        templates = {
            Person(index, self.subjects[index].name): self.templates[index]
            for index in people
            if index in self.templates
        }
        return Gallery(self._recogniser, templates)

    def residents(self) -> tuple[Rate, Rate]:
        """Rank-1 and missed, with everyone enrolled."""
        everyone = len(self.subjects)
        gallery = self.gallery(range(everyone))
        first, missed = Rate("rank-1", everyone), Rate("missed", everyone)
        for index, subject in enumerate(self.subjects):
            person = Person(index, subject.name)
            for probe in subject.probes:
                match = _match(gallery, self.descriptors[probe])
                first.add(subject.name, [each.person for each in match.candidates[:1]] == [person])
                missed.add(subject.name, match.verdict != person)
        return first, missed

    def strangers(self) -> Rate:
        """Each half's every file, against the other half."""
        one, other = halves(len(self.subjects))
        admitted = Rate("strangers admitted", len(one))
        for enrolled, outside in (one, other), (other, one):
            self._probe(self.gallery(enrolled), outside, admitted)
        return admitted

    def strangers_at_small_doors(self, size: int) -> Rate:
        """As `strangers`, with the people dealt into galleries of `size`."""
        order = np.random.default_rng(0).permutation(len(self.subjects)).tolist()
        admitted = Rate(f"strangers admitted, galleries of {size}", size)
        for start in range(0, len(order) - size + 1, size):
            enrolled = order[start : start + size]
            self._probe(self.gallery(enrolled), order[:start] + order[start + size :], admitted)
        return admitted

    def outsiders(self, photos: dict[Path, Array | None]) -> Rate:
        """Photos of people from elsewhere, one each, against everyone."""
        gallery = self.gallery(range(len(self.subjects)))
        admitted = Rate("outsiders admitted", len(self.subjects))
        for photo, descriptors in photos.items():
            admitted.add(photo.name, isinstance(_match(gallery, descriptors).verdict, Person))
        return admitted

    def _probe(self, gallery: Gallery, outside: Iterable[int], admitted: Rate) -> None:
        for subject in (self.subjects[index] for index in outside):
            for file in subject.files:
                verdict = _match(gallery, self.descriptors[file]).verdict
                admitted.add(subject.name, isinstance(verdict, Person))


def _match(gallery: Gallery, descriptors: Array | None) -> Match:
    return Match(Reason.NO_FACE, []) if descriptors is None else gallery.match(descriptors)
