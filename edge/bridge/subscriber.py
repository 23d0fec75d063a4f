"""Keeps a follower's store like the primary's list.

Records are taken a bucket at a time, once they add up to the manifest. So an old record never
reaches the store, even at a door that has not seen the newer one.
"""

import math

from edge.admin.site.doors import DoorStatus
from edge.bridge import records
from edge.bridge.joining import Membership
from edge.bridge.protocol import (
    BUCKETS,
    Manifest,
    Model,
    Revisions,
    RoleChangedError,
    Topics,
    bucket_of,
    unwrap,
)
from edge.hardware.mqtt import Connected, Connection, Fetched, Input, Message
from edge.store.store import Store

STATE = "copy"
QUIET_SECONDS = 0.5  # without a new record, before those that are missing are fetched
WITHHELD_SECONDS = 30.0
MAX_FETCHES = 4
MAX_WAITING = 8  # incomplete buckets in memory; the others are fetched again


class _State(Model):
    generation: str = ""
    site_key: bytes = b""
    manifest: bytes = Manifest(0, (0,) * BUCKETS).to_bytes()


class Subscriber:
    def __init__(
        self, store: Store, member: Membership, connection: Connection, status: DoorStatus
    ) -> None:
        self._store, self._member, self._connection = store, member, connection
        self._status, self._topics = status, Topics.of(member.public_key)
        self._state = _State.model_validate(store.replication.get(STATE) or {})
        self._held = Revisions(store.replication.revisions())
        self._waiting: dict[int, dict[str, records.Record]] = {}  # the latest bucket last
        self._fetching: dict[str, int] = {}
        self._progress = -math.inf
        self._fetched: set[int] = set()
        self.manifest = Manifest.from_bytes(self._state.manifest)
        self.behind = self._unlike_manifest()
        self.needs_key = self._catching_up = False

    @property
    def generation(self) -> str:
        return self._state.generation

    @property
    def missing(self) -> set[int]:
        """The buckets that the broker does not have whole."""
        return set(self._fetched)

    def holds_more_than(self, manifest: Manifest) -> bool:
        return any(held > due for held, due in zip(self._held.sums, manifest.sums, strict=True))

    def take(self, event: Input, now: float) -> None:
        match event:
            case Connected():
                self._fetching.clear()
                self._fetched.clear()
                self._connection.subscribe(self._topics.under("list/#"))
                self._connection.fetch(self._topics.manifest)
            case Fetched(topics) if topics in self._fetching:
                self._fetched |= {self._fetching.pop(topics)} & self.behind
            case Message(topic, payload) if topic.startswith(self._topics.under("list/")):
                self._read(topic, payload, now)

    def tick(self, now: float) -> None:
        wanted = {0} if 0 in self.behind else self.behind
        due = wanted - self._fetched - set(self._fetching.values())
        is_quiet = now - self._progress > QUIET_SECONDS
        self._catching_up = bool(self.behind - self._fetched) and (self._catching_up or is_quiet)
        if self._catching_up:
            # One that has just changed goes first, since it may hold a revocation.
            in_turn = sorted(due, key=lambda bucket: bucket not in self._waiting)
            for bucket in in_turn[: MAX_FETCHES - len(self._fetching)]:
                self._fetching[self._topics.bucket(bucket)] = bucket
                self._connection.fetch(self._topics.bucket(bucket))
        stalled = self._fetched and now - self._progress > WITHHELD_SECONDS
        if stalled and not self._status.silent_since:
            self._status.warn("the broker is withholding records")

    def follow(self, generation: str, key: bytes, manifest: Manifest, now: float) -> None:
        """What the primary has just said."""
        if generation != self.generation:
            state = _State(generation=generation, site_key=key, manifest=manifest.to_bytes())
            with self._store.transaction():
                self._require_membership()
                self._store.replication.set_revision(self._held.by_key, 0)
                self._store.replication.set(STATE, state.model_dump(mode="json"))
            self._state, self._held = state, Revisions(dict.fromkeys(self._held.by_key, 0))
            self._waiting.clear()
            self._fetched.clear()
            self._adopt(manifest, now)
        elif manifest.revision > self.manifest.revision:
            self._adopt(manifest, now)
        self.needs_key = False

    def _read(self, topic: str, payload: bytes, now: float) -> None:
        member, state = self._member, self._state
        try:
            plain = unwrap(member.public_key, state.generation, state.site_key, topic, payload)
        except ValueError:
            self._status.warn("an altered record was refused")
            return
        if plain is None:
            self.needs_key |= topic == self._topics.manifest
        elif topic == self._topics.manifest:
            if (manifest := Manifest.from_bytes(plain)).revision > self.manifest.revision:
                self._adopt(manifest, now)
        else:
            self._add(records.unpack(plain, member), now)

    def _add(self, record: records.Record, now: float) -> None:
        bucket = bucket_of(record.key)
        waiting = self._waiting.get(bucket, {}).get(record.key)
        known = waiting.revision if waiting else self._held.of(record.key)
        if record.revision < known:
            self._status.warn("an old record was refused")
        elif record.revision > known:
            self._waiting[bucket] = self._waiting.pop(bucket, {}) | {record.key: record}
            self._waiting = dict(list(self._waiting.items())[-MAX_WAITING:])
            self._progress = now
            self._apply()

    def _adopt(self, manifest: Manifest, now: float) -> None:
        self.manifest, self._progress = manifest, now
        self.behind = self._unlike_manifest()
        self._fetched &= self.behind
        self._apply()

    def _apply(self) -> None:
        for bucket in sorted(self._waiting):
            if bucket and 0 in self.behind:
                return  # a person's groups must be here before the person
            waiting = self._waiting[bucket].values()
            if any(record.revision > self.manifest.revision for record in waiting):
                continue
            gain = sum(record.revision - self._held.of(record.key) for record in waiting)
            if gain and self._held.sums[bucket] + gain == self.manifest.sums[bucket]:
                self._write(bucket)

    def _write(self, bucket: int) -> None:
        def change() -> None:
            self._require_membership()
            self._store.replication.set(STATE, self._state.model_dump(mode="json"))
            records.write(self._store, waiting)
            if self.behind == {bucket}:
                records.finish(self._store)

        waiting = self._waiting.pop(bucket).values()
        self._state.manifest = self.manifest.to_bytes()
        self._store.with_disk_reserve(change)
        for record in waiting:
            self._held.set(record.key, record.revision)
        self.behind.discard(bucket)
        self._fetched.discard(bucket)

    def _require_membership(self) -> None:
        if self._store.doors.own() != self._member.door or not self._store.doors.primary_name():
            raise RoleChangedError

    def _unlike_manifest(self) -> set[int]:
        pairs = enumerate(zip(self._held.sums, self.manifest.sums, strict=True))
        return {bucket for bucket, (held, due) in pairs if held != due}
