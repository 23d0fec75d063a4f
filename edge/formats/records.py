"""The one record of a person, for backups and for other doors."""

import io
from collections.abc import Callable, Mapping
from datetime import date
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from edge.access.cards import parse_card
from edge.access.person import Person
from edge.access.rules import Account, Group
from edge.errors import InputError
from edge.store.encoding import rules_from_json, rules_to_json
from edge.store.faces import MAX_FACES, FaceDigests, Origin, StoredFace, digests_of
from edge.store.names import clean_name
from edge.store.store import Store
from edge.store.templates import Templates, templates_of

Token = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
Number = Annotated[int, Field(ge=0, lt=10**9)]
Moment = Annotated[float, Field(ge=0, le=1e11)]  # seconds since 1970
Name = Annotated[str, AfterValidator(clean_name)]
Blob = Annotated[bytes, Field(exclude=True)]  # it follows the JSON, as it is
BYTES_AS_BASE64 = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


def readable_by(read: Callable[[Any], object]) -> AfterValidator:
    """Checks JSON that stays JSON by reading it once."""

    def check(value: Any) -> Any:
        try:
            read(value)
        except (InputError, TypeError, KeyError, AttributeError) as error:
            raise ValueError(f"unreadable: {error}") from None
        return value

    return AfterValidator(check)


RulesJson = Annotated[dict[str, Any], readable_by(rules_from_json)]


class FaceRecord(BaseModel):
    model_config = BYTES_AS_BASE64

    day: date | None
    origin: str
    digest: bytes
    source_digest: bytes | None
    crop: Blob = b""

    @classmethod
    def of(cls, face: StoredFace) -> Self:
        return cls(day=face.day, crop=face.crop, **digests_of(face)._asdict())

    @property
    def digests(self) -> FaceDigests:
        return FaceDigests(self.origin, self.digest, self.source_digest)


class TemplateRecord(BaseModel):
    """It saves training, and may be of no use to the reader."""

    fingerprint: str
    template: Blob = b""
    index_vector: Blob = b""


class PersonRecord(BaseModel):
    token: Token
    number: Annotated[Number, Field(ge=1)]
    name: Name
    twin: Number = 0
    member_id: str | None = None
    listed: bool = False
    rules: RulesJson = {}
    groups: list[Token] = []
    pin_hash: str | None = None
    pin_once: bool = False
    cards: list[Annotated[str, AfterValidator(parse_card)]] = []
    consent_day: date | None = None
    faces: list[FaceRecord] = Field([], max_length=2 * MAX_FACES)
    templates: list[TemplateRecord] = []

    @classmethod
    def of(cls, account: Account) -> Self:
        """Without faces."""
        return cls(
            **account.person._asdict(),
            member_id=account.member_id,
            rules=rules_to_json(account.rules),
            groups=[group.token for group in account.groups],
            pin_hash=account.pin_hash,
            pin_once=account.pin_once,
            cards=list(account.cards),
            consent_day=account.consent_day,
        )

    def account(self, groups: Mapping[str, Group]) -> Account:
        """`groups` are by token."""
        if not groups.keys() >= set(self.groups):
            raise InputError(f"{self.name}: one of their groups is missing")
        return Account(
            Person(self.token, self.number, self.name, self.twin),
            rules_from_json(self.rules),
            tuple(groups[token] for token in self.groups),
            self.pin_hash,
            self.pin_once,
            tuple(self.cards),
            self.consent_day,
            self.member_id,
            sum(face.origin != Origin.LEARNED for face in self.faces),
        )

    def pack(self) -> bytes:
        """The JSON, then each face, template and index vector, each after its length."""
        parts = [self.model_dump_json().encode(), *(face.crop for face in self.faces)]
        parts += [part for each in self.templates for part in (each.template, each.index_vector)]
        return b"".join(piece for part in parts for piece in (len(part).to_bytes(4), part))

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        stream = io.BytesIO(packed)

        def part() -> bytes:
            length = stream.read(4)
            data = stream.read(size := int.from_bytes(length))
            if len(length) + len(data) < 4 + size:
                raise InputError("damaged or cut off")
            return data

        record = cls.model_validate_json(part())
        for face in record.faces:
            face.crop = part()
        for each in record.templates:
            each.template, each.index_vector = part(), part()
        return record


def record_of(store: Store, account: Account, learned: bool = True) -> PersonRecord:
    """With their faces and templates. Read it in the same snapshot as `account`."""
    record, token = PersonRecord.of(account), account.person.token
    faces = store.faces.of(token)
    record.faces = [FaceRecord.of(face) for face in faces if learned or not face.learned]
    if len(record.faces) == len(faces):  # or the templates hold what was learned
        record.templates = [
            TemplateRecord(fingerprint=fingerprint, template=template, index_vector=vector or b"")
            for fingerprint, (template, vector) in templates_of(store, token).items()
        ]
    return record


def put_person(store: Store, record: PersonRecord) -> None:
    """Copies a person from another door. What this door has learned stays, unless the PIN or a
    card that taught it has gone. Their groups must be here, and their name and number free."""
    with store.transaction():
        before = store.people.get(record.token)
        account = record.account({group.token: group for group in store.groups.all()})
        store.people.put(account, record.listed)
        same = before and before.pin_hash == account.pin_hash
        keep_learned = bool(same and before and set(before.cards) <= set(account.cards))
        put_faces(store, record, keep_learned)


def put_faces(store: Store, record: PersonRecord, keep_learned: bool = False) -> None:
    """Writes only what differs."""
    token, wanted = record.token, {face.digest for face in record.faces}
    if (stored := {face.digest for face in store.faces.digests(token)}) != wanted:
        faces = [StoredFace(0, f.crop, f.day, f.origin, f.source_digest) for f in record.faces]
        store.faces.put(token, faces, keep_learned)
        stored = {face.digest for face in store.faces.digests(token)} if keep_learned else wanted
    for each in record.templates if stored == wanted and wanted else ():
        templates = Templates(store, each.fingerprint)
        if not templates.template(token):
            templates.put(token, each.template, each.index_vector or None)
