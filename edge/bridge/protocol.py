"""What a primary and its followers say to each other, and under which topics.

Every message is sealed for one door, and the broker retains none. Each subject falls into a bucket,
and the manifest has a hash of each bucket's content. A follower reports what it holds in the
buckets that differ. The primary merges that, and answers with whatever the follower then lacks.
"""

from collections.abc import Iterable
from typing import Annotated, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

from edge.admin.site.doors import DoorStatus
from edge.admin.site.orders import Order
from edge.store.events import Event
from edge.store.invitations import Settled, Submission
from edge.store.records.subjects import (
    AdminValues,
    CardValues,
    DeviceValues,
    Digest,
    Moment,
    PersonValues,
    Subject,
    Token,
    TokenValues,
    WebhookValues,
    kind_of,
)

VERSION = 2
BUCKETS = 256
REPORT_SECONDS = 5.0
SILENCE_SECONDS = 20.0
MAX_EVENTS = 500  # in one report
MAX_BYTES = 2 << 20  # after which a message takes no more pictures
_HASH_BITS = 64
Bucket = Annotated[int, Field(ge=0, lt=BUCKETS)]
EventKey = tuple[float, int]  # an event's time and serial


class RoleChangedError(Exception):
    """The door has left its site, so what the bridge has in memory is wrong."""


def is_shared(subject: str) -> bool:
    return kind_of(subject) not in (AdminValues, DeviceValues, TokenValues, WebhookValues)


def bucket_of(subject: str) -> int:
    """The first bucket has the doors, the groups and the calendar, on which the rest depends."""
    is_many = kind_of(subject) in (PersonValues, CardValues)
    return 1 + int(subject[-4:], 16) % (BUCKETS - 1) if is_many else 0


def manifest_part(subject: str, receipt: int = 0, content: int = 0) -> int:
    """A manifest is the XOR of these: the digest in each receipt, and that of each record held."""
    return (receipt ^ content << 8) << _HASH_BITS * bucket_of(subject)


def differing_buckets(manifest: int, other: int) -> list[int]:
    difference, mask = manifest ^ other, (1 << _HASH_BITS) - 1
    return [
        each for each in range(BUCKETS) if difference and difference >> _HASH_BITS * each & mask
    ]


def version_problem(version: int, other: str) -> str:
    older = f"{other} runs an older version, so upgrade it"
    newer = f"{other} runs a newer version, so upgrade this door"
    return f"{older if version < VERSION else newer}; until then no change passes between them"


class Topics(NamedTuple):
    """firmware_config/files/mosquitto.acl follows this layout."""

    site: str

    @classmethod
    def of(cls, public_key: bytes) -> Self:
        return cls(public_key[:8].hex())

    def under(self, rest: str) -> str:
        return f"foveagate/{self.site}/{rest}"

    def from_door(self, number: int, token: str) -> str:
        return self.under(f"from/door{number}/{token}")

    def to_door(self, number: int, token: str) -> str:
        return self.under(f"to/door{number}/{token}")

    def nudge(self, number: int, token: str) -> str:
        """A message here makes a follower report at once. Its bytes are the changed buckets."""
        return f"{self.to_door(number, token)}/nudge"

    @property
    def first_versions_list(self) -> str:
        """A primary of the first version left its list at the broker, under this topic."""
        return self.under("list")


class Model(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    def to_bytes(self) -> bytes:
        return self.model_dump_json().encode()


class Versioned(Model):
    """Every version can read this much of every other's messages."""

    version: int = 1


class Expulsion(Versioned):
    """A door that has been expelled gets this in place of an answer. No other message sets it."""

    expelled: bool = False


class SentEvent(NamedTuple):
    time: Moment
    clock_trusted: bool
    reason: str
    person: Token | None
    number: Annotated[int, Field(ge=0, lt=1 << 62)] | None
    actor: str | None
    detail: str
    serial: Annotated[int, Field(ge=0, lt=1 << 62)]

    @staticmethod
    def of(events: Iterable[Event]) -> list["SentEvent"]:
        return [SentEvent(e.time, bool(e.clock_trusted), *e[2:7], e.serial) for e in events]

    def event(self) -> Event:
        return Event(*self[:7], serial=self.serial)


class Receipt(NamedTuple):
    """This is a subject's records, sealed so that only the primary can read or make them."""

    digest: int = 0
    sealed: bytes = b""


class Holding(NamedTuple):
    receipt: Receipt = Receipt()
    content: int = 0  # the digest of the follower's own copy, if the subject is for its door
    pictures: tuple[Digest, ...] = ()


class Report(Versioned):
    """A follower sends this to its primary."""

    nonce: bytes  # which the answer repeats, so that an old answer is of no use
    challenge: bytes  # from the last answer, so that an old report is of no use
    status: DoorStatus
    mode: str  # its own records of that
    manifest: bytes
    holdings: dict[Bucket, dict[Subject, Holding]]  # by label
    pictures: dict[Subject, list[bytes]]  # that the primary has asked for
    last_event: EventKey | None  # as the primary named it; `events` follow it
    events: list[SentEvent] = Field(max_length=MAX_EVENTS)
    spent_pins: dict[Token, str]
    enrolment: Submission | None = None  # the oldest that the primary has not settled
    outcomes: dict[str, str]  # of orders, by their id


class Answer(Versioned):
    """The primary sends this, as one line. The bundles that are for this door follow it."""

    nonce: bytes
    challenge: bytes
    heard: bool  # the report had the right challenge, so its status was believed
    manifest: bytes
    receipts: dict[Subject, Receipt]  # by label, which for all but a card is its subject
    subjects: dict[Subject, Subject]  # of the labels that have a bundle; it forgets the others
    wanted: list[Subject]  # whose pictures the primary lacks
    last_event: EventKey | None
    orders: list[Order]
    zone: str | None = None  # the primary's time zone
    face_days: int | None = None  # the primary's, which a follower states when it asks for consent
    enrolment: Settled | None = None  # the latest of this door


def manifest_bytes(manifest: int) -> bytes:
    return manifest.to_bytes(BUCKETS * _HASH_BITS // 8)
