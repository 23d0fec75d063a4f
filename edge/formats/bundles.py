"""A bundle as bytes, for backups and for other doors: JSON, and then the pictures as they are."""

import io
from collections.abc import Iterable
from datetime import date

from pydantic import BaseModel, FiniteFloat

from edge.store.bundles import Bundle
from edge.store.faces import Origin, StoredFace
from edge.store.records.subjects import Digest, Subject


class _Head(BaseModel):
    subject: Subject
    pictures: list[Digest]
    learned: list[tuple[date | None, FiniteFloat]]  # the day and the running hours of each
    templates: list[str]  # the fingerprint of each


def pack(bundle: Bundle) -> bytes:
    times = [(face.day, face.hours) for face in bundle.learned]
    pictures, templates = list(bundle.pictures), list(bundle.templates)
    head = _Head(subject=bundle.subject, pictures=pictures, learned=times, templates=templates)
    parts = [head.model_dump_json().encode(), bundle.text.encode(), *bundle.pictures.values()]
    parts += [face.crop for face in bundle.learned]
    return joined(parts + [part or b"" for both in bundle.templates.values() for part in both])


def unpack(packed: bytes) -> Bundle:
    """Reads a bundle without checking its records. Damaged bytes raise a ValueError."""
    first, text, *blobs = split(packed)
    head, rest = _Head.model_validate_json(first), iter(blobs)
    if len(blobs) != len(head.pictures) + len(head.learned) + 2 * len(head.templates):
        raise ValueError("a picture is missing")
    return Bundle(
        head.subject,
        text.decode(),
        {digest: next(rest) for digest in head.pictures},
        [
            StoredFace(0, next(rest), day, Origin.LEARNED, hours=hours)
            for day, hours in head.learned
        ],
        {fingerprint: (next(rest), next(rest) or None) for fingerprint in head.templates},
    )


def joined(parts: Iterable[bytes]) -> bytes:
    """Puts each part after its length."""
    return b"".join(piece for part in parts for piece in (len(part).to_bytes(4), part))


def split(packed: bytes) -> list[bytes]:
    stream, parts = io.BytesIO(packed), []
    while length := stream.read(4):
        parts.append(stream.read(size := int.from_bytes(length)))
        if len(length) + len(parts[-1]) < 4 + size:
            raise ValueError("a part is cut off")
    return parts
