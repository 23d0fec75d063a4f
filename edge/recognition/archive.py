"""The exported gallery: each person's trained SOMs, and the faces that they came from."""

import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from edge.arrays import Array
from edge.errors import InputError
from edge.recognition.crops import read_crop
from edge.recognition.enrolment import MOST_FACES
from edge.recognition.recogniser import Recogniser

FORMAT = 1
MOST_PEOPLE = 20_000
LARGEST_MEMBER = 4 << 20  # bytes
_MANIFEST = "gallery.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, EOFError, ValueError, RuntimeError, OSError)


class Trained(NamedTuple):
    name: str
    faces: list[bytes]
    template: Array | None  # None if another version trained it


class _Listed(BaseModel):
    name: str
    faces: int = Field(ge=1, le=MOST_FACES)


class _Versioned(BaseModel):
    format: int


class _Manifest(_Versioned):
    fingerprint: str
    people: list[_Listed] = Field(max_length=MOST_PEOPLE)


def write_archive(
    path: Path, recogniser: Recogniser, people: Iterable[tuple[str, list[bytes]]]
) -> int:
    """Trains and writes each person, and says how many. `path` is replaced whole or not at all."""
    listed = []
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, "gallery")
        draft.touch(0o600)
        with draft.open("wb") as file:
            with zipfile.ZipFile(file, "w") as archive:
                for index, (name, faces) in enumerate(people):
                    archive.writestr(f"{index}/soms.int8", recogniser.train(faces).tobytes())
                    for number, face in enumerate(faces):
                        archive.writestr(f"{index}/{number}.jpg", face)
                    listed.append(_Listed(name=name, faces=len(faces)))
                if not listed:
                    raise InputError(f"{path}: not written, because nobody had a usable photo")
                manifest = _Manifest(
                    format=FORMAT, fingerprint=recogniser.fingerprint, people=listed
                )
                archive.writestr(_MANIFEST, manifest.model_dump_json())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    return len(listed)


class Archive:
    """Reads a person at a time. Nothing in the file is run, or used as a path."""

    def __init__(self, path: Path, recogniser: Recogniser) -> None:
        self._path, self._recogniser = path, recogniser
        try:
            self._zip = zipfile.ZipFile(path)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        except _DAMAGE:
            raise InputError(
                f"{path}: not a gallery from tools.build_gallery, or cut off"
            ) from None
        manifest = self._member(_MANIFEST)
        try:
            if _Versioned.model_validate_json(manifest).format > FORMAT:
                raise InputError(f"{path}: written by a newer Foveagate; upgrade to import it")
            self._manifest = _Manifest.model_validate_json(manifest)
        except ValidationError as error:
            raise InputError(f"{path}: damaged gallery ({error.errors()[0]['msg']})") from None

    def close(self) -> None:
        self._zip.close()

    def __len__(self) -> int:
        return len(self._manifest.people)

    def person(self, index: int) -> Trained:
        listed = self._manifest.people[index]
        faces = [self._member(f"{index}/{number}.jpg") for number in range(listed.faces)]
        try:
            for face in faces:
                read_crop(face)
        except InputError as error:
            raise InputError(f"{self._path}: {error}") from None
        soms, expected = self._member(f"{index}/soms.int8"), self._recogniser.model.background
        if self._manifest.fingerprint != self._recogniser.fingerprint or len(soms) != expected.size:
            return Trained(listed.name, faces, None)
        return Trained(listed.name, faces, np.frombuffer(soms, np.int8).reshape(expected.shape))

    def _member(self, name: str) -> bytes:
        try:
            with self._zip.open(name) as member:
                content = member.read(LARGEST_MEMBER + 1)
        except _DAMAGE:
            raise InputError(f"{self._path}: not a whole gallery ({name} is unreadable)") from None
        if len(content) > LARGEST_MEMBER:
            raise InputError(f"{self._path}: {name} is larger than {LARGEST_MEMBER >> 20} MB")
        return content
