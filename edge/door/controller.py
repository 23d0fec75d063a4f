"""All that happens at the door, in order. Time is an argument, and nothing here waits."""

import math
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from edge.access.authorise import HOLDS, Request, Situation, may_be
from edge.access.cues import Cue, View
from edge.access.decision import Alarm, Decision, Fault
from edge.access.enrolment import Enrolment, Invitee, Posed, Saved, Shown, Step
from edge.access.keypad import KeyTest, KeyTestResult
from edge.access.lock import is_fresh
from edge.access.messages import Message
from edge.access.modes import HoursState, Mode
from edge.access.observation import FaceCredential, Need, Observation
from edge.access.person import Person
from edge.access.policy import Policy
from edge.access.reasons import Reason
from edge.access.repeats import FailedFrames, Faults, Repeats
from edge.access.session import NEVER, Attempt
from edge.access.sessions import Sessions
from edge.access.throttling import TokenBucket
from edge.config import Config
from edge.door.checker import Checked
from edge.door.enrolment_flow import EnrolmentFlow
from edge.door.feedback import Display, DoorState
from edge.door.lock import MAX_QUEUED, MAX_QUEUED_SECONDS, LockController
from edge.door.relay import Relay
from edge.hardware.panel import Switch
from edge.hardware.readers import CardRead, Misread

READ_CARD_SECONDS = 2.0
CONNECTED_SECONDS = 5.0  # that the bell counts as connected after the bridge last said so
_UNFIT = Reason.TOO_DARK, Reason.FROZEN  # which only the log calls a refusal
_MODE_CUES = {Mode.LOCKDOWN: Cue.LOCKDOWN, Mode.HOLD_OPEN: Cue.OPEN, Mode.UNLOCK_HOURS: Cue.OPEN}


class Release(NamedTuple):
    """Ends an admin's hold, or else the unlock hours. The reply is the mode that it found."""

    actor: str
    both: bool = False


class Capture(NamedTuple):
    """Shows a pose to somebody who is being enrolled. For a moment no face is judged."""

    text: str


class ReadCard(NamedTuple):
    """For a moment a card decides nothing, and is the reply to the same listener's next one."""

    listener: str = ""


class TestKeys(NamedTuple):
    """Begins a test of the keypad. Faces and cards go on working."""


class BellConnected(NamedTuple):
    """The bridge is running and has its broker, so Home Assistant would hear the bell."""


Command: TypeAlias = Request | Release | Capture | ReadCard | TestKeys | BellConnected
Sensed: TypeAlias = Observation | CardRead | Misread | Switch | str  # the last is a key
Input: TypeAlias = Command | Sensed | Checked | Shown | Posed | Saved | Situation | Fault
Loggable: TypeAlias = Decision | Alarm | Fault


@dataclass(frozen=True)
class Status:
    """This is all that other threads may know of the door."""

    view: View
    led: bool
    buzzer: bool
    unlocked: bool
    is_open: bool | None
    mode: Mode
    hold_seconds: float
    unlock_hours: HoursState
    fire_alarm: bool
    faults: Mapping[str, str]
    wants_faces: bool
    shows_video: bool
    holder: Person | None  # of the card that waits for a face
    need: Need
    rang: float  # when the bell last did
    posing_since: float | None  # of somebody who has agreed to have their face enrolled
    key_test: KeyTestResult


class Controller:
    def __init__(
        self,
        config: Config,
        relay: Relay,
        check: Callable[[Attempt], None],
        record: Callable[[Loggable], None],
        save: Callable[[Enrolment], None] = lambda enrolment: None,
    ) -> None:
        """`check` and `save` take work away, and the answer comes as an input. `record` logs."""
        self._config, self._check, self._record = config, check, record
        self._faces_first = config.door.faces_first
        self._lock = LockController(config, relay, self._report)
        self._sessions = Sessions(self._report, self._tell, config.has_keypad or config.has_reader)
        self._enrolling = EnrolmentFlow(self._sessions, save, record, self._tell)
        self._display, self._repeats, self._faults = Display(config), Repeats(), Faults()
        self._mismatches, self._unfit = FailedFrames(), FailedFrames()
        self._queued: deque[Attempt] = deque(maxlen=MAX_QUEUED)  # cards and PINs, in order
        self._checking: list[Attempt] = []
        self._fire_alarm = self._moving = False
        always = not (config.inputs.scan_button or config.inputs.motion_sensor)
        self._scan_until = math.inf if always else NEVER
        self._rings, self._rang, self._connected_until = TokenBucket(2, 10), NEVER, NEVER
        self._read_until = NEVER
        self._listener: str | None = None  # who waits for a card
        self._card_read: str | Misread | None = None
        self._now, self._key_test = NEVER, KeyTest(NEVER)

    @property
    def at_rest(self) -> bool:
        """Says whether the door is idle, with nobody in the middle of anything."""
        busy = self._queued or self._checking or self._mismatches.reasons
        return self._lock.at_rest and not (busy or self._sessions.current.in_progress)

    def status(self, now: float) -> Status:
        session, mode = self._sessions.current, self._lock.modes.mode
        faults = {part: cause for part, cause in self._faults.causes.items() if cause}
        enrolment = session.enrolment
        scanning = self._moving or now < self._scan_until or bool(enrolment)
        faces_off = self._lock.modes.situation.faces_off
        door = DoorState(
            unlocked=self._lock.unlocked,
            mode=Cue.FIRE_ALARM if self._fire_alarm else _MODE_CUES.get(mode),
            held_open=self._lock.contact.held,
            scanning=scanning,
            faces_failed="camera" in faults or "faces" in faults or faces_off,
            reading_card=now < self._read_until,
            key_test=self._key_test.result(now),
        )
        holder = session.owner.holder if Policy.CARD_AND_FACE in self._config.door.policy else None
        wants_faces = holder or (self._faces_first and scanning and not self._lock.modes.hold)
        wants_faces = wants_faces or bool(enrolment)  # to know that they are still there
        return Status(
            *self._display.update(now, session, door),
            unlocked=self._lock.unlocked,
            is_open=self._lock.contact.is_open,
            mode=mode,
            hold_seconds=self._lock.modes.seconds_left(now),
            unlock_hours=self._lock.modes.hours,
            fire_alarm=self._fire_alarm,
            faults=faults,
            wants_faces=bool(wants_faces) and not (faces_off or self._display.capturing(now)),
            shows_video=scanning or bool(holder) or self._display.capturing(now),
            holder=holder,
            need=Need.PROOF if self._queued or holder else self._sessions.need(now),
            rang=self._rang,
            posing_since=enrolment.since if enrolment and enrolment.step is Step.POSING else None,
            key_test=door.key_test,
        )

    def advance(self, now: float) -> None:
        self._now = now
        self._lock.advance(now)
        contact = self._lock.contact
        self._sessions.advance(
            now,
            unlocked=self._lock.unlocked,
            is_open=bool(contact.is_open and not contact.held),
            held=bool(self._lock.modes.hold),
        )
        emergency = self._fire_alarm or self._lock.modes.mode is Mode.LOCKDOWN
        self._enrolling.watch(now, emergency=emergency)
        if refusal := self._mismatches.conclude(now):
            self._sessions.fail(refusal, now, stranger=True)
        if unfit := self._unfit.conclude(now):
            self._sessions.fail(unfit, now, stranger=False)
        for fault in self._faults.news(now):
            self._record(fault)
        self._start_checks(now)

    def take(self, event: Input, now: float) -> Decision | str | Misread | None:
        """The reply is the decision on a request, or the card that was read for an admin."""
        self.advance(now)
        reply: Decision | str | Misread | None = None
        match event:
            case Observation():
                self._observe(event, now)
            case CardRead():
                self._read_card(event, now)
            case Misread():
                self._card_read = self._card_read or event
            case Switch():
                self._switch(event, now)
            case str():
                self._press(event, now)
            case Checked():
                self._answer(event, now)
            case Shown() | Posed() | Saved() if enrolment := self._sessions.current.enrolment:
                self._enrolling.follow(enrolment, event, now)
            case Request():
                reply = self._lock.request(event, now)
            case Release():
                reply = mode = self._lock.modes.mode
                keeps_hours = mode is Mode.HOLD_OPEN and not event.both
                self._lock.end_holds([Reason.HOLD_OPEN] if keeps_hours else HOLDS, now, event.actor)
            case Situation():
                self._lock.follow(event, now)
            case Fault():
                self._faults.causes[event.part] = event.cause
            case Capture():
                self._display.capture(event.text, now)
            case TestKeys():
                self._key_test = KeyTest(now)
            case BellConnected():
                self._connected_until = now + CONNECTED_SECONDS
            case ReadCard():
                reply = self._listen(event.listener, now)
        self.advance(now)
        return reply or None

    def close(self, now: float) -> None:
        """Logs what was unfinished. The caller has locked."""
        self._lock.collect_answers(now)
        self._sessions.end(now)
        if self._lock.modes.hold:
            self._record(Alarm(Reason.HOLD_ENDED))

    def _observe(self, seen: Observation, now: float) -> None:
        self._sessions.see(seen, now)
        if seen.followed and self._sessions.has_admitted(seen.followed):
            self._display.hint(Reason.ALREADY_ADMITTED, now)
        if seen.track is None or seen.followed:
            return
        if seen.issue not in _UNFIT:
            self._unfit.reasons.clear()
        face, holder = seen.face, self._sessions.current.owner.holder
        if enrolment := self._sessions.current.enrolment:
            self._let_others_in(face, enrolment.invitee)
        elif not face or not (self._faces_first or (holder and may_be(face, holder))):
            self._fail(seen.issue or Reason.UNKNOWN, seen.time, now)
        elif not (attempt := self._sessions.recognise(face, now)):
            self._mismatches.reasons.clear()
            if self._sessions.has_admitted(face):
                self._display.hint(Reason.ALREADY_ADMITTED, now)
        elif all(each.deliberate for each in self._checking):
            self._submit(attempt)  # else the next frame will do

    def _fail(self, issue: Reason, time: float, now: float) -> None:
        self._display.hint(Message.ADMITTED if self._sessions.sees_entrant(now) else issue, now)
        if issue.cue is Cue.NOT_RECOGNISED:
            self._mismatches.add(issue, time)
        elif issue in _UNFIT:
            self._unfit.add(issue, time)

    def _press(self, key: str, now: float) -> None:
        self._display.key(now)
        if enrolment := self._sessions.current.enrolment:
            self._enrolling.press(enrolment, key, now)
        elif self._key_test.is_running(now):
            self._key_test.press(key)
        elif attempt := self._sessions.press(key, now):
            self._queued.append(attempt)

    def _read_card(self, read: CardRead, now: float) -> None:
        if not is_fresh(read.time, now):
            self._report(Decision(now, Reason.STALE))
        elif now < self._read_until:
            self._card_read = read.card
        else:
            self._display.key(now)
            if self._sessions.current.enrolment:  # it may be a resident's, who need not wait
                self._queued.append(Attempt(now, None, card=read.card, tapped=True))
            else:
                self._queued.append(self._sessions.tap(read.card, now))

    def _listen(self, listener: str, now: float) -> str | Misread | None:
        """Hands over only what was shown while this same admin was waiting."""
        waiting = self._listener if now < self._read_until else None
        if waiting not in (None, listener):
            return Misread("the reader is waiting for somebody else's card; try again in a moment")
        read = self._card_read if waiting == listener else None
        self._listener, self._card_read = None if read else listener, None
        self._read_until = now + READ_CARD_SECONDS
        return read

    def _start_checks(self, now: float) -> None:
        """A card or a PIN is checked in its turn, and once its grant would be of use."""
        while self._queued:
            attempt, useful = self._queued[0], self._lock.has_time_for_entry(now)
            behind = any(each.tapped or (each.digits and attempt.digits) for each in self._checking)
            late = now - attempt.time > MAX_QUEUED_SECONDS
            if not late and (behind or not useful or self._sessions.awaits_face(attempt, now)):
                return
            self._queued.popleft()
            if late:
                stale = Decision(now, Reason.STALE, message=Message.TIMED_OUT)
                self._sessions.answer(attempt, stale, now)
            else:
                self._submit(self._sessions.complete(attempt, now))

    def _submit(self, attempt: Attempt) -> None:
        self._checking.append(attempt)
        self._check(attempt)

    def _answer(self, checked: Checked, now: float) -> None:
        attempt, decision, session = checked.attempt, checked.decision, self._sessions.current
        self._checking.remove(attempt)
        if checked.invitee and attempt.session == session.number:
            self._record(decision)
            terms = self._config.door.policy, self._lock.modes.situation.face_days
            self._sessions.enrol(Enrolment(session.number + 1, checked.invitee, *terms, now), now)
            return
        if (
            session.enrolment
            and checked.free_card
            and session.enrolment.take_card(checked.free_card)
        ):
            session.pad.last_key = now
            return
        if self._sessions.make_way(attempt, decision, now):
            if attempt.card:  # a face is in the next frame too
                self._queued.append(self._sessions.tap(attempt.card, now))
            return
        if decision.reason.cue is Cue.NOT_RECOGNISED and not attempt.deliberate:
            self._fail(decision.reason, decision.time, now)
            return
        self._mismatches.reasons.clear()
        if not (decision.granted and decision.person):
            was_prompted = self._sessions.current.is_prompted
            self._sessions.answer(attempt, decision, now)
            if self._sessions.current.is_prompted and not was_prompted:
                self._display.prompt()
        # A face that is still there when the door has locked is granted again.
        elif (attempt.deliberate or self._lock.at_rest) and self._lock.open(decision, now):
            self._sessions.admit(attempt, decision.person, now)
        else:
            self._sessions.drop(attempt, now)

    def _let_others_in(self, face: FaceCredential | None, invitee: Invitee) -> None:
        """An enrolment delays nobody whose face is enough alone."""
        if not (face and face.certain and self._faces_first) or self._checking:
            return
        if not (may_be(face, invitee.account.person) or self._sessions.has_admitted(face)):
            self._submit(Attempt(face.time, None, face))

    def _switch(self, switch: Switch, now: float) -> None:
        match switch:
            case Switch("exit_button", True):
                self._lock.request(Request(now, Reason.EXIT_BUTTON), now)
            case Switch("door_contact", is_open):
                self._lock.door_moved(is_open, now)
            case Switch("bell", True):
                self._ring(now)
            case Switch("fire_alarm", active) if active != self._fire_alarm:
                self._fire_alarm = active
                self._record(Alarm(Reason.FIRE_ALARM if active else Reason.FIRE_ALARM_ENDED))
            case Switch("motion_sensor", active) if active or self._moving:
                self._moving, self._scan_until = active, now + self._config.inputs.scan_seconds
            case Switch("scan_button", True):
                self._scan_until = now + self._config.inputs.scan_seconds

    def _ring(self, now: float) -> None:
        mqtt = self._config.mqtt
        if not mqtt.rings_bell or now > self._connected_until:
            self._tell(Message.NO_BELL, True)
        else:
            self._tell(Message.RINGING_WITH_PICTURE if mqtt.picture else Message.RINGING, True)
        if self._rings.take(now):
            self._rang = now
            self._record(Alarm(Reason.BELL))

    def _tell(self, news: Decision | Message, deliberate: bool) -> None:
        self._display.tell(news, deliberate, self._sessions.current.number, self._now)

    def _report(self, event: Decision | Alarm, card: str | None = None) -> None:
        """Repeats are left out of the log only for refusals that nothing else throttles."""
        if isinstance(event, Decision) and event.reason is Reason.LOCK_FAULT:
            self._sessions.forget_entry(event.person, self._now)
            self._tell(event, True)
        if isinstance(event, Alarm) or event.reason is Reason.WRONG_PIN:
            self._record(event)
        elif event.granted:
            self._display.welcome(event, self._now)
            self._record(event)
        elif self._repeats.is_news(event, self._now, card):
            self._record(event)
