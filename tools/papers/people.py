"""Reads a folder of people, and locates the face in each photo."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge.errors import InputError
from edge.parameters import SHIPPED
from edge.recognition.stills import faces_in_photo
from edge.terminal import note
from edge.vision.face import Face
from edge.vision.locator import Locator
from edge.vision.photos import people_in, read_photo
from tools.papers.workers import spread

_locator = cache(Locator)


class Photo(NamedTuple):
    path: Path
    face: Face


class People(NamedTuple):
    """There are at least two people, with at least two photos each."""

    folder: Path
    photos: dict[str, list[Photo]]


def survey(folder: Path, problems: list[InputError]) -> People:
    files, photos = people_in(folder), {}
    for name, outcomes in zip(files, spread(_locate_all, files.values(), "people"), strict=True):
        usable = [each for each in outcomes if isinstance(each, Photo)]
        for error in (each for each in outcomes if isinstance(each, InputError)):
            note(str(error))
            problems.append(error)
        if len(usable) > 1:
            photos[name] = usable
        else:
            note(f"{folder / name}: left out, since a test takes two usable photos of a person")
    if len(photos) < 2:
        raise InputError(f"{folder}: needs two people or more, with two photos each")
    return People(folder, photos)


def _locate_all(files: list[Path]) -> list[Photo | InputError]:
    return [_locate(file) for file in files]


def _locate(file: Path) -> Photo | InputError:
    """A photo with no face to be found is taken as a crop of one, so that it stays a trial."""
    try:
        picture, locator = read_photo(file), _locator(SHIPPED)
    except InputError as error:
        return error
    if faces := faces_in_photo(picture, locator):
        return Photo(file, faces[0])
    note(f"{file}: no face found; taken as a face that is already cropped")
    size = np.array(picture.shape[1::-1], float)
    landmarks = locator.face_near(picture, size / 2, size.min()).landmarks
    return Photo(file, Face(size / 2, size, landmarks))
