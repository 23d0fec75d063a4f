"""The exported gallery: each person's trained SOMs, and the faces that they came from."""

import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED

from pydantic import BaseModel, Field, ValidationError

from edge.errors import InputError
from edge.files import replacing

FORMAT = 1
MAX_PEOPLE, MAX_FACES = 20_000, 100
MAX_GALLERY_BYTES, MAX_MEMBER_BYTES, MAX_FACE_BYTES = 8 << 30, 4 << 20, 200 << 10  # unpacked
_MANIFEST = "gallery.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, EOFError, ValueError, RuntimeError, OSError)


class GalleryFace(NamedTuple):
    crop: bytes
    source_digest: bytes | None  # of its photo


class Trained(NamedTuple):
    name: str
    faces: list[GalleryFace]
    template: bytes


class _Listed(BaseModel):
    name: str
    faces: int = Field(ge=1, le=MAX_FACES)


class _Versioned(BaseModel):
    format: int


class _Manifest(_Versioned):
    fingerprint: str
    people: list[_Listed] = Field(max_length=MAX_PEOPLE)


def write_archive(path: Path, fingerprint: str, people: Iterable[Trained]) -> int:
    """Writes each person, and says how many. `path` is replaced whole or not at all."""
    listed = []
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for index, (name, faces, template) in enumerate(people):
            archive.writestr(f"{index}/soms.int8", template)
            for number, face in enumerate(faces):
                archive.writestr(f"{index}/{number}.jpg", face.crop)
                if face.source_digest:
                    archive.writestr(f"{index}/{number}.sha256", face.source_digest)
            listed.append(_Listed(name=name, faces=len(faces)))
        if not listed:
            raise InputError(f"{path}: not written, because nobody had a usable photo")
        manifest = _Manifest(format=FORMAT, fingerprint=fingerprint, people=listed)
        archive.writestr(_MANIFEST, manifest.model_dump_json())
    return len(listed)


class Archive:
    """Reads a person at a time. Nothing in the file is run, or used as a path."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._zip = zipfile.ZipFile(path)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        except _DAMAGE:
            raise InputError(
                f"{path}: not a gallery from tools.build_gallery, or cut off"
            ) from None
        if sum(member.file_size for member in self._zip.infolist()) > MAX_GALLERY_BYTES:
            raise InputError(f"{path}: larger than {MAX_GALLERY_BYTES >> 30} GB when unpacked")
        self._names = set(self._zip.namelist())
        manifest = self._member(_MANIFEST)
        try:
            if _Versioned.model_validate_json(manifest).format > FORMAT:
                raise InputError(f"{path}: written by a newer Foveagate; upgrade to import it")
            self._manifest = _Manifest.model_validate_json(manifest)
        except ValidationError as error:
            raise InputError(f"{path}: damaged gallery ({error.errors()[0]['msg']})") from None

    def close(self) -> None:
        self._zip.close()

    @property
    def made(self) -> str:
        """Says when the gallery was made, by the clock of the computer that wrote it."""
        return "{}-{:02}-{:02} at {:02}:{:02}".format(*self._zip.getinfo(_MANIFEST).date_time)

    def __len__(self) -> int:
        return len(self._manifest.people)

    @property
    def fingerprint(self) -> str:
        """Gives the fingerprint of the recogniser that the templates are for."""
        return self._manifest.fingerprint

    def person(self, index: int) -> Trained:
        listed = self._manifest.people[index]
        faces = [self._face(f"{index}/{number}") for number in range(listed.faces)]
        return Trained(listed.name, faces, self._member(f"{index}/soms.int8"))

    def _face(self, stem: str) -> GalleryFace:
        source = self._member(f"{stem}.sha256") if f"{stem}.sha256" in self._names else None
        return GalleryFace(self._member(f"{stem}.jpg", MAX_FACE_BYTES), source)

    def _member(self, name: str, limit: int = MAX_MEMBER_BYTES) -> bytes:
        try:
            # The other methods unpack without bound, however little is asked for.
            if self._zip.getinfo(name).compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise ValueError
            with self._zip.open(name) as member:
                content = member.read(limit + 1)
        except _DAMAGE:
            raise InputError(f"{self.path}: not a whole gallery ({name} is unreadable)") from None
        if len(content) > limit:
            raise InputError(f"{self.path}: {name} is larger than {limit >> 10} KB")
        return content
