"""Writing and reading backups."""

import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from pydantic import ValidationError

from edge.errors import InputError
from edge.formats.encryption import Key, seal, unseal
from edge.formats.records import Contents, Cover, Saved, contents_of
from edge.store.people import Store

LARGEST_FILE = 8 << 30  # bytes


def backup_bytes(store: Store, config: str | None, key: Key) -> Iterator[bytes]:
    """The file, in pieces. It is of one moment, whatever changes meanwhile."""
    with store.snapshot():
        cover, people = contents_of(store, config)
        records = (each.model_dump_json().encode() for each in itertools.chain([cover], people))
        size = 0
        for piece in seal(records, key):
            if (size := size + len(piece)) > LARGEST_FILE:
                raise InputError(f"the backup would be larger than {LARGEST_FILE >> 30} GB")
            yield piece


def read_backup(file: BinaryIO, name: str, passphrase: str) -> Contents:
    def people() -> Iterator[Saved]:
        with _blamed_on(name):
            yield from map(Saved.model_validate_json, records)

    with _blamed_on(name):
        if file.seek(0, os.SEEK_END) > LARGEST_FILE:
            raise InputError(f"larger than {LARGEST_FILE >> 30} GB")
        records = unseal(file, passphrase)
        return Cover.model_validate_json(next(records, b"")), people()


@contextmanager
def _blamed_on(name: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise InputError(f"{name}: damaged ({error.errors()[0]['msg']})") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
