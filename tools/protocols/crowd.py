"""Makes a synthetic gallery of any size from single photos, and then from altered copies."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from edge.errors import InputError
from edge.formats.gallery import GalleryFace, Trained
from edge.recognition import crops
from edge.recognition.recogniser import Recogniser
from edge.recognition.stills import enrolment_face
from edge.recognition.workers import on_every_core
from edge.terminal import progress
from edge.vision.align import displace
from tools.fitting.backdrops import smooth_noise


def crowd_of(
    photos: list[Path], count: int, recogniser: Recogniser, copies: bool = False
) -> list[Trained]:
    """`count` people of one face each; fewer if the photos run out, unless `copies` may follow."""

    def face_in(photo: Path) -> bytes | None:
        try:
            return enrolment_face(photo, recogniser)
        except InputError:
            return None

    def person(number: int) -> Trained:
        face = (
            faces[number] if number < len(faces) else _altered(faces[number % len(faces)], number)
        )
        name = f"synthetic {number}"
        return Trained(
            name, [GalleryFace(face, None)], recogniser.train([recogniser.extract(face)])
        )

    found: Iterator[bytes] = filter(None, on_every_core(face_in, progress(photos, "photos")))
    faces = list(islice(found, count))
    return list(
        on_every_core(person, progress(range(count if faces and copies else len(faces)), "people"))
    )


def _altered(crop: bytes, seed: int) -> bytes:
    """Moves the face's features about, and puts another light on it."""
    random = np.random.default_rng(seed)
    dx, dy, light = (smooth_noise(crops.SIDE, 7, random) for _ in range(3))
    moved = displace(crops.read_crop(crop), 1, 0.015 * dx, 0.015 * dy)
    relit = moved * np.exp(0.15 * light[..., None] + random.normal(0, 0.05, 3).astype(np.float32))
    return bytes(cv2.imencode(".jpg", relit.clip(0, 255).astype(np.uint8))[1])
