"""The primary's side: it tells the followers when the list changes, and answers their reports."""

import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field

from edge.admin.site.doors import DoorStatus
from edge.admin.site.orders import due_orders, settle_orders
from edge.admin.site.pairing import invitation_of
from edge.bridge import joining, protocol
from edge.bridge.catalogue import Catalogue, Updates
from edge.bridge.protocol import (
    REPORT_SECONDS,
    SILENCE_SECONDS,
    VERSION,
    Answer,
    Expulsion,
    Report,
    Topics,
    Versioned,
)
from edge.formats import bundles
from edge.formats.site_keys import SiteKeys, seal, unseal
from edge.hardware.mqtt import Connected, Connection, Fetched, Input, Message
from edge.store.doors import Door
from edge.store.records import merging
from edge.store.store import Store

RESTORE_WAIT_SECONDS = 2 * REPORT_SECONDS
_WAITED = "waited after the restore"


@dataclass
class _Follower:
    status: DoorStatus
    heard: float = field(default_factory=time.time)
    heard_at: float = field(default_factory=time.monotonic)
    challenge: bytes = field(default_factory=lambda: secrets.token_bytes(16))
    manifest: int | None = None


class Primary:
    def __init__(
        self, store: Store, keys: SiteKeys, connection: Connection, last: dict[str, DoorStatus]
    ) -> None:
        """`last` is what was known of the followers when the bridge last ran."""
        self._store, self._keys, self._connection = store, keys, connection
        self._topics = Topics.of(keys.public_key)
        self._old_list = f"{self._topics.first_versions_list}/#"
        self._catalogue = Catalogue(store, keys)
        self._followers = {token: _Follower(status) for token, status in last.items()}
        self._announced: set[str] = set()
        self._waiting_since: float | None = None
        self._has_cleared = False
        self.doors: dict[str, Door] = {}
        self.zone: str | None = None
        self.face_days: int | None = None
        self._announce_changes()

    def take(self, event: Input, now: float) -> None:
        match event:
            case Connected():
                self._connection.subscribe(self._topics.under("from/+/+"))
                self._connection.subscribe(joining.TOPICS.under("from/+/+"))
                self._connection.fetch(self._old_list)
                for token in self.doors:
                    self._nudge(token)
            case Message(topic, payload) if topic.startswith(self._topics.first_versions_list):
                if payload:  # it holds faces, which no erasure would reach there
                    self._connection.publish(topic, b"", retain=True)
                    self._has_cleared = True
            case Fetched() if self._has_cleared:  # a broker may not have sent all of a long list
                self._has_cleared = False
                self._connection.fetch(self._old_list)
            case Message(topic) if topic.startswith(joining.TOPICS.under("from/")):
                with suppress(ValueError):
                    taken = [each.status.identity for each in self._followers.values()]
                    if reply := joining.answer(self._store, self._keys, event, taken):
                        self._connection.publish(reply.topic, reply.payload)
            case Message(topic, payload) if topic.startswith(self._topics.under("from/")):
                token = topic.rpartition("/")[2]
                try:
                    self._read(
                        topic, token, unseal(self._keys.door_key(token), topic, payload), now
                    )
                except ValueError:
                    if follower := self._followers.get(token):
                        follower.status.warn("an altered report was refused")

    def tick(self, now: float) -> None:
        self._announce_changes()
        orders = due_orders(self._store)
        for order in orders:
            if order.id not in self._announced:
                self._nudge(order.door)
        self._announced = {order.id for order in orders}

    def statuses(self, now: float) -> dict[str, DoorStatus]:
        self._catalogue.refresh()
        for token, follower in self._followers.items():
            follower.status.current = follower.manifest == self._catalogue.manifest(token)
            if now - follower.heard_at > SILENCE_SECONDS or not self._connection.is_up:
                follower.status.silent_since = follower.status.silent_since or follower.heard
        return {token: follower.status for token, follower in self._followers.items()}

    def _announce_changes(self) -> None:
        changed = self._catalogue.take_changed()
        if 0 in changed:
            self.doors = {door.token: door for door in self._store.doors.all()}
        for token in self.doors if changed else ():
            self._nudge(token, bytes(changed))

    def _nudge(self, token: str, buckets: bytes = b"") -> None:
        if (door := self.doors.get(token)) and door.number and not door.expelled:
            self._connection.publish(self._topics.nudge(door.number, token), buckets)

    def _read(self, topic: str, token: str, plain: bytes, now: float) -> None:
        self._announce_changes()  # so that a door which has just been expelled is known as such
        if token in self.doors and self.doors[token].expelled:
            self._reply(topic, token, Expulsion(version=VERSION, expelled=True).to_bytes())
            return
        follower = self._followers.setdefault(
            token, _Follower(DoorStatus(silent_since=time.time()))
        )
        if (version := Versioned.model_validate_json(plain).version) == VERSION:
            answer = self._answer(token, follower, Report.model_validate_json(plain), now)
        else:
            follower.status.mismatch = protocol.version_problem(version, "it")
            answer = Versioned(version=VERSION).to_bytes() if version > VERSION else b""
        if answer:
            self._reply(topic, token, answer)

    def _reply(self, topic: str, token: str, plain: bytes) -> None:
        back = topic.replace("/from/", "/to/")
        self._connection.publish(back, seal(self._keys.door_key(token), back, plain))

    def _answer(self, token: str, follower: _Follower, report: Report, now: float) -> bytes:
        if self._catalogue.learn(token, report, follower.status.warn):
            self._announce_changes()
        if (door := self.doors.get(token)) and door.expelled:
            return b""
        # Only a door that has had the last answer gets more, so none pile up at the broker.
        fresh, updates = report.challenge == follower.challenge, Updates({}, {}, [], [])
        if door and not self._must_wait(door, now) and fresh:
            self._take_news(token, report)
            updates = self._catalogue.updates(token, report)
        if fresh:
            self._hear(token, follower, report)
        answer = Answer(
            version=VERSION,
            nonce=report.nonce,
            challenge=follower.challenge,
            heard=fresh,
            manifest=protocol.manifest_bytes(self._catalogue.manifest(token)),
            receipts=updates.receipts,
            subjects=updates.subjects,
            wanted=updates.wanted,
            last_event=self._store.replication.get(f"last event of {token}"),
            enrolment=self._store.invitations.settled(token),
            orders=[order for order in due_orders(self._store) if order.door == token],
            zone=self.zone,
            face_days=self.face_days,
        )
        return answer.to_bytes() + b"\n" + bundles.joined(updates.bundles)

    def _must_wait(self, door: Door, now: float) -> bool:
        """A door from before a restore may have been expelled, which only the others can tell."""
        store = self._store
        if invitation_of(store, door) or store.replication.get(_WAITED):
            return False
        self._waiting_since = self._waiting_since or now
        if now - self._waiting_since < RESTORE_WAIT_SECONDS:
            return True
        store.with_disk_reserve(lambda: store.replication.set(_WAITED, True))
        return False

    def _take_news(self, token: str, report: Report) -> None:
        store, key = self._store, f"last event of {token}"
        for account in store.people.among(report.spent_pins) if report.spent_pins else ():
            if account.pin_once and account.pin_hash == report.spent_pins[account.person.token]:
                store.credentials.spend_pin(account)
        if report.spent_pins:
            store.credentials.clear_spent_pins()
        if report.enrolment:
            store.invitations.receive(token, report.enrolment)
        if report.events:
            with store.transaction():
                # Events that follow another than the last one here would leave a gap.
                if tuple(store.replication.get(key) or ()) == (report.last_event or ()):
                    store.events.add_from(token, [each.event() for each in report.events])
                    store.replication.set(key, (report.events[-1].time, report.events[-1].serial))

    def _hear(self, token: str, follower: _Follower, report: Report) -> None:
        status, lockdown = report.status, merging.from_text(report.mode).get("lockdown")
        if not status.warning:
            status.warning, status.warned = follower.status.warning, follower.status.warned
        status.silent_since = status.mismatch = None
        status.lockdown_stamp = lockdown.stamp if lockdown else ""
        follower.status, follower.manifest = status, int.from_bytes(report.manifest)
        follower.heard, follower.heard_at = time.time(), time.monotonic()
        follower.challenge = secrets.token_bytes(16)
        if report.outcomes:
            settle_orders(self._store, token, report.outcomes)
