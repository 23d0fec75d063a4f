"""Moves the relay: a pulse for each grant, and a renewed one while a mode holds the door open."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import NamedTuple

from edge.access.authorise import HOLDS, Request, Situation, authorise
from edge.access.decision import Alarm, Decision
from edge.access.lock import Contact, LockState, State, is_fresh
from edge.access.modes import Modes
from edge.access.reasons import Reason
from edge.config import Config
from edge.door.relay import Relay

MIN_PULSE_LEFT = 1.5  # seconds; with less, a grant waits for a pulse of its own
MAX_QUEUED, MAX_QUEUED_SECONDS = 32, 3.0


class _Pulse(NamedTuple):
    confirmed: Future[bool]
    decisions: list[Decision]  # which are reported only once the lock has answered


class LockController:
    def __init__(
        self, config: Config, relay: Relay, report: Callable[[Decision | Alarm], None]
    ) -> None:
        """`report` hears of each grant as it takes effect, and of whatever else happens."""
        self._relay, self._report = relay, report
        self._seconds = config.door.unlock_seconds
        self._lock = LockState(self._seconds)
        self._pulsed: float | None = None  # when this unlock's latest pulse was ordered
        self._unanswered: deque[_Pulse] = deque()
        self._is_confirmed = False
        self.contact = Contact(config.inputs.held_open_seconds)
        self._exits_signalled = config.inputs.exits_signalled  # or else the handle looks like force
        self.modes = Modes(Situation(config.door.policy), config.door.unlock_seconds)
        self._waiting: deque[Decision] = deque(maxlen=MAX_QUEUED)  # for the next pulse
        self._leaving = False  # the exit button was pressed for this one
        self._entering: Decision | None = None  # a grant for which the door has not yet opened

    @property
    def unlocked(self) -> bool:
        """The door is unlocked from the lock's confirmation until it locks again."""
        return self._lock.unlocked and self._is_confirmed

    @property
    def at_rest(self) -> bool:
        """Says whether a grant would start a pulse now."""
        return self._lock.state is State.LOCKED and not self._unanswered

    def has_time_for_entry(self, now: float) -> bool:
        return self.at_rest or (self._lock.unlocked and self._lock.until - now >= MIN_PULSE_LEFT)

    def advance(self, now: float) -> None:
        self.end_holds(self.modes.renew(now), now)
        self._lock.advance(now)
        self._drive_relay(now)
        while self._waiting and self.has_time_for_entry(now):
            grant = self._waiting.popleft()
            in_time = now - grant.time <= MAX_QUEUED_SECONDS
            self.open(replace(grant, time=now) if in_time else grant, now)
        if alarm := self.contact.advance(now, self._lock.state):
            self._report(Alarm(alarm))

    def request(self, request: Request, now: float) -> Decision:
        decision = authorise(request, self.modes.situation)
        if decision.granted and not is_fresh(decision.time, now):
            decision = replace(decision, reason=Reason.STALE)
        if not decision.granted:
            self._report(decision)
        elif request.reason not in HOLDS:
            self.open(decision, now)
        elif self._lock.hold(decision, now):
            self.modes.begin(request, now)
            self._drive_relay(now, decision)
        return decision

    def open(self, grant: Decision, now: float) -> bool:
        """Says whether the door is, or is about to be, unlocked for it."""
        leaving = grant.reason is Reason.EXIT_BUTTON
        overtaken = self.modes.situation.lockdown and not leaving  # it began after the decision
        if overtaken or not is_fresh(grant.time, now):
            self._report(replace(grant, reason=Reason.LOCKED_DOWN if overtaken else Reason.STALE))
            return False
        if not self.has_time_for_entry(now):
            self._waiting.append(grant)
            return True
        self._leaving |= leaving
        counts = self._lock.pulse(grant, now) or grant.person
        self._drive_relay(now, grant if counts else replace(grant, reason=Reason.DOOR_BUSY))
        return True

    def end_holds(self, reasons: Sequence[Reason], now: float, actor: str = "") -> None:
        """Ends the holds that have these reasons. The door locks once none is left."""
        was_held = self.modes.hold
        self.modes.end(*reasons)
        if was_held and not self.modes.hold:
            self._lock.relock(now)
            self._drive_relay(now)
            self._report(Alarm(Reason.HOLD_ENDED, actor=actor))

    def follow(self, situation: Situation, now: float) -> None:
        if change := self.modes.follow(situation, now):
            self._report(Alarm(change, actor=situation.lockdown_by))
        if change is Reason.LOCKDOWN and not self._leaving:
            self._lock.relock(now)

    def door_moved(self, is_open: bool, now: float) -> None:
        if self.contact.is_open and not is_open and self._lock.state is State.UNLOCKED:
            self._lock.relock(now)
        if alarm := self.contact.change(is_open, now, self._lock.state):
            self._report(Alarm(alarm if self._exits_signalled else Reason.OPENED_BY_HAND))
        if is_open:
            self._enter(now)

    def collect_answers(self, now: float) -> None:
        """Reports the decisions whose pulses the lock has confirmed or failed."""
        while self._unanswered and self._unanswered[0].confirmed.done():
            self._take_answer(self._unanswered.popleft(), now)

    def _enter(self, now: float) -> None:
        entry, self._entering = self._entering, None
        if entry and self.unlocked and self.modes.begins_unlock_hours(entry):
            self.request(Request(now, Reason.UNLOCK_HOURS), now)

    def _drive_relay(self, now: float, decision: Decision | None = None) -> None:
        """Brings the relay into line with the state. `decision` rests on the latest pulse."""
        if not self._lock.unlocked:
            self._end_pulse()
        elif self._pulsed is None or self._needs_renewal(now - self._pulsed):
            self._pulsed = now
            self._unanswered.append(_Pulse(self._relay.pulse(self._seconds), []))
        if decision and self._unanswered:
            self._unanswered[-1].decisions.append(decision)
        elif decision:
            self._take_effect(decision, now)
        self.collect_answers(now)

    def _needs_renewal(self, seconds_run: float) -> bool:
        is_due = self._lock.state is State.HELD and seconds_run >= self._seconds / 2
        return is_due and not self._unanswered

    def _end_pulse(self) -> None:
        if self._pulsed is not None:
            self._relay.end_pulse()
        self._pulsed, self._is_confirmed, self._entering, self._leaving = None, False, None, False

    def _take_answer(self, pulse: _Pulse, now: float) -> None:
        if pulse.confirmed.result():
            self._is_confirmed = self._lock.unlocked and not self._unanswered
            for decision in pulse.decisions:
                self._take_effect(decision, now)
            return
        for decision in [*pulse.decisions, *self._waiting]:
            self._report(replace(decision, reason=Reason.LOCK_FAULT))
        self._waiting.clear()
        if not self._unanswered:  # or else a later pulse may yet succeed
            if self.modes.hold and self._is_confirmed:
                self._report(Alarm(Reason.HOLD_ENDED))
            self.modes.end(*HOLDS)
            self._lock.give_up()
            self._end_pulse()

    def _take_effect(self, decision: Decision, now: float) -> None:
        self._report(decision)
        if decision.person:
            self._entering = decision
            if self.contact.is_open is not False:
                self._enter(now)
