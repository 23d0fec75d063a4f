"""Faces in photos, which are framed less predictably than the door's own view."""

import threading
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from edge.access.policy import Security
from edge.access.reasons import Reason
from edge.arrays import Picture
from edge.errors import InputError
from edge.recognition.crops import make_crop
from edge.recognition.gallery import Gallery, Match
from edge.recognition.orientation import turn_in_words, turn_needed
from edge.recognition.recogniser import FaceDetector, Probe, Recogniser
from edge.vision.face import Face
from edge.vision.photos import read_photo_and_scale

SIMILAR_SIZE = 0.7
MIN_SIZE = 36  # pixels
_LARGE_PHOTO = threading.Lock()
_ISSUES = {
    Reason.NO_FACE: "no face found",
    Reason.TOO_DARK: "the face is too dark",
    Reason.NOT_FACING: "the face is turned away",
    Reason.BLURRED: "the face is blurred",
}


class Sighting(NamedTuple):
    face: Face
    probe: Probe
    quality_issue: Reason | None


def read_in_turn(photo: Path) -> tuple[Picture, float]:
    """Reads a photo on any thread, but large ones only one at a time.

    Only a JPEG shrinks as it is decoded, and several large others would fill a Pi.
    """
    try:
        large = photo.suffix.lower() not in (".jpg", ".jpeg") and photo.stat().st_size > 1 << 20
    except (OSError, ValueError):
        large = False  # reading it will say what is wrong
    with _LARGE_PHOTO if large else nullcontext():
        return read_photo_and_scale(photo)


def faces_in_photo(picture: Picture, detector: FaceDetector) -> list[Face]:
    """Finds the faces, the largest first. Where none is near, it looks again for far ones."""
    faces = detector.faces(picture) or detector.faces(picture, closer=6)
    return [face for face in faces if face.size >= MIN_SIZE]


def sight(picture: Picture, recogniser: Recogniser, face: Face | None = None) -> Sighting | None:
    """Describes this face of a photo, or else its largest one."""
    if not (face := face or next(iter(faces_in_photo(picture, recogniser.detector)), None)):
        return None
    issue = recogniser.quality_issue(picture, face)
    return Sighting(face, recogniser.describe(picture, face), issue)


def match_photo(sighting: Sighting | None, gallery: Gallery, security: Security) -> Match:
    """An unfit face still has candidates, but is never named."""
    if sighting is None:
        return Match.nobody(Reason.NO_FACE)
    match = gallery.match(sighting.probe, security)
    issue = sighting.quality_issue
    return Match.nobody(issue, match.candidates) if issue else match


def enrolment_face(photo: Path, recogniser: Recogniser) -> bytes:
    picture, _ = read_in_turn(photo)
    try:
        return sole_face(picture, recogniser)
    except InputError as error:
        raise InputError(f"{photo}: {error}") from None


def sole_face(picture: Picture, recogniser: Recogniser) -> bytes:
    """Crops the one person whom a picture is of."""
    faces = faces_in_photo(picture, recogniser.detector)
    if len(faces) > 1 and faces[1].size > SIMILAR_SIZE * faces[0].size:
        raise InputError("two faces of similar size; crop the photo to one")
    if issue := recogniser.quality_issue(picture, faces[0]) if faces else Reason.NO_FACE:
        raise InputError(turned_issue(picture, recogniser) or _ISSUES[issue])
    return make_crop(picture, faces[0])


def turned_issue(picture: Picture, recogniser: Recogniser) -> str | None:
    """Says so, if the trouble with a picture is that it is not upright."""
    if degrees := turn_needed(picture, recogniser.detector):
        return f"the picture is {turn_in_words(degrees)}; turn it {degrees} degrees clockwise"
    return None
