"""Chooses the one thing that the visitor is told at each moment.

The answer to a key, a card or the bell stays for READING_SECONDS, unless the visitor does something
else or the next one begins. What the camera has to say only fills the gaps. No answer holds back
the PIN pad: it stands above the keys instead.
"""

import math
from typing import NamedTuple

from edge.access.cues import Cue, View, signals
from edge.access.decision import Decision
from edge.access.keypad import KeyTestResult
from edge.access.messages import Message
from edge.access.reasons import Reason
from edge.access.session import NEVER, Session, State
from edge.config import Config

READING_SECONDS = 6.0
NAME_SECONDS = 2.5  # of a welcome, since the next person may be a stranger
VERDICT_SECONDS = 3.0  # after the camera's latest, which is renewed while its visitor stays
LAMP_SECONDS = 20.0  # enough for a PIN, since a face that it lights no longer asks for it
HINT_SECONDS, CLICK_SECONDS, CAPTURE_SECONDS = 1.5, 0.05, 1.5


class DoorState(NamedTuple):
    """This is what the door itself is doing, as far as a visitor needs to know."""

    unlocked: bool
    mode: Cue | None  # the fire alarm, a lockdown or a hold
    held_open: bool
    scanning: bool
    faces_failed: bool
    reading_card: bool
    key_test: KeyTestResult


class _Timed(NamedTuple):
    view: View = View(Cue.IDLE)
    until: float = NEVER
    session: int | None = None  # whose it is

    def at(self, now: float) -> View | None:
        if now >= self.until:
            return None
        counts_down = self.view.cue is Cue.WAIT
        return self.view._replace(wait=math.ceil(self.until - now)) if counts_down else self.view


class Display:
    def __init__(self, config: Config) -> None:
        self._faces_first = config.door.faces_first
        self._cue, self._since, self._last_key = Cue.IDLE, NEVER, NEVER
        self._lamp_until = NEVER
        self._answer = self._verdict = self._hint = self._name = self._capture = _Timed()

    def tell(self, news: Decision | Message, deliberate: bool, session: int, now: float) -> None:
        """`deliberate` news answers a key, a card or the bell. The rest comes unasked."""
        if not (view := _view_of(news)):
            return
        if deliberate:
            self._answer = _Timed(view, now + (view.wait or READING_SECONDS), session)
            self._name = self._verdict = _Timed()
        else:
            seconds = READING_SECONDS if isinstance(news, Message) else VERDICT_SECONDS
            self._verdict = _Timed(view, now + seconds, session)

    def welcome(self, grant: Decision, now: float) -> None:
        self._answer = self._verdict = self._hint = _Timed()
        name = grant.person.name if grant.person else ""
        self._name = _Timed(View(Cue.WELCOME, name), now + NAME_SECONDS) if name else _Timed()

    def hint(self, about: Reason | Message, now: float) -> None:
        """A hint with words is not replaced until it could be read."""
        if about is Reason.TOO_DARK:
            self._lamp_until = now + LAMP_SECONDS
        if isinstance(about, Message) or about.cue is Cue.HINT:
            view = about.view if isinstance(about, Message) else View(Cue.HINT, about.sentence)
        elif about.cue in (Cue.CHECKING, Cue.NOT_RECOGNISED):
            view = View(Cue.CHECKING)
        else:
            return
        showing = self._hint.at(now)
        if not (showing and showing.text) or showing == view:
            self._hint = _Timed(view, now + HINT_SECONDS)

    def prompt(self) -> None:
        """The door has begun to ask for more, so a PIN that came too early no longer matters."""
        if self._answer.view.cue is Cue.WRONG_PIN:
            self._answer = _Timed()

    def key(self, now: float) -> None:
        self._last_key, self._answer, self._verdict = now, _Timed(), _Timed()

    def capture(self, text: str, now: float) -> None:
        """Shows a pose to somebody who is being enrolled."""
        self._capture = _Timed(View(Cue.CAPTURE, text), now + CAPTURE_SECONDS)

    def capturing(self, now: float) -> bool:
        return now < self._capture.until

    def update(self, now: float, session: Session, door: DoorState) -> tuple[View, bool, bool]:
        """Returns what the screen shows, and whether the LED and the buzzer are on."""
        if session.in_progress:  # nothing that was said before it began is of use to its visitor
            self._verdict = _Timed()
            self._answer = self._answer if self._answer.session == session.number else _Timed()
        view = self._choose(now, session, door)
        if view.cue is not self._cue or self._since == NEVER:
            self._cue, self._since = view.cue, now
        led, buzzer = signals(view.cue, now - self._since)
        digits = door.key_test.typed if door.key_test.running else len(session.pad.digits)
        view = view._replace(digits=digits, session=session.number, lamp=now < self._lamp_until)
        return view, led, buzzer or now - self._last_key < CLICK_SECONDS

    def _choose(self, now: float, session: Session, door: DoorState) -> View:
        answer, asked = self._answer.at(now), _ask(session, now)
        if asked and answer:
            asked = _together(asked, answer)
        if session.enrolment:
            return session.enrolment.view(self._capture.at(now))
        is_own_entry = door.unlocked and session.state is State.ADMITTED
        at_keys = session.pad.by_number or (session.pad.digits and not is_own_entry)
        in_order = (
            door.key_test.running and View(Cue.NUMBER),  # which shows a touch screen's pad
            at_keys and asked,  # somebody else's entry does not interrupt them
            door.unlocked and self._name.at(now),
            self._capture.at(now),
            door.reading_card and Message.SHOW_NEW_CARD.view,
            answer and (asked or answer),
            door.mode is Cue.OPEN and View(Cue.OPEN),
            door.unlocked and not door.mode and View(Cue.WELCOME),
            asked,
            door.mode and View(door.mode),
            self._verdict.at(now),
        )
        return next((view for view in in_order if view), None) or self._at_rest(now, door)

    def _at_rest(self, now: float, door: DoorState) -> View:
        if door.held_open:
            return View(Cue.HELD_OPEN)
        if not self._faces_first:
            return View(Cue.CARD)
        if door.faces_failed:
            return View(Cue.NO_FACES)
        if not door.scanning:
            return View(Cue.ASLEEP)
        return self._hint.at(now) or View(Cue.IDLE)


def _view_of(news: Decision | Message) -> View | None:
    if isinstance(news, Message):
        return news.view
    if news.message:
        return news.message.view
    match news.reason.cue:
        case Cue.WRONG_PIN:  # a right PIN without its face must look like a wrong one
            return Message.TRY_AGAIN.view
        case Cue.NO_ENTRY if not news.reason.hint:
            return Message.ASK_MANAGER.view
        case Cue.WAIT:
            return View(Cue.WAIT, wait=math.ceil(news.wait))
        case Cue.NO_ENTRY | Cue.NOT_RECOGNISED | Cue.CARD as cue:
            return View(cue, news.reason.sentence)
    return None


def _ask(session: Session, now: float) -> View | None:
    """Returns what the session wants next."""
    pad, prompt = session.pad, session.decision if session.is_prompted else None
    if now < pad.paused_until:
        return View(Cue.WAIT, wait=math.ceil(pad.paused_until - now))
    if pad.by_number:
        return View(Cue.NUMBER)
    if prompt and session.state is State.WANTS_PIN:
        return prompt.message.view if prompt.message else View(Cue.PIN)
    if pad.digits or pad.checking:
        return View(Cue.PIN)
    return View(Cue.HINT, prompt.reason.sentence) if prompt else None


def _together(asked: View, answer: View) -> View:
    """The pad stays, with the answer's words above it. A wrong PIN's answer has a pad itself."""
    has_room = asked.cue in (Cue.PIN, Cue.NUMBER) and answer.cue is not Cue.WRONG_PIN
    return asked._replace(text=answer.text) if has_room else answer
