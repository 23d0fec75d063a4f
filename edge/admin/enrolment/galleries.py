"""Galleries: people who were trained on another computer, and are taken in here."""

from collections.abc import Callable, Iterable, Iterator

from edge.admin.actors import Actor
from edge.admin.changes import require_admin
from edge.admin.enrolment.batch import (
    Batch,
    Enrolled,
    Options,
    of_one_person,
    require_folders_agree,
)
from edge.errors import InputError
from edge.formats.gallery import Archive, GalleryFace, Trained
from edge.recognition.crops import read_crop
from edge.recognition.recogniser import Recogniser
from edge.recognition.workers import on_every_core
from edge.store.faces import Origin
from edge.store.names import clean_name
from edge.training.intake import NewFace, Offer


def train_people(
    offers: Iterable[Offer], recogniser: Recogniser, refuse: Callable[[InputError], None]
) -> Iterator[Trained]:
    """Trains people for a new gallery, and leaves out whoever has no usable face."""

    def train(offer: Offer) -> tuple[Trained | None, list[InputError]]:
        if not (distinct := list({face.crop: face for face in offer.faces}.values())):
            return None, offer.refused
        try:
            require_folders_agree(offer.name, distinct, recogniser)
            kept, doubts = of_one_person(offer.name, distinct, [], recogniser)
        except InputError as error:
            return None, [*offer.refused, error]
        faces = [GalleryFace(face.crop, face.source_digest) for face in kept]
        template = recogniser.train([face.views for face in kept])
        return Trained(offer.name, faces, template), offer.refused + doubts

    for person, refused in on_every_core(train, offers):
        for error in refused:
            refuse(error)
        if person:
            yield person


def checked_name(archive: Archive, index: int) -> str:
    """Reads all of that person, so that damage is found before anything is changed."""
    person = archive.person(index)
    try:
        for face in person.faces:
            read_crop(face.crop)
        return clean_name(person.name)
    except InputError as error:
        raise InputError(f"{archive.path}, person {index + 1}: {error}") from None


def import_people(
    actor: Actor, batch: Batch, archive: Archive, options: Options
) -> Iterator[Enrolled | InputError]:
    """Enrols each person of a gallery whole or not at all."""
    require_admin(actor)
    recogniser = batch.recogniser

    def extract(person: Trained) -> tuple[Trained, list[NewFace]]:
        return person, [
            NewFace(
                crop, recogniser.extract(crop), f"{archive.path}, face {n}", Origin.GALLERY, source
            )
            for n, (crop, source) in enumerate(person.faces, 1)
        ]

    batch.begin(actor, f"a gallery of {len(archive)}")
    fits = archive.fingerprint == recogniser.fingerprint
    for person, faces in on_every_core(extract, map(archive.person, range(len(archive)))):
        trained = person.template if fits and recogniser.is_template(person.template) else None
        try:
            yield batch.enrol(actor, person.name, faces, options, trained)
        except InputError as error:
            yield error
