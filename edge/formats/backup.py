"""Writing and reading backups: a cover, a bundle for each subject, and then the two logs."""

import itertools
import os
import sqlite3
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic_core import to_json

from edge.errors import InputError
from edge.formats import bundles
from edge.formats.encryption import FORMAT, Key, seal, unseal
from edge.hardware.clock import system_zone
from edge.store.bundles import Bundle, bundle_of
from edge.store.logs import Span
from edge.store.migrations import backups as old_backups
from edge.store.records.subjects import Moment, Number
from edge.store.store import Store

MAX_FILE = 8 << 30  # bytes
_BUNDLE, _ROWS = b"B", b"R"  # the first byte of each piece after the cover
LogName = Literal["events", "audit"]
_ROWS_HEAD = TypeAdapter(tuple[LogName, Span])
_Text = str | None
_Number = Number | None
_LATE = ConfigDict(defer_build=True)
_ROW_TYPES: dict[LogName, TypeAdapter[Any]] = {  # in the order of each log's `columns`
    "events": TypeAdapter(
        list[tuple[float, int, bool, str, _Text, _Number, _Text, str, _Text]],
        config=_LATE,
    ),
    "audit": TypeAdapter(list[tuple[float, str, str, str, _Text, _Number, str]], config=_LATE),
}


class Cover(BaseModel):
    made: Moment
    setup: str
    identity: str = ""
    config: str | None = None
    zone: str | None = None  # that the door's hours were in, be it only the system's
    last_number: Number = 0


class Rows(NamedTuple):
    log: LogName
    span: Span
    text: bytes

    def checked_text(self, backup_name: str) -> bytes:
        """Checking takes time, so it is left until the rows turn out to be needed."""
        with blamed_on(backup_name):
            _ROW_TYPES[self.log].validate_json(self.text)
        return self.text


class Backup(NamedTuple):
    cover: Cover
    name: str
    contents: Callable[[], Iterator[Bundle | Rows]]  # it can be read more than once


def backup_bytes(store: Store, config: str | None, key: Key) -> Generator[bytes, None, None]:
    """Gives the file in pieces. It is of one moment, whatever changes meanwhile."""
    with store.snapshot():
        cover = _cover_of(store, time.time(), config, system_zone())
        pieces = itertools.chain([cover.model_dump_json().encode()], map(_pack, _contents(store)))
        size = 0
        for piece in seal(pieces, key):
            if (size := size + len(piece)) > MAX_FILE:
                raise InputError(f"the backup would be larger than {MAX_FILE >> 30} GB")
            yield piece


def read_backup(file: BinaryIO, name: str, passphrase: str) -> Backup:
    """An old format is converted here, once."""

    def contents() -> Iterator[Bundle | Rows]:
        with blamed_on(name):
            yield from map(_unpack, itertools.islice(pieces(), 1, None))

    with blamed_on(name):
        if file.seek(0, os.SEEK_END) > MAX_FILE:
            raise InputError(f"larger than {MAX_FILE >> 30} GB")
        version, pieces = unseal(file, passphrase)
        if version == FORMAT:
            return Backup(Cover.model_validate_json(next(pieces(), b"")), name, contents)
        old, sql = old_backups.load(version, pieces(), bundles.split)
        store = Store(Path(name), sql=sql)
        cover = _cover_of(store, old["made"], old.get("config"), old.get("zone"))
    return Backup(cover, name, lambda: _contents(store))


def read_folder(store: Store, made: float) -> Backup:
    """Takes a copy of a store for a backup."""
    return Backup(_cover_of(store, made, None, None), str(store.folder), lambda: _contents(store))


@contextmanager
def blamed_on(name: str) -> Iterator[None]:
    """Reports whatever is wrong with a backup's contents as that file's fault."""
    try:
        yield
    except ValidationError as error:
        raise InputError(f"{name}: damaged ({error.errors()[0]['msg']})") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, StopIteration):
        raise InputError(f"{name}: damaged") from None
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise InputError(f"{name}: damaged") from None


def _cover_of(store: Store, made: float, config: str | None, zone: str | None) -> Cover:
    own = {"setup": store.setup(), "identity": store.identity()}
    return Cover(made=made, config=config, zone=zone, last_number=store.people.last_number(), **own)


def _contents(store: Store) -> Iterator[Bundle | Rows]:
    for subject, text in store.records.all_texts():
        yield bundle_of(store, subject, text, learned=True)
    yield from (Rows("audit", span, text) for span, text in store.audit.spans())
    yield from (Rows("events", span, text) for span, text in store.events.spans())


def _pack(item: Bundle | Rows) -> bytes:
    if isinstance(item, Bundle):
        return _BUNDLE + bundles.pack(item)
    return _ROWS + bundles.joined([to_json(item[:2]), item.text])


def _unpack(piece: bytes) -> Bundle | Rows:
    if piece.startswith(_BUNDLE):
        return bundles.unpack(piece[1:])
    head, text = bundles.split(piece[1:])
    return Rows(*_ROWS_HEAD.validate_json(head), text)
