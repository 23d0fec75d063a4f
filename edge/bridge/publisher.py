"""Keeps the broker's copy of the list like the primary's store.

The site's key has generations. A new one begins when a door is expelled or the store is
restored, and every record is then published again.
"""

import hashlib
import secrets
from collections.abc import Collection, Iterable
from contextlib import suppress

from pydantic import Field

from edge.bridge import records
from edge.bridge.protocol import (
    SITE,
    Manifest,
    Model,
    Revisions,
    RoleChangedError,
    Topics,
    bucket_of,
    unwrap,
    wrap,
)
from edge.formats.site_keys import SiteKeys
from edge.hardware.mqtt import Connected, Connection, Fetched, Input, Message
from edge.store.doors import Door
from edge.store.store import Store

STATE = "published"
BURST = 20  # records, between two looks at the store and at the followers


class _State(Model):
    generations: list[str] = Field(default=[])  # since the last restore, the present one last
    revision: int = 0
    store_revision: int = -1
    site_digest: str = ""
    expelled: set[str] = Field(default=set())
    audiences: dict[str, frozenset[str] | None] = Field(default={})  # the doors of each group


class Publisher:
    def __init__(self, store: Store, keys: SiteKeys, connection: Connection) -> None:
        self._store, self._keys, self._connection = store, keys, connection
        self._topics = Topics.of(keys.public_key)
        # It holds the revision up to which the broker has been sent every record.
        self._bookmark_topic = self._topics.under("bookmark")
        self._bookmark: int | None = None  # until the broker has said
        self._found = 0
        self._saved = store.replication.get(STATE)
        self._state = _State.model_validate(self._saved or {})
        self._revisions = Revisions(store.replication.revisions())
        self._backlog: dict[int, set[str]] = {}  # by bucket, the most urgent last
        self.doors: dict[str, Door] = {}
        self._scan()

    @property
    def generation(self) -> str:
        return self._state.generations[-1]

    @property
    def revision(self) -> int:
        return self._state.revision

    @property
    def manifest(self) -> Manifest:
        return Manifest(self.revision, tuple(self._revisions.sums))

    @property
    def is_busy(self) -> bool:
        return bool(self._backlog) and self._connection.has_room

    def has_made(self, generation: str) -> bool:
        return generation in self._state.generations

    def take(self, event: Input) -> None:
        match event:
            case Connected():
                self._bookmark, self._found = None, 0
                self._connection.fetch(self._bookmark_topic)
            case Message(topic, payload) if topic == self._bookmark_topic:
                key = self._keys.site_key(self.generation)
                with suppress(ValueError):
                    found = unwrap(self._keys.public_key, self.generation, key, topic, payload)
                    self._found = int(found or 0)
            case Fetched(topics) if topics == self._bookmark_topic:
                self._bookmark = self._found
                self._send(key for key, at in self._revisions.by_key.items() if at > self._found)

    def tick(self) -> None:
        if self._store.revision() != self._state.store_revision:
            self._scan()
        for _ in range(BURST):
            if not (self.is_busy and self._publish_next()):
                break
        if not self._backlog and self._bookmark not in (None, self.revision):
            self._publish(self._bookmark_topic, str(self.revision).encode())
            self._bookmark = self.revision

    def send_again(self, buckets: Collection[int]) -> None:
        if wanted := set(buckets) - self._backlog.keys():
            self._send(key for key in self._revisions.by_key if bucket_of(key) in wanted)

    def start_again(self) -> None:
        """As after a restore."""
        self._scan(afresh=True)

    def learn(self, receipts: list[bytes], spent_pins: dict[str, str]) -> None:
        if spent_pins:
            records.spend_pins(self._store, spent_pins)
        self._scan(records.learn(self._store, self._keys, receipts, self._revisions.by_key))

    def _scan(self, also: Collection[str] = (), afresh: bool = False) -> None:
        self._state, self._saved, keys = self._store.with_disk_reserve(
            lambda: self._revise(also, afresh)
        )
        for key in keys:
            self._revisions.set(key, self.revision)
        if keys:
            self._send(keys)

    def _revise(self, also: Collection[str], afresh: bool) -> tuple[_State, object, set[str]]:
        """Gives a new revision to each record that has changed."""
        store, old = self._store, self._state
        if store.replication.get(STATE) != self._saved:
            raise RoleChangedError
        self.doors = {door.token: door for door in store.doors.all()}
        state = _State(
            generations=[] if afresh else old.generations,
            store_revision=store.revision(),
            site_digest=hashlib.sha256(records.site_of(store).to_bytes()).hexdigest(),
            expelled={token for token, door in self.doors.items() if door.expelled},
            audiences={group.token: group.doors for group in store.groups.all()},
        )
        keys = {*also, *store.people.changed(old.store_revision)}
        if state.site_digest != old.site_digest:
            keys.add(SITE)
        for group, audience in state.audiences.items():
            if old.audiences.get(group, audience) != audience:
                keys.update(store.groups.members(group))
        if not state.generations or state.expelled - old.expelled:
            state.generations = [*state.generations, secrets.token_hex(16)]
            keys.update(self._revisions.by_key)
        state.revision = old.revision + bool(keys)
        store.replication.set_revision(keys, state.revision)
        store.replication.set(STATE, saved := state.model_dump(mode="json"))
        return state, saved, keys

    def _send(self, keys: Iterable[str]) -> None:
        """Ahead of what waits already, so that a revocation never queues behind a long list."""
        for key in sorted(keys, key=bucket_of, reverse=True):
            bucket = bucket_of(key)
            self._backlog[bucket] = self._backlog.pop(bucket, set())
            self._backlog[bucket].add(key)
        self._publish(self._topics.manifest, self.manifest.to_bytes())

    def _publish_next(self) -> bool:
        bucket = 0 if 0 in self._backlog else next(reversed(self._backlog))
        key = next(iter(self._backlog[bucket]))
        with self._store.snapshot():
            if self._store.revision() != self._state.store_revision:
                return False  # it may have changed, or need another key
            record = records.pack(self._store, self._keys, key, self._revisions.of(key))
        self._publish(self._topics.record(key), record)
        self._backlog[bucket].remove(key)
        if not self._backlog[bucket]:
            del self._backlog[bucket]
        return True

    def _publish(self, topic: str, plain: bytes) -> None:
        self._connection.publish(topic, wrap(self._keys, self.generation, topic, plain), True)
