"""The kinds of subject, with the fields of each. Every stored type is declared here, once.

A subject is written as its kind and its token, such as `person:0f3a…`.
"""

from collections.abc import Callable
from datetime import date, time
from enum import StrEnum
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainValidator, TypeAdapter

from edge.access.calendar import Calendar
from edge.access.hours import Hours, stored_hours
from edge.access.rules import Group, Rules
from edge.errors import InputError
from edge.store.names import clean_name
from edge.store.records.merging import FACE, MARK, Fields, Record, from_text


def _reading(read: Callable[[str], Any]) -> Callable[[object], Any]:
    """Turns one of our parsers into a validator."""

    def validate(value: object) -> Any:
        try:
            if isinstance(value, str):
                return read(value)
        except InputError as error:
            raise ValueError(str(error)) from None
        raise ValueError("text was expected")

    return validate


Token = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
CardNumber = Annotated[str, Field(pattern="^[0-9]{1,80}$")]
Number = Annotated[int, Field(ge=0, lt=10**9)]
Moment = Annotated[float, Field(ge=0, le=1e11)]  # seconds since 1970
Name = Annotated[str, AfterValidator(_reading(clean_name))]
StoredHours = Annotated[Hours, PlainValidator(_reading(stored_hours))]
Subject = Annotated[
    str,
    Field(
        pattern="^((person|card|group|door|mode|admin|token|webhook):[0-9a-f]{32}|site:|device:)$"
    ),
]
_Stamp = Annotated[str, Field(pattern="^[0-3][0-9a-f]{15}[0-9a-f<]{0,200}$")]  # with room to count
_RECORDS = TypeAdapter(dict[str, tuple[_Stamp, Any]], config=ConfigDict(defer_build=True))


class Role(StrEnum):
    ADMIN = "admin"
    OPERATOR = "operator"  # may only look and unlock


class Scope(StrEnum):
    READ = "read"
    PEOPLE = "people"
    DOOR = "door"


class EventType(StrEnum):
    ENTRY = "entry"
    REFUSAL = "refusal"
    BELL = "bell"
    ALARM = "alarm"
    ENROLMENT = "enrolment"
    NOTE = "note"  # any other event


class Dates(NamedTuple):
    first_day: date | None = None
    last_day: date | None = None
    first_time: time | None = None
    last_time: time | None = None


def _in_order(dates: Dates) -> Dates:
    try:
        Rules(None, *dates)
    except (InputError, TypeError) as error:
        raise ValueError(str(error)) from None
    return dates


class Pin(NamedTuple):
    hash: str | None = None
    once: bool = False
    spent: str | None = None  # the hash moves here when a one-time PIN is used up


class Invitation(NamedTuple):
    hash: str
    until: Moment


class Agreement(NamedTuple):
    """This is the record of a consent that somebody gave on the door's screen."""

    time: Moment
    language: Annotated[str, Field(max_length=20)]
    wording: Annotated[str, Field(max_length=4000)]


class Face(NamedTuple):
    """An enrolled face is known by its picture's digest. The picture travels beside the record."""

    digest: Digest
    source_digest: Digest | None
    day: date | None
    origin: Literal["photo", "camera", "gallery"]


class Holder(NamedTuple):
    person: Token
    card: CardNumber
    listed: bool = False  # the members' list gave it, and may take it away again


class Values(BaseModel):
    """These are a subject's present values. A field that was never decided has its default."""

    model_config = ConfigDict(frozen=True, defer_build=True)
    kind: ClassVar[str]

    marks: list[Token] = Field(default_factory=list)

    @classmethod
    def subject(cls, token: str = "") -> str:
        return f"{cls.kind}:{token}"

    @classmethod
    def of(cls, fields: Fields) -> Self:
        values: dict[str, Any] = {"marks": [], "faces": {}}
        for field, (_, value) in fields.items():
            if value is None or field in ("marks", "faces"):
                continue
            if field.startswith(MARK):
                values["marks"].append(field.removeprefix(MARK))
            elif field.startswith(FACE):
                values["faces"][field] = value
            else:
                values[field] = value
        return cls.model_validate(values)


class PersonValues(Values):
    kind = "person"

    number: Annotated[Number, Field(ge=1)] | None = None  # whoever has none is not here
    name: Name | None = None  # the ledger lacks it
    former_names: dict[str, Name] = Field(default_factory=dict)  # by the marks of the audit rows
    member_id: str | None = None
    membership: Literal["listed", "lapsed"] | None = None
    lapsed_on: date | None = None  # None until a trusted clock has told the day
    suspended: bool = False
    hours: StoredHours | None = None
    dates: Annotated[Dates, AfterValidator(_in_order)] = Dates()
    pin_alone: bool = False
    declined: bool = False  # they got `pin_alone` at the door, in place of a face
    groups: tuple[Token, ...] = ()
    pin: Pin = Pin()
    invitation: Invitation | None = None
    twin: Number = 0
    consent: date | None = None
    agreement: Agreement | None = None  # it stays as proof after a withdrawal
    withdrawn: date | None = None  # when their consent last was
    unlearned: str | None = None  # with each new value, every door drops what it has learned
    faces: dict[str, Face] = Field(default_factory=dict)
    removed: bool = False

    @property
    def shown_name(self) -> str:
        return self.name or f"Number {self.number} (name lost)"

    @property
    def has_withdrawn(self) -> bool:
        """Says whether their consent was withdrawn, and no admin has recorded it again."""
        return bool(self.withdrawn and not (self.consent or self.faces))

    @property
    def rules(self) -> Rules:
        lapsed = self.membership == "lapsed"
        return Rules(self.hours, *self.dates, self.suspended, self.pin_alone, lapsed)


class CardValues(Values):
    kind = "card"

    holder: Holder | None = None


class GroupValues(Values):
    kind = "group"

    name: Name | None = None  # None once it is removed
    hours: StoredHours | None = None
    doors: frozenset[Token] | None = None
    on_holidays: bool = False
    on_closures: bool = False

    def group(self, token: str) -> Group:
        """A group that is missing allows no door, since having no group would allow every door."""
        if not self.name:
            return Group(token, "a removed group", doors=frozenset())
        return Group(token, self.name, self.hours, self.doors, self.on_holidays, self.on_closures)


class DoorValues(Values):
    kind = "door"

    name: Name | None = None
    number: Number = 0
    expelled: bool = False


class ModeValues(Values):
    """A door's mode is the one subject that both that door and its primary may decide."""

    kind = "mode"

    lockdown: bool = False
    lockdown_by: str = ""  # the admin who last began or ended it
    unlock_hours: StoredHours | None = None


class AdminValues(Values):
    kind = "admin"

    name: Name | None = None  # None once they are removed
    password: str | None = None  # its hash
    role: Role = Role.ADMIN


class TokenValues(Values):
    """These belong to a token of the API. Its subject is named by the token's hash."""

    kind = "token"

    name: Name = ""  # empty once it is revoked
    scopes: tuple[Scope, ...] = ()
    until: date | None = None  # its last day


class WebhookValues(Values):
    kind = "webhook"

    name: Name = ""  # empty once it is removed
    url: str = ""
    secret: Annotated[str, Field(pattern="^whsec_[0-9A-Za-z+/]{43}=$")] = ""
    types: tuple[EventType, ...] = ()
    names: bool = False  # whether its messages name people


class SiteValues(Values):
    kind = "site"

    calendar: Calendar = Calendar()
    list_layout: dict[str, Any] = Field(default_factory=dict)  # how the members' list is read


class DeviceValues(Values):
    """These say which door this is, and they go to no other."""

    kind = "device"

    door: Token = "0" * 32  # that of a door which follows no other, on whichever SD card it runs
    secret: Digest | None = None  # a primary's, from which all the keys of its site follow
    left: tuple[Token, ...] = ()  # its tokens in the sites that it has left


_KINDS = {each.kind: each for each in Values.__subclasses__()}


def kind_of(subject: str) -> type[Values]:
    return _KINDS[subject.partition(":")[0]]


def token_of(subject: str) -> str:
    return subject.partition(":")[2]


@lru_cache(1024)
def read_values(kind: type[Values], text: str) -> Any:
    """The door reads the same few groups and modes all day, so the results are kept."""
    return kind.of(from_text(text))


def checked_fields(subject: str, text: str | bytes) -> dict[str, Record]:
    """Reads records that come from outside, and raises a ValueError if they make no sense."""
    fields = {field: Record(*record) for field, record in _RECORDS.validate_json(text).items()}
    kind_of(subject).of(fields)
    return fields
