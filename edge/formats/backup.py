"""Writing and reading backups: a cover with all that is not a person, then a record for each."""

import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import partial
from typing import Annotated, Any, BinaryIO, NamedTuple

from pydantic import BaseModel, TypeAdapter, ValidationError

from edge.access.calendar import Calendar
from edge.access.hours import stored_hours
from edge.access.rules import Account
from edge.errors import InputError
from edge.formats.encryption import Key, seal, unseal
from edge.formats.records import (
    BYTES_AS_BASE64,
    FaceRecord,
    Moment,
    Name,
    Number,
    PersonRecord,
    RulesJson,
    TemplateRecord,
    Token,
    readable_by,
    record_of,
)
from edge.store import migration
from edge.store.doors import Door
from edge.store.encoding import group_to_json
from edge.store.faces import Origin, StoredFace
from edge.store.ledger import Kind, Revocation
from edge.store.settings import CALENDAR, UNLOCK_HOURS
from edge.store.store import Store

MAX_FILE = 8 << 30  # bytes
_COVER_PIECE, _MAX_COVER_PIECES = 8 << 20, 64
_CALENDAR = TypeAdapter(Calendar)


class _Group(BaseModel):
    token: Token
    name: Name
    hours: Annotated[str, readable_by(stored_hours)] | None
    doors: list[Token] | None
    on_holidays: bool
    on_closures: bool


class _PersonLimits(BaseModel):
    rules: RulesJson = {}
    groups: list[Token] = []
    pin: str | None = None
    cards: list[str] = []
    twin: Number = 0
    name: Annotated[str, readable_by(bytes.fromhex)] = ""


class _Door(BaseModel):
    name: str
    number: Number


def _check_settings(settings: dict[str, Any]) -> None:
    _CALENDAR.validate_python(vars(Calendar.from_json(settings.get(CALENDAR))))
    if hours := settings.get(UNLOCK_HOURS):
        stored_hours(hours)


def _check_revocation(revocation: Revocation) -> None:
    bytes.fromhex(" ".join(revocation.tombstones))
    if revocation.kind == Kind.SETTING:
        _check_settings({revocation.subject: revocation.limits["value"]})
    elif model := _LIMITS.get(revocation.kind):
        model.model_validate(revocation.limits, strict=True)


_GroupJson = Annotated[dict[str, Any], readable_by(partial(_Group.model_validate, strict=True))]
_LIMITS: dict[str, type[BaseModel]] = {
    Kind.PERSON: _PersonLimits,
    Kind.GROUP: _Group,
    Kind.EXPELLED: _Door,
}


class Cover(BaseModel):
    model_config = BYTES_AS_BASE64

    made: Moment
    setup: str
    config: str | None = None
    zone: str | None = None  # that the door's hours were in, be it only the system's
    last_number: Number = 0
    groups: list[_GroupJson] = []
    doors: list[Annotated[Door, readable_by(lambda door: _Door(**door._asdict()))]] = []
    settings: Annotated[dict[str, Any], readable_by(_check_settings)] = {}
    listed_cards: list[str] = []
    former: dict[Token, Name] = {}
    traces: list[tuple[bytes, Token]] = []
    revocations: list[Annotated[Revocation, readable_by(_check_revocation)]] = []
    audit: list[tuple[str, Moment, str, str, Token | None, Number | None, str]] = []  # as `Entry`


class Contents(NamedTuple):
    cover: Cover  # it is complete once `people` has been read
    people: Iterator[Callable[[], PersonRecord]]  # so that one who is not needed costs little


def contents_of(store: Store, made: float, config: str | None, zone: str | None) -> Contents:
    """To be read inside one snapshot of the store."""
    cover = Cover(
        made=made,
        setup=store.setup(),
        config=config,
        zone=zone,
        last_number=store.people.last_number(),
        groups=[group_to_json(group) for group in store.groups.all()],
        doors=store.doors.all(),
        settings=store.settings.shared(),
        listed_cards=sorted(store.credentials.listed_cards()),
        former=store.people.former(),
        traces=list(store.tombstones.traces().items()),
        revocations=store.revocations.all(),
        audit=[entry[:7] for entry in store.audit.all()],
    )

    listed = store.people.listed()

    def read(account: Account) -> PersonRecord:
        record = record_of(store, account)
        record.listed = record.token in listed
        return record

    return Contents(cover, (partial(read, account) for account in store.people.all()))


def backup_bytes(contents: Contents, key: Key) -> Iterator[bytes]:
    """The file, in pieces."""
    cover = contents.cover.model_dump_json().encode()
    pieces = [cover[start : start + _COVER_PIECE] for start in range(0, len(cover), _COVER_PIECE)]
    people = (read().pack() for read in contents.people)
    size = 0
    for piece in seal(itertools.chain([len(pieces).to_bytes(4)], pieces, people), key):
        if (size := size + len(piece)) > MAX_FILE or len(pieces) > _MAX_COVER_PIECES:
            raise InputError(f"the backup would be larger than {MAX_FILE >> 30} GB")
        yield piece


def read_backup(file: BinaryIO, name: str, passphrase: str) -> Contents:
    def people() -> Iterator[Callable[[], PersonRecord]]:
        with _blamed_on(name):
            yield from (partial(_blamed_on(name)(unpack), record) for record in records)

    with _blamed_on(name):
        if file.seek(0, os.SEEK_END) > MAX_FILE:
            raise InputError(f"larger than {MAX_FILE >> 30} GB")
        version, records = unseal(file, passphrase)
        cover, unpack = _read_format_2(records) if version > 1 else _read_format_1(records)
    return Contents(cover, people())


@contextmanager
def _blamed_on(name: str) -> Iterator[None]:
    """Reports whatever is wrong with a backup's contents as that file's fault."""
    try:
        yield
    except ValidationError as error:
        raise InputError(f"{name}: damaged ({error.errors()[0]['msg']})") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _read_format_2(records: Iterator[bytes]) -> tuple[Cover, Callable[[bytes], PersonRecord]]:
    pieces = min(int.from_bytes(next(records, b"")[:4]), _MAX_COVER_PIECES)
    cover = Cover.model_validate_json(b"".join(itertools.islice(records, pieces)))
    return cover, PersonRecord.unpack


class _CoverOfFormat1(BaseModel):
    model_config = BYTES_AS_BASE64

    made: Moment
    setup: str
    config: str | None
    last_id: Number
    removed: list[tuple[bytes, bytes | None]]


class _PersonOfFormat1(BaseModel):
    model_config = BYTES_AS_BASE64

    id: int
    token: bytes
    name: str
    twin: int
    hours: str | None
    first_day: date | None
    last_day: date | None
    suspended: bool
    pin_alone: bool
    pin_hash: str | None
    consent_day: date | None
    history: str
    faces: list[bytes] = []
    templates: dict[str, bytes] = {}


def _read_format_1(records: Iterator[bytes]) -> tuple[Cover, Callable[[bytes], PersonRecord]]:
    old = _CoverOfFormat1.model_validate_json(next(records, b""))
    cover = Cover(made=old.made, setup=old.setup, config=old.config, last_number=old.last_id)
    cover.revocations = migration.revocations_in_format_2(old.removed)

    def unpack(packed: bytes) -> PersonRecord:
        saved = _PersonOfFormat1.model_validate_json(packed)
        row = saved.model_dump(mode="json", exclude={"faces", "templates"})
        account = migration.account_in_format_2(row | {"token": saved.token})
        cover.revocations += migration.revocations_of_history(account, saved.history)
        record = PersonRecord.of(account)
        faces = (StoredFace(0, crop, None, Origin.PHOTO) for crop in saved.faces)
        record.faces = list(map(FaceRecord.of, faces))
        record.templates = [
            TemplateRecord(fingerprint=fingerprint, template=template)
            for fingerprint, template in saved.templates.items()
        ]
        return record

    return cover, unpack
