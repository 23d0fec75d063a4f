"""A follower's side: it reports to the primary, and does what the answers say."""

import math
import secrets
import time
from functools import partial

from edge import __version__
from edge.admin.site.doors import DoorStatus
from edge.admin.site.orders import Order, carry_out
from edge.bridge import protocol
from edge.bridge.joining import Membership
from edge.bridge.protocol import (
    MAX_EVENTS,
    REPORT_SECONDS,
    SILENCE_SECONDS,
    VERSION,
    Answer,
    EventKey,
    Expulsion,
    Report,
    SentEvent,
    Topics,
    Versioned,
)
from edge.bridge.replica import Replica
from edge.formats import bundles
from edge.formats.site_keys import seal, unseal
from edge.hardware.mqtt import Connected, Connection, Input, Message
from edge.hardware.sockets import Ask
from edge.store.records.subjects import ModeValues
from edge.store.replication import PRIMARYS_FACE_DAYS
from edge.store.store import Store

OUTCOMES = "outcomes"
LOOK_SECONDS = 0.1  # between looks for news
CONFIRM_SECONDS = 0.4  # by which the next look is put off after a change
RETRY_SECONDS = 1.0  # for a report that has had no answer, or whose answer did not help
MAX_ORDER_DELAY_SECONDS = 3.0
MAX_UNANSWERED = 30


class Follower:
    def __init__(
        self, store: Store, member: Membership, link: Connection, door: Ask, silent_since: float
    ) -> None:
        self._store, self._member, self._connection, self._door = store, member, link, door
        topics = Topics.of(member.public_key)
        self._outbox = topics.from_door(member.number, member.door)
        self._inbox = topics.to_door(member.number, member.door)
        self._nudges = topics.nudge(member.number, member.door)
        self._old_manifest = f"{topics.first_versions_list}/manifest"
        self.status = DoorStatus(
            silent_since=silent_since, identity=store.identity(), release=__version__
        )
        self._replica = Replica(store, member)
        self._outcomes: dict[str, str] = store.replication.get(OUTCOMES) or {}
        self._unanswered: dict[bytes, float] = {}  # when each report was sent, by its nonce
        self._looked = self._reported = self._heard_at = -math.inf
        self._heard = silent_since
        self._told: object = None
        self._last: Answer | None = None
        self._nudged: list[int] = []  # buckets
        self._report_due = False

    def take(self, event: Input, now: float) -> None:
        match event:
            case Connected():
                self._connection.subscribe(f"{self._inbox}/#")
                self._connection.subscribe(self._old_manifest)
                self._connection.fetch(self._old_manifest)
                self._unanswered, self._report_due = {}, True
            case Message(topic, payload) if topic == self._nudges:
                self._nudged = list(dict.fromkeys([*payload[: protocol.BUCKETS], *self._nudged]))
                self._report_due = True
            case Message(topic, payload) if topic == self._old_manifest and payload:
                self.status.mismatch = protocol.version_problem(1, "the primary")
            case Message(topic, payload) if topic == self._inbox and payload:
                try:
                    self._take_answer(unseal(self._member.door_key, topic, payload), now)
                except ValueError:
                    self.status.warn("an altered answer was refused")

    def tick(self, now: float) -> None:
        status, waited = self.status, now - self._reported
        # The primary's own broker closes no account but that of a door which is expelled.
        status.expelled |= bool(self._member.broker) and self._connection.is_unauthorised
        if not self._connection.is_up or now - self._heard_at > SILENCE_SECONDS:
            status.silent_since = status.silent_since or self._heard
        # One report at a time keeps the broker's queue short, however slow this door is.
        if not self._connection.is_up or (self._unanswered and waited < self._patience()):
            return
        if not self._report_due and now - self._looked < LOOK_SECONDS:
            return
        self._looked, store, last = now, self._store, self._last
        manifest = self._replica.manifest()
        differing = (
            protocol.differing_buckets(manifest, int.from_bytes(last.manifest)) if last else []
        )
        status.current = bool(last) and not differing
        after: EventKey | None = last.last_event if last else None
        events = (
            store.events.after(store.events.id_of(*after or (0, 0)), MAX_EVENTS) if last else []
        )
        spent, held = store.credentials.spent_pins(), store.invitations.next_held()
        news = status.model_dump(), manifest, spent, held
        is_overdue = self._unanswered or waited > (
            RETRY_SECONDS if differing or held else REPORT_SECONDS
        )
        if not (events or news != self._told or self._report_due or is_overdue):
            return
        report = Report(
            version=VERSION,
            nonce=secrets.token_bytes(16),
            challenge=last.challenge if last else b"",
            status=status,
            mode=store.records.text(ModeValues.subject(self._member.door)),
            manifest=protocol.manifest_bytes(manifest),
            holdings=self._replica.holdings(self._in_turn(differing)),
            pictures=self._replica.pictures(last.wanted if last else []),
            last_event=after,
            events=SentEvent.of(events),
            spent_pins=spent,
            enrolment=held,
            outcomes=self._outcomes,
        )
        self._connection.publish(
            self._outbox, seal(self._member.door_key, self._outbox, report.to_bytes())
        )
        self._unanswered = dict(list(self._unanswered.items())[-MAX_UNANSWERED:])
        self._unanswered[report.nonce] = now
        self._reported, self._told, self._report_due, self._nudged = now, news, False, []

    def statuses(self, now: float) -> dict[str, DoorStatus]:
        return {self._member.door: self.status}

    def _patience(self) -> float:
        """A long answer takes time on a slow network, and asking again would only add to it."""
        is_behind = self._last and not self.status.current
        return REPORT_SECONDS if is_behind else RETRY_SECONDS

    def _in_turn(self, differing: list[int]) -> list[int]:
        """The doors and the groups go first, and then whatever has just changed."""
        first = [0] if 0 in (*differing, *self._nudged) else []
        return list(dict.fromkeys([*first, *self._nudged, *differing]))

    def _take_answer(self, plain: bytes, now: float) -> None:
        line, _, rest = plain.partition(b"\n")
        if (version := Versioned.model_validate_json(line).version) != VERSION:
            self.status.mismatch = protocol.version_problem(version, "the primary")
            return
        if Expulsion.model_validate_json(line).expelled:
            self.status.expelled = True
            return
        answer = Answer.model_validate_json(line)
        if (sent := self._unanswered.get(answer.nonce)) is None:
            self.status.warn("an old answer was refused")
            return
        self._unanswered = {nonce: at for nonce, at in self._unanswered.items() if at > sent}
        self._carry_out(answer.orders, late=now - sent > MAX_ORDER_DELAY_SECONDS)
        before = self._replica.manifest()
        if answer.receipts:
            found = {each.subject: each for each in map(bundles.unpack, bundles.split(rest))}
            by_label = {label: found[subject] for label, subject in answer.subjects.items()}
            self._replica.take(answer.receipts, by_label)
        if answer.enrolment:
            self._store.invitations.release(answer.enrolment)
        if answer.face_days != self._store.replication.get(PRIMARYS_FACE_DAYS):
            note = partial(self._store.replication.set, PRIMARYS_FACE_DAYS, answer.face_days)
            self._store.with_disk_reserve(note)
        after, due = self._replica.manifest(), int.from_bytes(answer.manifest)
        has_moved = not self._last or answer.manifest != self._last.manifest or after != before
        # That it is up to date can wait, while the primary answers the doors that are not.
        self._report_due |= not answer.heard or (has_moved and after != due)
        self._looked = now + CONFIRM_SECONDS * (after != before)
        self.status.silent_since = self.status.mismatch = None
        self.status.expelled, self.status.primary_zone = False, answer.zone
        self._last, self._heard, self._heard_at = answer, time.time(), now

    def _carry_out(self, orders: list[Order], late: bool) -> None:
        """Does each once, though the primary repeats it until it hears the outcome."""
        done = self._outcomes
        self._outcomes = {order.id: done[order.id] for order in orders if order.id in done}
        for order in orders:
            if order.id not in done and not late:
                # Noting it first keeps a crash from unlocking twice.
                self._note(order, "the door's bridge was restarted")
                self._note(order, carry_out(self._store, self._door, order, self._member.primary))
                self._report_due = True

    def _note(self, order: Order, outcome: str) -> None:
        self._outcomes[order.id] = outcome
        with self._store.transaction():
            self._store.replication.set(OUTCOMES, self._outcomes)
