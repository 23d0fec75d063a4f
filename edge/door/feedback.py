"""Chooses the one thing that the visitor is told at each moment."""

import math
from typing import NamedTuple

from edge.access.cues import Cue, View, signals
from edge.access.decision import Decision
from edge.access.policy import WITH_CARD
from edge.access.reasons import Reason
from edge.access.session import NEVER, Session
from edge.config import Config

RESULT_SECONDS, HINT_SECONDS, CLICK_SECONDS = 2.5, 0.8, 0.05
CAPTURE_SECONDS = 1.5
_NUMBER_FIRST = "Look at the camera first, or begin with your number"


class DoorState(NamedTuple):
    """What the door itself is doing, as far as a visitor needs to know."""

    unlocked: bool
    mode: Cue | None  # the fire alarm, a lockdown or a hold
    held_open: bool
    scanning: bool
    faces_failed: bool
    reading_card: bool


class _Timed(NamedTuple):
    view: View = View(Cue.IDLE)
    until: float = NEVER

    def at(self, now: float) -> View | None:
        return self.view if now < self.until else None


class Display:
    def __init__(self, config: Config) -> None:
        self._faces_first = config.door.faces_first
        self._next_step = _next_step(config)
        self._bell_notice = "A picture of you is being sent" if config.mqtt.sends_picture else ""
        self._cue, self._since, self._last_key = Cue.IDLE, NEVER, NEVER
        self._result = self._hint = self._capture = self._ringing = _Timed()

    def tell(self, decision: Decision, now: float) -> None:
        reason, cue = decision.reason, decision.reason.cue
        if cue is Cue.WELCOME:
            self._show(View(cue, decision.person.name if decision.person else ""), now)
        elif cue is Cue.NOT_RECOGNISED:
            self._show(View(cue, _sentence(reason.hint) or self._next_step), now)
        elif cue is Cue.WRONG_PIN:  # a right PIN without its face must look like a wrong one
            alone = reason is Reason.FACE_NEEDED and not decision.person
            self._show(View(cue, _NUMBER_FIRST if alone and self._faces_first else ""), now)
        elif reason is Reason.TOO_MANY_CARDS:
            self._show(View(Cue.WAIT, wait=math.ceil(decision.wait)), now)
        elif cue is Cue.NO_ENTRY:
            self._show(View(cue, _sentence(reason.hint)), now)

    def too_short(self, by_number: bool, now: float) -> None:
        text = (
            "Type your number and then your six-digit PIN" if by_number else "A PIN has six digits"
        )
        self._show(View(Cue.WRONG_PIN, text), now)

    def hint(self, issue: Reason, now: float) -> None:
        """Each stays long enough to be read."""
        showing = self._hint.at(now + HINT_SECONDS / 2)
        until = now + 1.5 * HINT_SECONDS
        if issue.cue is Cue.HINT and not showing:
            self._hint = _Timed(View(Cue.HINT, _sentence(issue.hint)), until)
        elif issue.cue in (Cue.CHECKING, Cue.NOT_RECOGNISED) and not (showing and showing.text):
            self._hint = _Timed(View(Cue.CHECKING), until)

    def clear(self) -> None:
        """Nothing that was said to an earlier visitor keeps this one waiting."""
        if self._result.view.cue is not Cue.WELCOME:
            self._result = _Timed()

    def key(self, now: float) -> None:
        self._last_key, self._result, self._ringing = now, _Timed(), _Timed()

    def ring(self, now: float) -> None:
        self._ringing = _Timed(View(Cue.RINGING, self._bell_notice), now + 2 * RESULT_SECONDS)

    def capture(self, text: str, now: float) -> None:
        """For somebody who is being enrolled."""
        self._capture = _Timed(View(Cue.CAPTURE, text), now + CAPTURE_SECONDS)

    def capturing(self, now: float) -> bool:
        return now < self._capture.until

    def update(self, now: float, session: Session, door: DoorState) -> tuple[View, bool, bool]:
        """The screen, and whether the LED and the buzzer are on."""
        view = self._choose(now, session, door)
        if view.cue is not self._cue or self._since == NEVER:
            self._cue, self._since = view.cue, now
        led, buzzer = signals(view.cue, now - self._since)
        view = view._replace(digits=len(session.digits), session=session.number)
        return view, led, buzzer or now - self._last_key < CLICK_SECONDS

    def _show(self, view: View, now: float) -> None:
        self._result = _Timed(view, now + RESULT_SECONDS)

    def _choose(self, now: float, session: Session, door: DoorState) -> View:
        result, asked = self._result.at(now), _ask(session, now)
        welcome = result if result and result.cue is Cue.WELCOME else None
        if asked and (session.digits or session.by_number) and (welcome or not result):
            return asked  # somebody else's entry does not interrupt them
        if door.unlocked and welcome:  # the name is soon gone: the next person may be a stranger
            return welcome
        if capture := self._capture.at(now):  # a newcomer has just been refused as a stranger
            return capture
        if door.reading_card:
            return View(Cue.HINT, "Show the card to the reader")
        if asked and asked.wait:
            return asked
        if result and not welcome and not (result.cue is Cue.NOT_RECOGNISED and door.unlocked):
            return self._ringing.at(now) or result
        if door.unlocked and not door.mode:
            return View(Cue.WELCOME)
        if asked and door.mode is not Cue.OPEN:
            return asked
        return self._ringing.at(now) or self._at_rest(now, door)

    def _at_rest(self, now: float, door: DoorState) -> View:
        if door.mode:
            return View(door.mode)
        if door.held_open:
            return View(Cue.HELD_OPEN)
        if not self._faces_first:
            return View(Cue.CARD, _sentence(Reason.CARD_NEEDED.hint))
        if door.faces_failed:
            return View(Cue.NO_FACES)
        if not door.scanning:
            return View(Cue.ASLEEP)
        return self._hint.at(now) or View(Cue.IDLE)


def _ask(session: Session, now: float) -> View | None:
    """What the session wants next."""
    prompt = session.prompt
    if now < session.wait_until:
        return View(Cue.WAIT, wait=math.ceil(session.wait_until - now))
    if session.by_number:
        return View(Cue.NUMBER)
    if prompt and prompt.reason is Reason.PIN_NEEDED:
        return View(Cue.PIN, f"Or {Reason.TURN_HEAD.hint}" if prompt.or_turn_head else "")
    if session.digits:
        return View(Cue.PIN)
    return View(Cue.HINT, _sentence(prompt.reason.hint)) if prompt else None


def _next_step(config: Config) -> str:
    ways = {
        "show your card": config.has_reader and config.door.policy & WITH_CARD,
        "use your number and PIN": config.has_keypad,
        "ring the bell": config.web.bell or config.inputs.bell,
    }
    others = [way for way, offered in ways.items() if offered] or ["ask whoever manages this door"]
    return f"Step back and look straight at the camera, or {' or '.join(others)}"


def _sentence(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]
