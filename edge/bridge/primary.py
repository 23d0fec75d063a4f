"""The primary's side: it publishes the list, and answers each follower's reports."""

import logging
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field

from edge.admin.site.doors import DoorStatus
from edge.admin.site.orders import due_orders, settle_orders
from edge.admin.site.pairing import invitation_of
from edge.bridge import joining
from edge.bridge.protocol import REPORT_SECONDS, SILENCE_SECONDS, Answer, Report, Topics
from edge.bridge.publisher import Publisher
from edge.formats.site_keys import SiteKeys, seal, unseal
from edge.hardware.mqtt import Connected, Connection, Input, Message
from edge.store.doors import Door
from edge.store.store import Store

RESTORE_WAIT_SECONDS = 2 * REPORT_SECONDS
_WAITED = "waited after the restore"
log = logging.getLogger(__name__)


@dataclass
class _Follower:
    status: DoorStatus
    heard: float = field(default_factory=time.time)
    heard_at: float = field(default_factory=time.monotonic)
    challenge: bytes = field(default_factory=lambda: secrets.token_bytes(16))
    revision: int = -1


class Primary:
    def __init__(
        self, store: Store, keys: SiteKeys, connection: Connection, last: dict[str, DoorStatus]
    ) -> None:
        """`last` is what was known of the followers when the bridge last ran."""
        self._store, self._keys, self._connection = store, keys, connection
        self._topics = Topics.of(keys.public_key)
        self._publisher = Publisher(store, keys, connection)
        self._followers = {token: _Follower(status) for token, status in last.items()}
        self._announced: set[str] = set()
        self._waiting_since: float | None = None
        self._sent_receipts: set[str] = set()

    @property
    def is_busy(self) -> bool:
        return self._publisher.is_busy

    @property
    def doors(self) -> dict[str, Door]:
        return self._publisher.doors

    def take(self, event: Input, now: float) -> None:
        self._publisher.take(event)
        match event:
            case Connected():
                self._connection.subscribe(self._topics.under("from/+/+"))
                self._connection.subscribe(joining.TOPICS.under("from/+/+"))
                for door in self._publisher.doors.values():
                    self._request_report(door.token)
            case Message(topic) if topic.startswith(joining.TOPICS.under("from/")):
                with suppress(ValueError):
                    if reply := joining.answer(self._store, self._keys, event):
                        self._connection.publish(reply.topic, reply.payload)
            case Message(topic, payload) if topic.startswith(self._topics.under("from/")):
                token = topic.rpartition("/")[2]
                try:
                    plain = unseal(self._keys.door_key(token), topic, payload)
                    report = Report.model_validate_json(plain)
                except ValueError:
                    if follower := self._followers.get(token):
                        follower.status.warn("an altered report was refused")
                else:
                    self._answer(topic, token, report, now)

    def tick(self, now: float) -> None:
        self._publisher.tick()
        orders = due_orders(self._store)
        for order in orders:
            if order.id not in self._announced:
                self._request_report(order.door)
        self._announced = {order.id for order in orders}

    def statuses(self, now: float) -> dict[str, DoorStatus]:
        for follower in self._followers.values():
            follower.status.current &= follower.revision == self._publisher.revision
            if now - follower.heard_at > SILENCE_SECONDS or not self._connection.is_up:
                follower.status.silent_since = follower.status.silent_since or follower.heard
        return {token: follower.status for token, follower in self._followers.items()}

    def _request_report(self, token: str) -> None:
        """An empty message makes a follower report at once."""
        if door := self._publisher.doors.get(token):
            self._connection.publish(self._topics.to_door(door.number, token), b"")

    def _answer(self, topic: str, token: str, report: Report, now: float) -> None:
        publisher = self._publisher
        if token in publisher.doors and publisher.doors[token].expelled:
            return
        unheard = DoorStatus(silent_since=time.time())
        follower = self._followers.setdefault(token, _Follower(unheard))
        fresh = report.challenge == follower.challenge
        if fresh and report.generation == publisher.generation and report.diverged:
            log.warning("A follower knows of later changes, so the list is published afresh.")
            publisher.start_again()
        # A door from before a restore gets the key once it has told what was revoked.
        admitted = report.receipts is not None or publisher.has_made(report.generation)
        if report.receipts or report.spent_pins:
            publisher.learn(report.receipts or [], report.spent_pins)
        door = publisher.doors.get(token)
        if admitted and (not door or door.expelled):
            return
        if self._must_wait(door, now) and (admitted or token in self._sent_receipts):
            self._sent_receipts.add(token)
            return
        if admitted and report.events:
            self._add_events(token, report)
        if fresh:
            self._hear(token, follower, report)
        answer = Answer(
            nonce=report.nonce,
            challenge=follower.challenge,
            generation=publisher.generation,
            site_key=self._keys.site_key(publisher.generation) if admitted else None,
            manifest=publisher.manifest.to_bytes(),
            last_event=self._store.replication.get(f"last event of {token}") or 0,
            orders=[order for order in due_orders(self._store) if order.door == token],
            heard=fresh,
        )
        back = topic.replace("/from/", "/to/")
        self._connection.publish(back, seal(self._keys.door_key(token), back, answer.to_bytes()))

    def _must_wait(self, door: Door | None, now: float) -> bool:
        """A door from before a restore may have been expelled, which only the others can tell."""
        store = self._store
        if (door and invitation_of(store, door)) or store.replication.get(_WAITED):
            return False
        self._waiting_since = self._waiting_since or now
        if now - self._waiting_since < RESTORE_WAIT_SECONDS:
            return True
        store.with_disk_reserve(lambda: store.replication.set(_WAITED, True))
        return False

    def _add_events(self, token: str, report: Report) -> None:
        """The last id is kept apart from the log, so that retention makes none come again."""
        store, key = self._store, f"last event of {token}"
        with store.transaction():
            last = store.replication.get(key) or 0
            if report.last_event <= last:  # or a restore has lost some, which must come first
                new = [each.event() for each in report.events if each.id > last]
                store.events.add_from(token, new)
                store.replication.set(key, max(last, report.events[-1].id))

    def _hear(self, token: str, follower: _Follower, report: Report) -> None:
        if not report.status.warning:
            report.status.warning = follower.status.warning
        report.status.silent_since = None
        same_list = report.generation == self._publisher.generation
        follower.status, follower.revision = report.status, report.revision if same_list else -1
        follower.heard, follower.heard_at = time.time(), time.monotonic()
        follower.challenge = secrets.token_bytes(16)
        if same_list:
            self._publisher.send_again(report.missing)
        if report.outcomes:
            settle_orders(self._store, token, report.outcomes)
