"""From people's photos to their enrolment faces, for every command that takes photos in."""

from collections.abc import Iterator
from pathlib import Path

from edge.admin.enrolment import Studied, of_one_person, require_few_enough
from edge.cli.output import Problems, note, progress
from edge.errors import InputError
from edge.formats.gallery import Trained
from edge.recognition.recogniser import Recogniser, Views
from edge.recognition.stills import enrolment_face
from edge.recognition.workers import on_every_core
from edge.store.names import clean_name
from edge.vision.photos import entries, people_in


def people_to_enrol(folder: Path) -> dict[str, list[Path]]:
    people = people_in(folder)
    for path in entries(folder):
        if path.name not in people:
            note(f"{path}: left out, since it is not a sub-folder with photos")
    return people


def faces_of(
    people: dict[str, list[Path]], recogniser: Recogniser, problems: Problems
) -> Iterator[tuple[str, Studied]]:
    """Each person who has a usable photo, with their distinct faces."""

    def extract(photo: Path) -> tuple[bytes, Views] | InputError:
        try:
            face = enrolment_face(photo, recogniser)
        except InputError as error:
            return error
        return face, recogniser.extract(face)

    accepted = []
    for typed, photos in people.items():
        with problems.reported():
            require_few_enough(name := clean_name(typed), len(photos))
            accepted.append((name, photos))
    results = on_every_core(extract, [photo for _, photos in accepted for photo in photos])
    for name, photos in progress(accepted, "people"):
        faces = Studied()
        for photo in progress(photos, "photos"):
            if isinstance(result := next(results), InputError):
                problems.report(result)
            else:
                faces.setdefault(result[0], str(photo))
                faces.views.setdefault(*result)
        if faces:
            yield name, faces
        elif len(photos) != 1:
            problems.report(InputError(f"{name}: not enrolled, because no photo was usable"))


def trained(
    people: dict[str, list[Path]], recogniser: Recogniser, problems: Problems
) -> Iterator[Trained]:
    """Each person's template, for work that has no store."""

    def train(person: tuple[str, Studied]) -> tuple[Trained, list[InputError]]:
        name, faces = person
        refusals: list[InputError] = []
        kept = of_one_person(name, faces, faces.views, [], recogniser, refusals.append)
        template = recogniser.train(list(kept.values())) if kept else None
        return Trained(name, {face: faces[face] for face in kept}, template), refusals

    for person, refusals in on_every_core(train, faces_of(people, recogniser, problems)):
        for refusal in refusals:
            problems.report(refusal)
        if person.faces:
            yield person
