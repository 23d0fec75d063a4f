"""Faces in photos, which are framed less predictably than the door's own view."""

from pathlib import Path

from edge.arrays import Picture
from edge.errors import InputError
from edge.recognition.crops import make_crop
from edge.vision.face import Face
from edge.vision.locator import SCAN_PIXELS, Locator
from edge.vision.photos import read_photo

SIMILAR_SIZE = 0.7
LEAST_SIZE = 36  # pixels


def faces_in_photo(picture: Picture, locator: Locator) -> list[Face]:
    """The largest first. Where there is no near face, it looks again for far ones."""
    faces = locator.faces(picture) or locator.faces(picture, 6 * SCAN_PIXELS)
    return [face for face in faces if face.size >= LEAST_SIZE]


def enrolment_face(photo: Path, locator: Locator) -> bytes:
    picture = read_photo(photo)
    try:
        return sole_face(picture, locator)
    except InputError as error:
        raise InputError(f"{photo}: {error}") from None


def sole_face(picture: Picture, locator: Locator) -> bytes:
    """The crop of the one person whom a picture is of."""
    faces = faces_in_photo(picture, locator)
    if not faces:
        raise InputError("no face found")
    if len(faces) > 1 and faces[1].size > SIMILAR_SIZE * faces[0].size:
        raise InputError("two faces of similar size; crop the photo to one")
    return make_crop(picture, faces[0])
