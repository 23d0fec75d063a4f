"""All that happens at the door, in order. Time is an argument, and nothing here waits."""

from collections.abc import Callable
from typing import TypeAlias

from edge.access.contact import Contact
from edge.access.decision import DENIALS, MISMATCHES, Decision, Reason
from edge.access.keypad import Attempt, Keypad
from edge.access.lock import State, is_fresh
from edge.access.messages import WORDS
from edge.access.visit import Mismatches, Repeats
from edge.config import Config
from edge.door.feedback import Display
from edge.door.lock import LockController
from edge.hardware.locks import Lock
from edge.hardware.panel import Switch

Input: TypeAlias = Decision | Switch | str  # the last is a key
_SETTLING = {*DENIALS, Reason.PIN_NEEDED, Reason.ALREADY_ADMITTED, Reason.TOO_MANY_ATTEMPTS}
_UNFIT = Reason.TOO_DARK, Reason.FROZEN
_ALWAYS_LOGGED = {Reason.WRONG_PIN, Reason.HELD_OPEN, Reason.FORCED}


class Controller:
    def __init__(
        self,
        config: Config,
        lock: Lock,
        check: Callable[[Attempt], None],
        record: Callable[[Decision], None],
    ) -> None:
        """`check` takes a PIN away, and its decision comes back as an input. `record` logs."""
        self._inputs, self._check, self._record = config.inputs, check, record
        self.keeper = LockController(lock, config.door.unlock_seconds)
        self.contact = Contact(config.inputs.held_open_seconds)
        self._keypad, self._mismatches, self._repeats = Keypad(), Mismatches(), Repeats()
        self._unfit = Mismatches()  # views that could not be judged, which only the log hears of
        self.display = Display(self._keypad, self.contact)
        self._waiting: Decision | None = None  # a grant that came while the door was resting
        always = not (config.inputs.scan_button or config.inputs.motion_sensor)
        self._scan_until, self._moving = float("inf" if always else "-inf"), False

    @property
    def at_rest(self) -> bool:
        """Whether nobody is in the middle of anything."""
        busy = self._keypad.claim or self._keypad.digits or self._mismatches.reasons
        return self.keeper.free and not busy

    def scanning(self, now: float) -> bool:
        return self._moving or now < self._scan_until

    def take(self, event: Input, now: float) -> None:
        self.advance(now)
        if isinstance(event, Decision):
            self._decide(event, now)
        elif isinstance(event, Switch):
            self._switch(event, now)
        else:
            self.display.key(now)
            if attempt := self._keypad.press(event, now):
                self._check(attempt)

    def advance(self, now: float) -> None:
        self.keeper.advance(now)
        if (waiting := self._waiting) and self.keeper.state is not State.COOLDOWN:
            self._waiting = None
            self._grant(waiting, now)
        if lapsed := self._keypad.advance(now):
            self._log(lapsed, now)
        if refusal := self._mismatches.conclude(now):
            self.display.tell(refusal, now)
            self._log(refusal, now)
        if (unfit := self._unfit.conclude(now)) and self.at_rest:
            self._log(unfit, now)
        if alarm := self.contact.advance(now):
            self._log(Decision(now, alarm), now)

    def _decide(self, decision: Decision, now: float) -> None:
        reason = decision.reason
        if decision.granted or reason in _SETTLING:
            self._mismatches.reasons.clear()
        if reason not in (*_UNFIT, Reason.NO_FACE):
            self._unfit.reasons.clear()
        if decision.granted:
            self._grant(decision, now)
        elif reason is Reason.PIN_NEEDED:
            if self.keeper.free:  # or it is a frame from before their PIN was accepted
                self._keypad.expect(decision)
        elif reason in (*MISMATCHES, *_UNFIT):
            (self._unfit if reason in _UNFIT else self._mismatches).add(decision)
            self.display.hint(decision, now)
        else:
            self.display.tell(decision, now)
            if reason in WORDS and reason not in (Reason.STALE, Reason.DOOR_BUSY):
                self._log(decision, now)

    def _grant(self, grant: Decision, now: float) -> None:
        if grant.reason is Reason.FACE_AND_PIN:
            self._keypad.claim = None
        if self.keeper.advance(now, grant):
            self.display.tell(grant, now)
            self._record(grant)
        elif self.keeper.state is State.COOLDOWN and grant.reason is not Reason.RECOGNISED:
            self._waiting = grant  # a face that is still there is granted again anyway
        else:
            reason = Reason.DOOR_BUSY if is_fresh(grant.time, now) else Reason.STALE
            self._log(Decision(now, reason, grant.person, detail=grant.detail), now)

    def _switch(self, switch: Switch, now: float) -> None:
        if switch.name == "exit_button":
            if switch.active:
                self._grant(Decision(now, Reason.EXIT_BUTTON), now)
        elif switch.name == "door_contact":
            if self.contact.is_open and not switch.active:
                self.keeper.relock(now)
            if alarm := self.contact.change(switch.active, now, released=not self.keeper.free):
                self._log(Decision(now, alarm), now)
        else:
            if switch.active or (self._moving and switch.name == "motion_sensor"):
                self._scan_until = now + self._inputs.scan_seconds
            if switch.name == "motion_sensor":
                self._moving = switch.active

    def _log(self, decision: Decision, now: float) -> None:
        if self._repeats.is_news(decision, now) or decision.reason in _ALWAYS_LOGGED:
            self._record(decision)
