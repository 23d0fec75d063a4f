"""The protocols on single photos take whole files through the product's own code."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge.access.person import Person
from edge.access.policy import Security
from edge.arrays import Array
from edge.errors import InputError
from edge.recognition.gallery import Gallery, Match
from edge.recognition.recogniser import Recogniser, Views
from edge.recognition.same_person import odd_ones_out
from edge.recognition.stills import Sighting, match_photo, sight
from edge.recognition.workers import on_every_core
from edge.terminal import progress
from edge.training.intake import NewFace, photo_face, sort_out
from edge.vision.photos import read_photo
from tools.datasets import Subject, halves
from tools.protocols.rates import Rate

Sightings = Mapping[Path, Sighting | None]


class Enrolled(NamedTuple):
    crops: list[bytes]
    views: list[Views]
    template: bytes


def enrolment_faces(photos: Sequence[Path], recogniser: Recogniser) -> dict[bytes, Views]:
    """Gives the distinct faces that are fit to enrol."""
    faces, _ = sort_out([_offered(photo, recogniser) for photo in photos])
    return {face.crop: face.views for face in faces}


def _offered(photo: Path, recogniser: Recogniser) -> NewFace | InputError:
    try:
        return photo_face(photo, recogniser)
    except InputError as error:
        return error


def enrol(photos: Sequence[Path], recogniser: Recogniser) -> Enrolled | None:
    """Enrols as the product would, and leaves out the photos that it refuses."""
    faces = enrolment_faces(photos, recogniser)
    odd = odd_ones_out(list(faces.values()), [], recogniser)
    crops = [crop for place, crop in enumerate(faces) if place not in odd]
    views = [faces[crop] for crop in crops]
    return Enrolled(crops, views, recogniser.train(views)) if crops else None


def sighting_of(photo: Path, recogniser: Recogniser) -> Sighting | None:
    try:
        return sight(read_photo(photo), recogniser)
    except InputError:
        return None


def sightings(photos: list[Path], recogniser: Recogniser) -> Sightings:
    seen = on_every_core(lambda photo: sighting_of(photo, recogniser), progress(photos, "photos"))
    return dict(zip(photos, seen, strict=True))


def numbered(number: int, name: str = "") -> Person:
    return Person(f"{number:032x}", number, name)


def similarities(seen: Sightings, templates: Sequence[bytes], recogniser: Recogniser) -> Array:
    """Gives (photos, people). A face that is not found, or is refused, is like nobody."""
    fit = {row: s.probe for row, s in enumerate(seen.values()) if s and not s.quality_issue}
    table = np.full((len(seen), len(templates)), -1, np.float32)
    if fit and templates:
        table[list(fit)] = recogniser.similarity(list(fit.values()), templates).enrolled
    return table


def outsiders_admitted(seen: Sightings, gallery: Gallery, security: Security, rate: Rate) -> Rate:
    """Photos of people from elsewhere, one each."""
    for photo, sighting in seen.items():
        rate.add(photo.name, match_photo(sighting, gallery, security).certain is not None)
    return rate


class Stills:
    """This makes a set's templates and probes once. Whoever cannot be enrolled is always missed."""

    def __init__(
        self,
        subjects: list[Subject],
        recogniser: Recogniser,
        security: Security = Security.STANDARD,
    ) -> None:
        self.subjects, self.security, self.recogniser = subjects, security, recogniser
        self.enrolled: dict[int, Enrolled] = {}
        self.refused = Rate("enrolment photos refused")
        people = on_every_core(
            lambda s: enrol(s.enrolment, recogniser), progress(subjects, "people")
        )
        for index, (subject, enrolled) in enumerate(zip(subjects, people, strict=True)):
            if enrolled:
                self.enrolled[index] = enrolled
            distinct = len({photo.read_bytes() for photo in subject.enrolment})
            for place in range(distinct):
                self.refused.add(subject.name, not enrolled or place >= len(enrolled.crops))
        self.sightings = sightings([file for each in subjects for file in each.files], recogniser)

    def gallery(self, people: Iterable[int], crowd: Sequence[bytes] = ()) -> Gallery:
        templates = {
            self.person(i): self.enrolled[i].template for i in people if i in self.enrolled
        }
        others = {numbered(i): template for i, template in enumerate(crowd, len(self.subjects))}
        return Gallery(self.recogniser, templates | others)

    def residents(self, crowd: Sequence[bytes] = ()) -> tuple[Rate, Rate, Rate]:
        """Gives rank-1, misses by face alone and misses with the PIN, with `crowd` enrolled."""
        gallery, size = self.gallery(self.enrolled, crowd), len(self.subjects) + len(crowd)
        label = ", synthetic gallery" if crowd else ""
        first, missed, with_pin = (
            Rate(measure + label, size) for measure in ("rank-1", "missed", "missed with the PIN")
        )
        for index, subject in enumerate(self.subjects):
            person = self.person(index)
            for match in (self.match(probe, gallery) for probe in subject.probes):
                first.add(subject.name, [each.person for each in match.candidates[:1]] == [person])
                missed.add(subject.name, match.certain != person)
                with_pin.add(subject.name, person not in match.likely)
        return first, missed, with_pin

    def strangers(self) -> Rate:
        """Tries every file of each half against the other half."""
        one, other = halves(len(self.subjects))
        admitted = Rate("strangers admitted", len(one))
        for enrolled, outside in (one, other), (other, one):
            self.probe_strangers(self.gallery(enrolled), outside, admitted)
        return admitted

    @cached_property
    def impostor_similarities(self) -> Array:
        """Gives each enrolled person's files against everyone else, as (files, people - 1)."""
        templates = [each.template for each in self.enrolled.values()]
        rows = []
        for column, index in enumerate(self.enrolled):
            seen = {file: self.sightings[file] for file in self.subjects[index].files}
            rows.append(np.delete(similarities(seen, templates, self.recogniser), column, axis=1))
        return np.concatenate(rows)

    def pairs_passed(self) -> tuple[Rate, Rate]:
        """Says how often a stranger's face would do for one given person, whose PIN they have."""
        table, calibration = self.impostor_similarities, self.recogniser.calibration
        names = [self.subjects[i].name for i in self.enrolled for _ in self.subjects[i].files]
        among = Rate("pairs likely", table.shape[1]), calibration.scores(table)
        alone = (
            Rate("pairs likely, galleries of 1", 1),
            calibration.scores(table[..., None])[..., 0],
        )
        for rate, scores in among, alone:
            for name, passes in zip(
                names, scores >= calibration.likely[self.security], strict=True
            ):
                rate.outcomes.setdefault(name, []).extend(passes.tolist())
        return among[0], alone[0]

    def at_small_doors(self, size: int) -> tuple[Rate, Rate]:
        """Counts misses and admitted strangers, with people dealt into galleries of `size`."""
        order = np.random.default_rng(0).permutation(len(self.subjects)).tolist()
        missed = Rate(f"missed, galleries of {size}", size)
        admitted = Rate(f"strangers admitted, galleries of {size}", size)
        for start in range(0, len(order) - size + 1, size):
            enrolled = order[start : start + size]
            gallery = self.gallery(enrolled)
            for index in enrolled:
                for probe in self.subjects[index].probes:
                    certain = self.match(probe, gallery).certain
                    missed.add(self.subjects[index].name, certain != self.person(index))
            self.probe_strangers(gallery, order[:start] + order[start + size :], admitted)
        return missed, admitted

    def probe_strangers(self, gallery: Gallery, outside: Iterable[int], admitted: Rate) -> None:
        if not len(gallery):
            return  # an empty gallery admits nobody, and proves nothing
        for subject in (self.subjects[index] for index in outside):
            for file in subject.files:
                admitted.add(subject.name, self.match(file, gallery).certain is not None)

    def match(self, file: Path, gallery: Gallery) -> Match:
        return match_photo(self.sightings[file], gallery, self.security)

    def person(self, index: int) -> Person:
        return numbered(index, self.subjects[index].name)
