"""What a primary and its followers say to each other, and under which topics.

The list is one retained record for each person, and one for the site. A record is never
withdrawn, only replaced by one of a higher revision. So a copy of a bucket of records is complete
exactly when its revisions add up to the sum in the manifest, whose size is fixed.
"""

import struct
from typing import Annotated, NamedTuple, Self

from pydantic import BaseModel, Field

from edge.admin.site.doors import DoorStatus
from edge.admin.site.orders import Order
from edge.formats.records import BYTES_AS_BASE64, Moment, Token
from edge.formats.site_keys import SiteKeys, seal, unseal, verify
from edge.store.events import Event

SITE = "site"  # the key of the record with the groups, the calendar and the doors
BUCKETS = 256  # small enough for a broker's queue, which drops what exceeds 1,000 messages
REPORT_SECONDS = 5.0
SILENCE_SECONDS = 20.0
MAX_EVENTS = 500  # in one report
_SUMS = struct.Struct(f">{1 + BUCKETS}Q")
_GENERATION = 32  # hexadecimal digits


class RoleChangedError(Exception):
    """The door has left its site or was restored, so what the bridge has in memory is wrong."""


def bucket_of(key: str) -> int:
    return 0 if key == SITE else 1 + int(key[-4:], 16) % (BUCKETS - 1)


class Topics(NamedTuple):
    """firmware_config/files/mosquitto.acl follows this layout."""

    site: str

    @classmethod
    def of(cls, public_key: bytes) -> Self:
        return cls(public_key[:8].hex())

    def under(self, rest: str) -> str:
        return f"foveagate/{self.site}/{rest}"

    @property
    def manifest(self) -> str:
        return self.under("list/manifest")

    def record(self, key: str) -> str:
        return self.under(f"list/{bucket_of(key)}/{key}")

    def bucket(self, number: int) -> str:
        return self.under(f"list/{number}/+")

    def from_door(self, number: int, token: str) -> str:
        return self.under(f"from/door{number}/{token}")

    def to_door(self, number: int, token: str) -> str:
        return self.under(f"to/door{number}/{token}")


class Revisions:
    """The revision of each record, and their sum in each bucket."""

    def __init__(self, by_key: dict[str, int]) -> None:
        self.by_key: dict[str, int] = {}
        self.sums = [0] * BUCKETS
        for key, revision in by_key.items():
            self.set(key, revision)

    def of(self, key: str) -> int:
        return self.by_key.get(key, 0)

    def set(self, key: str, revision: int) -> None:
        self.sums[bucket_of(key)] += revision - self.of(key)
        self.by_key[key] = revision


class Manifest(NamedTuple):
    revision: int
    sums: tuple[int, ...]

    def to_bytes(self) -> bytes:
        return _SUMS.pack(self.revision, *self.sums)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        revision, *sums = _SUMS.unpack(data)
        return cls(revision, tuple(sums))


def wrap(keys: SiteKeys, generation: str, topic: str, plain: bytes) -> bytes:
    """Every follower can read this, and none can make it."""
    return keys.sign(topic, generation.encode() + seal(keys.site_key(generation), topic, plain))


def unwrap(public_key: bytes, generation: str, key: bytes, topic: str, data: bytes) -> bytes | None:
    """None if it belongs to another generation of the site's key."""
    content = verify(public_key, topic, data)
    if content[:_GENERATION] != generation.encode():
        return None
    return unseal(key, topic, content[_GENERATION:])


class Model(BaseModel):
    model_config = BYTES_AS_BASE64

    def to_bytes(self) -> bytes:
        return self.model_dump_json().encode()


class SentEvent(Model):
    id: int = Field(ge=1, lt=1 << 62)
    time: Moment
    clock_trusted: bool
    reason: str
    person: Token | None
    number: int | None = Field(ge=0, lt=1 << 62)
    actor: str | None
    detail: str

    @classmethod
    def of(cls, event: Event) -> Self:
        return cls(**event._asdict())

    def event(self) -> Event:
        return Event(**dict(self))


class Report(Model):
    """From a follower, under its own key."""

    nonce: bytes  # which the answer repeats, so that an old answer is of no use
    challenge: bytes  # from the last answer, so that an old report is of no use
    generation: str
    revision: int
    diverged: bool  # it holds later records than the primary knows of
    status: DoorStatus
    missing: list[Annotated[int, Field(ge=0, lt=BUCKETS)]]
    last_event: int  # that it believes the primary to have; `events` follow it
    events: list[SentEvent] = Field(max_length=MAX_EVENTS)
    spent_pins: dict[Token, str]
    outcomes: dict[str, str]  # of orders, by their id
    receipts: list[bytes] | None


class Answer(Model):
    """To a follower, under its own key. Without a site key, it asks for the receipts."""

    nonce: bytes
    challenge: bytes
    generation: str
    site_key: bytes | None
    manifest: bytes
    last_event: int
    orders: list[Order]
    heard: bool  # the report had the right challenge, so its status was believed
