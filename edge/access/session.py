"""A visitor's session: what one person has shown so far, whose it is, and when it ends."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from edge.access.authorise import may_be
from edge.access.decision import Decision
from edge.access.keypad import CANCEL, CLEAR, DELETE, ENTER, MAX_DIGITS, NUMBER, PIN_DIGITS
from edge.access.lock import COOLDOWN_SECONDS
from edge.access.observation import FaceCredential
from edge.access.person import Person
from edge.access.reasons import Reason

PROMPT_SECONDS = 15.0  # that a face or a card waits for the rest
IDLE_SECONDS = 10.0  # without a key, after which digits are dropped
MAX_SECONDS = 30.0  # that anything outlives its owner's last sign
TYPING_SECONDS = 2.0  # after a key, in which another face takes nothing over
STRANGER_SECONDS = 4.0  # the same for a face that fails, which may be the owner's, looking down
CARD_SECONDS = 4.0  # the same once a card has been shown, since its holder may be out of view
MAX_ENTRIES = 8  # people who are remembered as having been let in
NEVER = -math.inf
_PROMPTS = Reason.PIN_NEEDED, Reason.FACE_NEEDED, Reason.TURN_HEAD


class Attempt(NamedTuple):
    """Credentials that are yet to be checked against the store."""

    time: float
    session: int | None  # None for a face that is not the owner's
    face: FaceCredential | None = None
    card: str | None = None
    digits: str | None = None
    by_number: bool = False  # nobody was asked for a PIN, so the digits should begin with a number
    tapped: bool = False  # the card was shown just now

    @property
    def deliberate(self) -> bool:
        """A face is checked on every frame, but these happen once."""
        return self.tapped or self.digits is not None


@dataclass
class Session:
    number: int = 0
    track: int | None = None  # the owner's
    face: FaceCredential | None = None
    card: str | None = None
    holder: Person | None = None  # of the card
    prompt: Decision | None = None  # what the owner is being asked for
    digits: str = ""
    by_number: bool = False
    refusal: Decision | None = None  # of their face, not logged while they may yet get in
    answered: float = NEVER  # when their last PIN was; infinite while one is being checked
    wait_until: float = NEVER
    last_shown: float = NEVER  # a face or a card
    last_key: float = NEVER

    @property
    def in_progress(self) -> bool:
        return bool(self.prompt or self.card or self.digits or self.by_number)

    @property
    def known_card(self) -> str | None:
        return self.card if self.holder else None

    @property
    def awaits_face(self) -> bool:
        """That of the card's holder."""
        return bool(self.holder and self.prompt and self.prompt.reason is Reason.FACE_NEEDED)

    def is_owner(self, face: FaceCredential) -> bool:
        same_track = face.track == self.track
        if self.holder:
            unsure = same_track and not face.certain  # the holder may have no face enrolled
            return may_be(face, self.holder) or (unsure and not self.awaits_face)
        if self.face:
            alike = any(may_be(face, person) for person in self.face.likely)
            return alike and (same_track or face.certain == self.face.certain)
        return same_track

    def yields_to(self, face: FaceCredential, now: float) -> bool:
        """Somebody who steps up behind does not take over a PIN that is half typed."""
        if face.certain and not (self.digits or self.card):
            return True
        return self.is_left(now, CARD_SECONDS if self.card else TYPING_SECONDS)

    def is_left(self, now: float, since_key: float) -> bool:
        """Somebody who was certain a moment ago may be looking down at the keys."""
        looks_down = self.prompt and self.face and self.face.certain
        if looks_down and now - self.last_shown < TYPING_SECONDS:
            return False
        return now - self.last_key >= since_key

    def add_face(self, face: FaceCredential) -> None:
        """Somebody who was certain stays so as they look down at the keys."""
        earlier = self.face if self.face and self.face.track == face.track else None
        if earlier and earlier.certain and not face.certain and earlier.certain in face.likely:
            face = replace(earlier, time=face.time)
        if face.certain and not (self.digits or (self.face and self.face.certain)):
            self.by_number, self.wait_until = False, NEVER
        self.face, self.track, self.last_shown, self.refusal = face, face.track, face.time, None

    def is_over(self, now: float, last_unlocked: float) -> bool:
        at_keys = now - self.last_key < (MAX_SECONDS if now < self.wait_until else IDLE_SECONDS)
        if self.prompt or self.card:
            waiting = now - max(self.last_shown, last_unlocked) < PROMPT_SECONDS
            return now - self.last_shown > MAX_SECONDS or not (at_keys or waiting)
        if self.refusal:
            return not at_keys and now - self.refusal.time > IDLE_SECONDS
        return self.in_progress and not at_keys


@dataclass
class _Entry:
    """Somebody who has been let in, and may stand there holding the door."""

    person: Person
    time: float
    faceless: bool  # by a card or a number, so their face is expected to fail
    tracks: list[int]  # all that were seen while they were entering, since one is lost as they turn
    entering: bool = True  # the door has not shut and locked since

    def see(self, track: int) -> None:
        if self.entering and track not in self.tracks:
            self.tracks.append(track)

    def is_faceless(self, track: int | None) -> bool:
        return self.faceless and self.tracks[:1] == [track]

    def may_show(self, face: FaceCredential) -> bool:
        """Whether this could be their face. A guest's can be likely for a resident."""
        return may_be(face, self.person) or (self.is_faceless(face.track) and not face.certain)


class Sessions:
    """One at a time."""

    def __init__(self, log: Callable[[Decision], None], other_ways_in: bool) -> None:
        self.current = Session()
        self._log, self._other_ways_in = log, other_ways_in
        self._track: int | None = None  # the one in view
        self._entries: deque[_Entry] = deque(maxlen=MAX_ENTRIES)
        self._door_in_use = False
        self._last_seen = self._last_unlocked = self._last_refusal = NEVER

    def advance(self, now: float, unlocked: bool, is_open: bool) -> None:
        self._door_in_use = unlocked or is_open
        for entry in self._entries:
            entry.entering &= self._door_in_use or now - entry.time <= COOLDOWN_SECONDS
        if unlocked:
            self._last_unlocked = now
        if now - self._last_seen > TYPING_SECONDS:
            self._track = None
        session = self.current
        if now - session.last_key > IDLE_SECONDS:
            session.digits = ""
        if session.is_over(now, self._last_unlocked):
            self.end(now)

    def end(self, now: float, *, log: bool = True) -> None:
        """What it left unfinished is logged, unless that is only the tail of an entry."""
        session, self.current = self.current, Session(self.current.number + 1, self._track)
        if log and session.refusal:
            self._last_refusal = now
            self._log(session.refusal)
        elif log and session.prompt and session.answered == NEVER and not self._is_tail(session):
            self._log(session.prompt)

    def see(self, track: int, now: float) -> None:
        self._track, self._last_seen = track, now
        if self.current.track is None and now - self.current.last_key < TYPING_SECONDS:
            self.current.track = track
        for entry in self._entries:
            entry.see(track)

    def recognise(self, face: FaceCredential, now: float) -> Attempt | None:
        """None for somebody who has been let in on this approach."""
        entries = [each for each in self._entries if face.track in each.tracks]
        # Whoever holds the door takes nothing over from the next visitor.
        stays_aside = self.current.in_progress and any(each.may_show(face) for each in entries)
        owner = self.current.is_owner(face)
        if not (owner or stays_aside) and self.current.yields_to(face, now):
            self.end(now)
            owner = True
        session = self.current
        if owner:
            session.add_face(face)
        card = session.known_card if owner else None
        if not card and any(may_be(face, each.person) for each in entries):
            return None
        return Attempt(face.time, session.number if owner else None, face, card)

    def fail(self, refusal: Decision, now: float, *, stranger: bool) -> bool:
        """For frames that named nobody. Says whether the visitor should hear of it."""
        session = self.current
        if session.awaits_face:
            if not stranger or now - session.last_key < STRANGER_SECONDS:
                return False
            self.end(now, log=False)
            self._log(replace(refusal, person=session.holder))
            return True
        if self._door_in_use or any(each.is_faceless(self._track) for each in self._entries):
            return False
        if session.in_progress:
            replaced = stranger and self._track != session.track
            if not (replaced and session.is_left(now, STRANGER_SECONDS)):
                return False
            self.end(now)
        if not self._other_ways_in or now - self._last_refusal < IDLE_SECONDS:
            self._last_refusal = now
            self._log(refusal)
        elif stranger or not self.current.refusal:
            began = (self.current.refusal or refusal).time
            self.current.refusal, self.current.track = replace(refusal, time=began), self._track
        return True

    def press(self, key: str, now: float) -> Attempt | None:
        """Enter gives an attempt, however few its digits."""
        session = self.current
        if key == CANCEL or (key == CLEAR and not session.digits):
            session.prompt = None
            self.end(now)
            return None
        session.last_key = now
        if not session.prompt:
            session.track, session.by_number = self._track, True
        if key == NUMBER:
            session.by_number = True
        elif key in (DELETE, CLEAR):
            session.digits = session.digits[:-1] if key == DELETE else ""
        elif key != ENTER:
            session.digits = (session.digits + key)[:MAX_DIGITS]
        elif session.digits:
            digits, session.digits = session.digits, ""
            face = session.face if session.prompt else self._face_in_view(now)
            session.by_number &= len(digits) > PIN_DIGITS or not (face or session.card)
            if len(digits) >= PIN_DIGITS:
                session.answered = math.inf
            return Attempt(now, session.number, face, session.known_card, digits, session.by_number)
        return None

    def tap(self, card: str, now: float) -> Attempt:
        """Whoever shows a card starts afresh, with the face that is in view."""
        face, self.current.refusal = self._face_in_view(now), None
        if face:
            self.current.prompt = None
        self.end(now, log=card != self.current.card)
        session = self.current
        session.card, session.face, session.last_key, session.last_shown = card, face, now, now
        return Attempt(now, session.number, face, card, tapped=True)

    def answer(self, attempt: Attempt, decision: Decision, now: float) -> bool:
        """Takes a refusal. Says whether it only asks for more, and so is not yet one to log."""
        reason, session = decision.reason, self.current
        asks = attempt.digits is None and reason in _PROMPTS
        if attempt.session != session.number:
            return asks
        if asks:
            session.prompt, session.holder = decision, decision.person if attempt.card else None
            if attempt.time > session.answered and not session.by_number:
                session.wait_until = now + decision.wait
        elif attempt.digits is not None:
            session.answered, session.wait_until = now, now + decision.wait
            if reason not in (Reason.WRONG_PIN, Reason.TOO_MANY_GUESSES, Reason.FACE_NEEDED):
                self.end(now)
        elif attempt.card:
            self.end(now, log=False)
        elif decision.person:
            session.prompt = None
        return asks

    def admit(self, attempt: Attempt, person: Person, now: float) -> None:
        """A number that somebody else is typing outlives the grant to a face."""
        faceless = not (attempt.face and may_be(attempt.face, person))
        tracks = [] if self._track is None else [self._track]
        self._entries.append(_Entry(person, now, faceless, tracks))
        session = self.current
        if attempt.session == session.number and (attempt.deliberate or not session.by_number):
            self.end(now, log=False)
        elif attempt.session == session.number:
            session.prompt = None

    def forget_entry(self, person: Person | None) -> None:
        """The lock did not open for them after all, so they may try again where they stand."""
        self._entries = deque((e for e in self._entries if e.person != person), MAX_ENTRIES)

    def _face_in_view(self, now: float) -> FaceCredential | None:
        face = self.current.face
        return face if face and now - face.time < TYPING_SECONDS else None

    def _is_tail(self, session: Session) -> bool:
        recent = (
            each for each in self._entries if session.last_shown - each.time < 2 * MAX_SECONDS
        )
        face = None if session.card else session.face
        return bool(face and any(each.may_show(face) for each in recent))
