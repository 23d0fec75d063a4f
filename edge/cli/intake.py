"""From people's photos to their enrolment faces, for every command that takes photos in."""

from collections.abc import Iterator
from pathlib import Path

from edge.cli.output import Problems, progress
from edge.errors import InputError
from edge.recognition.enrolment import require_few_enough
from edge.recognition.stills import enrolment_face
from edge.store.names import clean_name
from edge.vision.locator import Locator


def faces_of(
    people: dict[str, list[Path]], locator: Locator, problems: Problems
) -> Iterator[tuple[str, list[bytes]]]:
    """Each person who has a usable photo, with their distinct faces."""
    for typed, photos in progress(people.items(), "people"):
        faces = []
        with problems.reported():
            name = clean_name(typed)
            require_few_enough(name, len(photos))
            for photo in progress(photos, "photos"):
                with problems.reported():
                    faces.append(enrolment_face(photo, locator))
            if not faces and len(photos) > 1:
                raise InputError(f"{name}: not enrolled, because no photo was usable")
        if faces:
            yield name, list(dict.fromkeys(faces))
