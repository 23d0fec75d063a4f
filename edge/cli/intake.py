"""From people's photos to their enrolment faces, for every command that takes photos in."""

from collections.abc import Iterator
from pathlib import Path

from edge.cli.output import Problems, note, progress
from edge.errors import InputError
from edge.recognition.archive import Trained
from edge.recognition.enrolment import Faces, of_one_person, require_few_enough
from edge.recognition.recogniser import Recogniser
from edge.recognition.stills import enrolment_face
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
) -> Iterator[tuple[str, Faces]]:
    """Each person who has a usable photo, with their distinct faces."""
    for typed, photos in progress(people.items(), "people"):
        faces: dict[bytes, str] = {}
        with problems.reported():
            name = clean_name(typed)
            require_few_enough(name, len(photos))
            for photo in progress(photos, "photos"):
                with problems.reported():
                    faces.setdefault(enrolment_face(photo, recogniser), str(photo))
            if not faces and len(photos) != 1:
                raise InputError(f"{name}: not enrolled, because no photo was usable")
        if faces:
            yield name, faces


def trained(
    people: dict[str, list[Path]], recogniser: Recogniser, problems: Problems
) -> Iterator[Trained]:
    """Each person's template, for work that has no store."""
    for name, faces in faces_of(people, recogniser, problems):
        if kept := of_one_person(name, faces, [], recogniser, problems.report):
            template = recogniser.train(list(kept.values()))
            yield Trained(name, {face: faces[face] for face in kept}, template)
