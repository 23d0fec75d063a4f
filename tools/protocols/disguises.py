"""Measures enrolment on views that make strangers alike, and on the faces that it must take."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from edge.arrays import Picture
from edge.errors import InputError
from edge.recognition.gallery import Gallery
from edge.recognition.recogniser import Recogniser
from edge.recognition.stills import sole_face
from edge.recognition.workers import on_every_core
from edge.store.faces import Origin
from edge.terminal import progress
from edge.training.intake import IllegibleError, NewFace, crop_face, sort_out
from edge.vision.photos import read_photo
from tools.datasets import Subject
from tools.protocols.forgeries import DISGUISES
from tools.protocols.rates import Rate
from tools.protocols.spoofs import BLIND
from tools.protocols.stills import numbered
from tools.protocols.visits import play


def disguised_strangers(
    subjects: Sequence[Subject], how: str, recogniser: Recogniser
) -> tuple[Rate, Rate]:
    """Has half of the people try to enrol in a disguise, and the others visit in the same one."""

    def disguised(files: list[Path]) -> list[Picture]:
        pictures, faces = map(read_photo, files), recogniser.detector.faces
        return [DISGUISES[how](each, face) for each in pictures for face in faces(each)[:1]]

    enrolled, gallery = Rate(f"photos enrolled {how}"), Gallery(recogniser, {})
    middle = len(subjects) // 2
    for number, subject in enumerate(subjects[:middle]):
        faces, refused = sort_out([_offered(p, recogniser) for p in disguised(subject.enrolment)])
        enrolled.outcomes[subject.name] = [True] * len(faces) + [False] * len(refused)
        if views := [face.views for face in faces]:
            gallery.put(numbered(number, subject.name), recogniser.train(views))
    admitted = Rate(f"strangers admitted {how}")
    for subject in subjects[middle:]:
        opens = len(gallery) and play(disguised(subject.probes[:5]), BLIND, gallery).alone
        admitted.add(subject.name, bool(opens))
    return enrolled, admitted


def called_illegible(photos: Mapping[Path, str], recogniser: Recogniser) -> Rate:
    """Offers each photo to enrolment alone. Its outcome is kept under the label that it has."""
    rate = Rate("bare faces called illegible")
    offers = on_every_core(
        lambda photo: _offered(read_photo(photo), recogniser), progress(photos, "photos")
    )
    for label, offer in zip(photos.values(), offers, strict=True):
        if isinstance(offer, NewFace | IllegibleError):
            rate.add(label, isinstance(offer, IllegibleError))
    return rate


def _offered(picture: Picture, recogniser: Recogniser) -> NewFace | InputError:
    try:
        return crop_face(sole_face(picture, recogniser), "", Origin.PHOTO, recogniser)
    except InputError as error:
        return error
