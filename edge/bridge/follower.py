"""A follower's side: it reports to the primary, and does what the answers say."""

import math
import secrets
import time
from typing import NamedTuple

from edge.admin.site.doors import DoorStatus
from edge.admin.site.orders import Order, carry_out
from edge.bridge.joining import Membership
from edge.bridge.protocol import (
    MAX_EVENTS,
    REPORT_SECONDS,
    SILENCE_SECONDS,
    Answer,
    Manifest,
    Report,
    SentEvent,
    Topics,
)
from edge.bridge.subscriber import Subscriber
from edge.formats.site_keys import seal, unseal
from edge.hardware.mqtt import Connected, Connection, Input, Message
from edge.hardware.sockets import Ask
from edge.store.store import Store

OUTCOMES = "outcomes"
MIN_GAP_SECONDS = 0.1  # between reports
RETRY_SECONDS = 1.0  # for news that has had no answer
MAX_ORDER_DELAY_SECONDS = 3.0
MAX_UNANSWERED = 30


class _Sent(NamedTuple):
    time: float
    revision: int  # of the manifest, then


class Follower:
    def __init__(
        self,
        store: Store,
        member: Membership,
        connection: Connection,
        door: Ask,
        silent_since: float,
    ) -> None:
        self._store, self._member, self._connection, self._door = store, member, connection, door
        topics = Topics.of(member.public_key)
        self._outbox = topics.from_door(member.number, member.door)
        self._inbox = topics.to_door(member.number, member.door)
        self.status = DoorStatus(silent_since=silent_since)
        self._list = Subscriber(store, member, connection, self.status)
        self._outcomes: dict[str, str] = store.replication.get(OUTCOMES) or {}
        self._unanswered: dict[bytes, _Sent] = {}
        self._checked = self._reported = self._heard_at = -math.inf
        self._heard = silent_since
        self._told: object = None
        self._challenge = b""
        self._last_event: int | None = None  # that the primary has, once it has said
        self._report_due = self._owes_receipts = self._diverged = False

    def take(self, event: Input, now: float) -> None:
        self._list.take(event, now)
        match event:
            case Connected():
                self._connection.subscribe(self._inbox)
                self._report_due = True
            case Message(topic, b"") if topic == self._inbox:
                self._report_due = True
            case Message(topic, payload) if topic == self._inbox:
                try:
                    plain = unseal(self._member.door_key, topic, payload)
                except ValueError:
                    self.status.warn("an altered answer was refused")
                else:
                    self._take_answer(Answer.model_validate_json(plain), now)

    def tick(self, now: float) -> None:
        status, up = self.status, self._connection.is_up
        status.current = bool(self._list.generation) and not self._list.behind
        if not up or now - self._heard_at > SILENCE_SECONDS:
            status.silent_since = status.silent_since or self._heard
        if not up:
            return
        self._list.tick(now)
        gap = RETRY_SECONDS if self._unanswered and not self._report_due else MIN_GAP_SECONDS
        if now - self._reported < gap or now - self._checked < MIN_GAP_SECONDS:
            return
        self._checked = now
        after = self._last_event
        events = [] if after is None else self._store.events.after(after, MAX_EVENTS)
        spent = self._store.replication.spent_pins()
        revision = self._list.manifest.revision
        news = status.model_dump(), revision, self._list.missing, spent, self._list.needs_key
        overdue = now - self._reported > REPORT_SECONDS or self._unanswered
        if not (events or news != self._told or self._report_due or overdue):
            return
        report = Report(
            nonce=secrets.token_bytes(16),
            challenge=self._challenge,
            generation=self._list.generation,
            revision=revision,
            diverged=self._diverged,
            status=status,
            missing=sorted(self._list.missing),
            last_event=after or 0,
            events=list(map(SentEvent.of, events)),
            spent_pins=spent,
            outcomes=self._outcomes,
            receipts=self._store.replication.receipts() if self._owes_receipts else None,
        )
        sealed = seal(self._member.door_key, self._outbox, report.to_bytes())
        self._connection.publish(self._outbox, sealed)
        self._unanswered = dict(list(self._unanswered.items())[-MAX_UNANSWERED:])
        self._unanswered[report.nonce] = _Sent(now, revision)
        self._reported, self._told, self._report_due = now, news, False
        self._owes_receipts = False

    def statuses(self, now: float) -> dict[str, DoorStatus]:
        return {self._member.door: self.status}

    def _take_answer(self, answer: Answer, now: float) -> None:
        if not (sent := self._unanswered.get(answer.nonce)):
            self.status.warn("an old answer was refused")
            return
        self._unanswered = {
            n: each for n, each in self._unanswered.items() if each.time > sent.time
        }
        self._challenge = answer.challenge
        self._report_due |= not (answer.heard and answer.site_key)
        self._owes_receipts = answer.site_key is None
        if answer.site_key is None:
            return
        self.status.silent_since, self._heard, self._heard_at = None, time.time(), now
        self._last_event = answer.last_event
        manifest = Manifest.from_bytes(answer.manifest)
        # This shows that the primary's card was replaced by an older image of itself.
        self._diverged = answer.generation == self._list.generation and (
            manifest.revision < sent.revision
            or (
                manifest.revision >= self._list.manifest.revision
                and self._list.holds_more_than(manifest)
            )
        )
        self._report_due |= self._diverged
        self._list.follow(answer.generation, answer.site_key, manifest, now)
        self._carry_out(answer.orders, late=now - sent.time > MAX_ORDER_DELAY_SECONDS)

    def _carry_out(self, orders: list[Order], late: bool) -> None:
        """Each once, though the primary repeats it until it hears the outcome."""
        done = self._outcomes
        self._outcomes = {order.id: done[order.id] for order in orders if order.id in done}
        for order in orders:
            if order.id in done or (late and order.grants):
                continue
            if order.action == "unlock":  # a crash must not unlock twice, nor lose a lockdown
                self._note(order, "the door's bridge was restarted")
            self._note(order, carry_out(self._store, self._door, order, self._member.primary))
            self._report_due = True

    def _note(self, order: Order, outcome: str) -> None:
        self._outcomes[order.id] = outcome
        with self._store.transaction():
            self._store.replication.set(OUTCOMES, self._outcomes)
