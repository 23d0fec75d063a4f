"""From photos to faces that are fit to enrol. Nothing here reads or writes the store."""

import hashlib
import itertools
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from edge.arrays import Picture
from edge.errors import InputError
from edge.recognition.crops import read_crop
from edge.recognition.recogniser import Recogniser, Views
from edge.recognition.stills import (
    enrolment_face,
    read_in_turn,
    sole_face,
    turned_issue,
)
from edge.recognition.workers import on_every_core
from edge.store.faces import MAX_FACES, Origin
from edge.store.names import clean_name, digest
from edge.vision.legibility import DOUBT, legible_among
from edge.vision.photos import decode_photo, entries

_ILLEGIBLE = (
    "the face is covered or unclear, so strangers could pass as this person; use a picture that "
    "shows the whole face, without a mask or sunglasses"
)
_DOUBTFUL = "the face may be covered or unclear, as it is in their other photos"


class IllegibleError(InputError):
    """The face cannot be told from other people's in this view."""


class NewFace(NamedTuple):
    crop: bytes
    views: Views
    label: str  # for messages: its file, or its pose
    origin: Origin
    source_digest: bytes | None = None  # of its photo; a crop changes with the detector
    photo: Path | None = None
    embedded_digest: bytes | None = None  # of the crop that its photo gives without the networks

    @property
    def digests(self) -> list[bytes]:
        return [digest(self.crop), *filter(None, [self.source_digest, self.embedded_digest])]


class Offer(NamedTuple):
    """This is what one person's photos gave."""

    name: str
    faces: list[NewFace]
    refused: list[InputError]


def crop_face(crop: bytes, label: str, origin: Origin, recogniser: Recogniser) -> NewFace:
    views = recogniser.extract(crop)
    if (score := views[0].illegibility) > -DOUBT:
        turned = turned_issue(read_crop(crop), recogniser)
        if turned or score > 0:
            raise IllegibleError(turned or _ILLEGIBLE)
    return NewFace(crop, views, label, origin)


def photo_face(photo: Path, recogniser: Recogniser) -> NewFace:
    picture, _ = read_in_turn(photo)
    with photo.open("rb") as file:
        return _face_in(picture, file, str(photo), recogniser)._replace(photo=photo)


def uploaded_face(file: IO[bytes], label: str, recogniser: Recogniser) -> NewFace:
    try:
        picture, _ = decode_photo(file)
    except InputError as error:
        raise InputError(f"{label}: {error}") from None
    return _face_in(picture, file, label, recogniser)


def _face_in(picture: Picture, file: IO[bytes], label: str, recogniser: Recogniser) -> NewFace:
    try:
        face = crop_face(sole_face(picture, recogniser), label, Origin.PHOTO, recogniser)
    except InputError as error:
        raise type(error)(f"{label}: {error}") from None
    file.seek(0)
    source = hashlib.sha256()
    while block := file.read(1 << 20):
        source.update(block)
    return face._replace(source_digest=source.digest())


def with_embedded_digest(face: NewFace, embedded: Recogniser) -> NewFace:
    with suppress(InputError):
        if face.photo:
            return face._replace(embedded_digest=digest(enrolment_face(face.photo, embedded)))
    return face


def faces_of(people: Collection[tuple[str, list[Path]]], recogniser: Recogniser) -> Iterator[Offer]:
    """Makes an offer for each of `people`, in order, on every core."""

    def attempt(photo: Path) -> NewFace | InputError:
        try:
            return photo_face(photo, recogniser)
        except InputError as error:
            return error

    faults = [_fault(name, photos) for name, photos in people]
    usable = (photos for (_, photos), fault in zip(people, faults, strict=True) if not fault)
    results = on_every_core(attempt, itertools.chain.from_iterable(usable))
    for (name, photos), fault in zip(people, faults, strict=True):
        if fault:
            yield Offer(name, [], [fault])
            continue
        faces, refused = sort_out([next(results) for _ in photos])
        if not faces and len(photos) != 1:
            refused.append(InputError(f"{name}: not enrolled, because no photo was usable"))
        yield Offer(clean_name(name), faces, refused)


def sort_out(results: Sequence[NewFace | InputError]) -> tuple[list[NewFace], list[InputError]]:
    """Parts what one person's photos gave. A mask that shows in one may be missed in the next."""
    faces = [each for each in results if isinstance(each, NewFace)]
    refused = [each for each in results if isinstance(each, InputError)]
    scores = [face.views[0].illegibility for face in faces]
    scores += [math.inf for error in refused if isinstance(error, IllegibleError)]
    kept = []
    for face, is_legible in zip(faces, legible_among(scores), strict=False):
        if is_legible:
            kept.append(face)
        else:
            refused.append(IllegibleError(f"{face.label}: {_DOUBTFUL}"))
    return kept, refused


def _fault(name: str, photos: list[Path]) -> InputError | None:
    try:
        require_few_enough(clean_name(name), len(photos))
    except InputError as error:
        return error
    return None


def require_few_enough(name: str, faces: int) -> None:
    if faces > MAX_FACES:
        raise InputError(f"{name}: {faces} faces, and a person may have {MAX_FACES} at most")


def unused_entries(folder: Path, people: Mapping[str, list[Path]]) -> list[str]:
    """Gives a line for each thing in a folder of people that is not one of them."""
    return [
        f"{path}: left out, since it is not a sub-folder with photos"
        for path in entries(folder)
        if path.name not in people
    ]
