"""Gives each face, key and card to one visitor's session, and moves that from state to state."""

from collections.abc import Callable
from dataclasses import replace

from edge.access.cues import Cue
from edge.access.decision import Decision
from edge.access.enrolment import AWAY_SECONDS, Enrolment, Step
from edge.access.entries import RecentEntries
from edge.access.keypad import CANCEL, CLEAR, ENTER, NUMBER, PIN_DIGITS, Pad
from edge.access.lock import is_fresh
from edge.access.messages import Message
from edge.access.observation import FaceCredential, Need, Observation
from edge.access.person import Person
from edge.access.reasons import Reason
from edge.access.session import (
    NEVER,
    OUTCOME_SECONDS,
    PROMPTS,
    STRANGER_SECONDS,
    TYPING_SECONDS,
    Attempt,
    Owner,
    Session,
    State,
)

JUDGING_SECONDS = 1.5  # that a PIN waits for a face which the camera has begun to judge
_GUESSES = Reason.WRONG_PIN, Reason.TOO_MANY_GUESSES


class Sessions:
    """The door serves one visitor at a time."""

    def __init__(
        self,
        log: Callable[[Decision, str | None], None],
        tell: Callable[[Decision | Message, bool], None],
        other_ways_in: bool,
    ) -> None:
        """`log` takes a refusal and its card. `tell` takes news, and whether it was asked for."""
        self.current = Session()
        self._log, self._tell, self._other_ways_in = log, tell, other_ways_in
        self._entries = RecentEntries()
        self._seen = Observation(NEVER, None, None)  # the latest that had somebody in it
        self._face: FaceCredential | None = None  # the latest, whoever's it was
        self._replaced: FaceCredential | None = None  # the latest whose place was taken
        self._unsettled = NEVER  # the time of the latest frame, if the next may show a swap
        self._door_in_use = self._held = False
        self._last_unlocked = self._last_refusal = NEVER
        self._last_arrival = NEVER  # in front of a camera that had seen nobody for a while

    # Time.

    def advance(self, now: float, *, unlocked: bool, is_open: bool, held: bool) -> None:
        if self._held and not held and not (self.current.pad.in_use or self.current.enrolment):
            self._begin(now)  # whoever was being asked for more has walked in
        self._door_in_use, self._held = unlocked or is_open, held
        self._entries.advance(now, self._door_in_use)
        if unlocked:
            self._last_unlocked = now
        session, pad = self.current, self.current.pad
        if session.enrolment:
            if session.enrolment.is_left(now, pad.last_key, self._seen.time):
                self.end(now)
                if not session.enrolment.saved:
                    self._tell(Message.TIMED_OUT, False)
            return
        if session.has_expired(now) and now < pad.paused_until:
            session.owner = Owner(session.owner.track)  # the countdown runs on without it
            session.enter(State.WATCHING, now)
        expired = session.has_expired(now) and not pad.checking
        over = expired or session.is_over(now, self._last_unlocked)
        if pad.digits and (over or not pad.is_attended(now)):
            pad.digits = ""
            self._tell(Message.TIMED_OUT, False)
        if over:
            self.end(now)

    def end(self, now: float) -> None:
        """Logs what the visitor left unfinished, and makes way for the next."""
        session, owner = self.current, self.current.owner
        just_entered = owner.face and not owner.card and self._entries.may_include(owner.face)
        if session.decision and session.state is State.UNRECOGNISED:
            self._last_refusal = now
            self._record(session.decision)
        elif session.decision and session.is_prompted and not (session.pad.tried or just_entered):
            self._record(session.decision)
        self._begin(now)

    # The camera.

    def see(self, seen: Observation, now: float) -> None:
        self._unsettled = seen.time if seen.is_unsettled else NEVER
        self._replaced = seen.replaced or self._replaced
        if seen.track is None:
            return
        self._watch_invitee(seen.track, now)
        owner, pad = self.current.owner, self.current.pad
        if owner.track is None and now - pad.last_key < TYPING_SECONDS:
            owner.track = seen.track
        if seen.followed and self._is_owners(seen.followed):
            owner.last_shown = owner.followed = seen.time
        if now - self._seen.time >= STRANGER_SECONDS:
            self._last_arrival = now
        self._seen = seen
        self._entries.see(seen.track)

    def need(self, now: float) -> Need:
        """Following will do for a face that the door has let in, or has asked for its PIN."""
        session, face = self.current, self._face
        if not face or session.is_checking or (session.in_progress and not self._is_owners(face)):
            return Need.PROOF
        if self.has_admitted(face):
            return Need.NOTHING
        # The latest frame may have earned a grant, which was not checked or could not open yet.
        is_answered = session.decision and session.decision.time >= face.time
        may_type = session.state is State.WANTS_PIN and now >= session.pad.paused_until
        return Need.BEST if may_type and is_answered else Need.PROOF

    def sees_entrant(self, now: float) -> bool:
        """Says whether the face in view is expected to fail, as its owner got in without it."""
        return self._entries.came_without_face(self._track(now))

    def has_admitted(self, face: FaceCredential) -> bool:
        return self._entries.has_admitted(face)

    def recognise(self, face: FaceCredential, now: float) -> Attempt | None:
        """Returns what is to be checked, if this face could change anything."""
        self._face = face
        # Whoever holds the door takes nothing over from the next visitor.
        stays_aside = self.current.in_progress and self._entries.may_hold_door(face)
        is_owner = self.current.is_owner(face)
        if not (is_owner or stays_aside) and self.current.yields_to(face, now):
            self.end(now)
            is_owner = True
        session = self.current
        if not is_owner:
            return None if self.has_admitted(face) else Attempt(face.time, None, face)
        is_named = session.decision and session.decision.person  # by their PIN or card
        is_unsure = face.track == session.owner.track and not face.certain
        session.add_face(face)
        if is_named and is_unsure and self._repeats_refusal(now):
            return None
        if session.is_checking or (self.has_admitted(face) and not session.owner.card):
            return None
        return Attempt(face.time, session.number, face, session.owner.card)

    def fail(self, refusal: Decision, now: float, *, stranger: bool) -> None:
        """Takes the verdict on frames that named nobody. Only a `stranger` is told of it."""
        session, track = self.current, self._track(now)
        if session.state is State.WANTS_FACE:
            if stranger and now - session.pad.last_key >= STRANGER_SECONDS:
                self._begin(now)
                self._refuse(replace(refusal, person=session.owner.holder))
            return
        if self._door_in_use or self.sees_entrant(now):
            return
        if track == session.owner.track and self._repeats_refusal(now):
            return
        # A track is lost when somebody turns away, as they will during a countdown.
        stayed = session.owner.track is None or self._last_arrival <= session.pad.last_key
        if now < session.pad.paused_until and track != session.owner.track and stayed:
            session.owner.track, session.pad.digits = track, ""
        if session.in_progress or now < session.pad.paused_until:
            replaced = stranger and track != session.owner.track
            if not (replaced and session.is_left(now, STRANGER_SECONDS)):
                return
            self.end(now)
        session = self.current
        if not self._other_ways_in or now - self._last_refusal < OUTCOME_SECONDS:
            self._last_refusal = now
            self._record(refusal)
        elif session.state is not State.UNRECOGNISED:
            session.enter(State.UNRECOGNISED, now, refusal)
        elif stranger:
            session.decision = refusal
        session.owner.track = track
        if stranger:
            self._tell(refusal, False)

    # The keys and the reader.

    def press(self, key: str, now: float) -> Attempt | None:
        """Returns an attempt once a whole entry has been typed."""
        session, pad = self.current, self.current.pad
        if key == CANCEL or (key == CLEAR and not pad.digits):
            if session.is_prompted:
                session.enter(State.WATCHING, now)
            self.end(now)
            return None
        if session.state is State.REFUSED or (session.state is State.ADMITTED and key == NUMBER):
            session.enter(State.WATCHING, now)
        pad.last_key = now
        pad.edit(key)
        if not session.is_prompted:
            session.owner.track = self._track(now)
        pad.by_number |= key == NUMBER or not (session.is_prompted or self._is_finishing_pin())
        return self._enter(now) if key == ENTER and pad.digits else None

    def tap(self, card: str, now: float) -> Attempt:
        """Whoever shows a card starts afresh, with the face that is in view."""
        session, face = self.current, self._face_in_view(now)
        if face or card == session.owner.card or session.state is State.UNRECOGNISED:
            self._begin(now)  # it is the same visitor, so nothing was left unfinished
        else:
            self.end(now)
        session = self.current
        session.owner.face, session.owner.last_shown, session.pad.last_key = face, now, now
        session.enter(State.CHECKING_CARD, now)
        return Attempt(now, session.number, face, card, tapped=True)

    def awaits_face(self, attempt: Attempt, now: float) -> bool:
        """Says whether this attempt should wait for the next frames.

        They may show that its face has been swapped, or whose face is typing its PIN. In harsh
        light, that may be the owner's, which has looked like a picture for a moment.
        """
        unsettled = bool(attempt.face) and is_fresh(self._unsettled, now)
        issue = self._seen.issue if self._track(now) is not None else None
        is_replaced = attempt.face and not self._unless_replaced(attempt.face)
        judging = issue is Reason.TOO_FEW_FRAMES or bool(issue and is_replaced)
        is_pin = len(attempt.digits or "") == PIN_DIGITS
        return (unsettled or (is_pin and judging)) and now - attempt.time < JUDGING_SECONDS

    def complete(self, attempt: Attempt, now: float) -> Attempt:
        """Adds what has been learned since the attempt was made, as its check begins."""
        session = self.current
        attempt = attempt._replace(time=now, face=self._unless_replaced(attempt.face))
        if attempt.session != session.number:
            return attempt
        if attempt.digits is None:
            return attempt._replace(face=attempt.face and self._face_in_view(now))
        face = attempt.face or self._face_in_view(now)
        card = attempt.card or session.owner.card  # a PIN can be typed before its card is answered
        return attempt._replace(face=face, card=card, newcomer=self._newcomer(now))

    # Answers.

    def answer(self, attempt: Attempt, decision: Decision, now: float) -> None:
        """Takes any decision that does not open the door."""
        session, pad = self.current, self.current.pad
        asks = PROMPTS.get(decision.reason) if attempt.digits is None else None
        if attempt.session != session.number:
            if not asks:
                self._record(decision, attempt.card)
        elif asks:
            session.enter(asks, now, decision)
            session.owner.card = attempt.card
            session.owner.holder = decision.person if attempt.card else None
            if not pad.by_number:
                pad.pause(decision.wait, now)
        elif attempt.digits is not None and decision.cue in (Cue.WRONG_PIN, Cue.WAIT):
            self._wrong_entry(decision, now)
        elif attempt.deliberate or not pad.in_use:
            if attempt.card or attempt.deliberate:
                session.owner = Owner(session.owner.track, session.owner.face)
                session.pad = Pad(last_key=pad.last_key)
            # A face is judged afresh on each frame, so its refusal is not kept to be repeated.
            session.enter(State.REFUSED, now, decision if attempt.deliberate else None)
            self._refuse(decision, attempt)
        else:  # somebody else may be typing their number
            session.enter(State.WATCHING, now)
            self._record(decision, attempt.card)

    def admit(self, attempt: Attempt, person: Person, now: float) -> None:
        self._entries.add(person, self._track(now), now, faceless=not attempt.face_of(person))
        session = self.current
        if attempt.session != session.number:
            return
        self._begin(now)
        if not attempt.deliberate:  # these may be the keys of somebody else, with a number to type
            self.current.pad = session.pad if session.pad.by_number else Pad()
        if attempt.digits is None:
            self.current.enter(State.ADMITTED, now)

    def enrol(self, enrolment: Enrolment, now: float) -> None:
        """From here on the keys are the enrolment's, and no face or card is the session's."""
        self.current = Session(enrolment.session, Owner(self._track(now)), enrolment=enrolment)
        self.current.enter(State.ENROLLING, now)

    def confirm_invitee(self, now: float) -> None:
        """They have typed the end of their code, so the face in view is theirs."""
        if (track := self._track(now)) is not None:
            self.current.owner.track = track

    def make_way(self, attempt: Attempt, decision: Decision, now: float) -> bool:
        """Ends an enrolment for a resident who is asked for more, or their PIN would go into it."""
        session = self.current
        is_other = not attempt.face or attempt.face.track != session.owner.track
        if not (session.enrolment and decision.reason in PROMPTS and is_other):
            return False
        if is_idle := session.enrolment.has_paused(STRANGER_SECONDS, now, session.pad.last_key):
            self.end(now)
        return is_idle

    def drop(self, attempt: Attempt, now: float) -> None:
        """Takes a grant that opened nothing, so that its visitor can try again."""
        if attempt.deliberate and attempt.session == self.current.number:
            self._begin(now)

    def forget_entry(self, person: Person | None, now: float) -> None:
        """The lock did not open for them after all, so they may try again where they stand."""
        self._entries.forget(person)
        if self.current.state is State.ADMITTED:
            self.current.enter(State.WATCHING, now)

    def _watch_invitee(self, track: int, now: float) -> None:
        """The next visitor must not find an enrolment, or a PIN, that its owner has left."""
        session = self.current
        if not session.enrolment or track == session.owner.track:
            return
        if session.enrolment.step is Step.CONFIRMING:
            return  # they may look away to find their code, and only that says who is back
        last_sign = max(self._seen.time, session.pad.last_key)
        if session.owner.track is None:
            session.owner.track = track
        elif session.enrolment.has_paused(AWAY_SECONDS, now, last_sign):
            self.end(now)

    def _enter(self, now: float) -> Attempt | None:
        session, pad = self.current, self.current.pad
        is_finishing = self._is_finishing_pin() and not self._newcomer(now)
        digits, pad.digits = pad.digits, ""
        if is_finishing:
            self._begin(now)
            self._tell(Message.ADMITTED, False)
            return None
        if session.state is State.ADMITTED:
            session.enter(State.WATCHING, now)
        face = session.owner.face if session.is_prompted else self._face_in_view(now)
        pad.by_number &= len(digits) > PIN_DIGITS or not (face or session.has_card)
        if len(digits) < PIN_DIGITS:
            self._tell(Message.SHORT_ENTRY if pad.by_number else Message.SHORT_PIN, True)
            return None
        pad.checking = pad.tried = True
        return Attempt(now, session.number, face, session.owner.card, digits, pad.by_number)

    def _wrong_entry(self, decision: Decision, now: float) -> None:
        session, pad = self.current, self.current.pad
        pad.checking = False
        pad.pause(decision.wait, now)
        replaced = self._track(now) not in (None, session.owner.track)
        if replaced and session.owner.face and not pad.by_number:  # it may be either's mistake
            decision = replace(decision, person=None)
        self._record(decision)
        if not decision.wait:  # or else the countdown is the answer
            self._tell(decision, True)

    def _refuse(self, refusal: Decision, attempt: Attempt | None = None) -> None:
        self._record(refusal, attempt.card if attempt else None)
        if not self._held:
            self._tell(refusal, bool(attempt and attempt.deliberate))

    def _repeats_refusal(self, now: float) -> bool:
        """The cause stays for as long as its visitor does, in place of advice to try again."""
        session, refusal = self.current, self.current.decision
        if not (session.state is State.REFUSED and refusal and refusal.cue is Cue.NO_ENTRY):
            return False
        session.since = now
        self._tell(refusal, False)
        return True

    def _record(self, refusal: Decision, card: str | None = None) -> None:
        """A door that is held open refuses nobody, but guesses at a PIN are still of interest."""
        if not self._held or refusal.reason in _GUESSES:
            self._log(refusal, card)

    def _begin(self, now: float) -> None:
        self.current = Session(self.current.number + 1, Owner(self._track(now)))

    def _is_finishing_pin(self) -> bool:
        """Says whether the keys are the rest of a PIN that the door turned out not to need."""
        return self.current.state is State.ADMITTED and len(self.current.pad.digits) <= PIN_DIGITS

    def _track(self, now: float) -> int | None:
        return self._seen.track if now - self._seen.time <= TYPING_SECONDS else None

    def _face_in_view(self, now: float) -> FaceCredential | None:
        owner = self.current.owner
        if not (face := self._unless_replaced(owner.face)):
            return None
        return face if now - max(face.time, owner.followed) < TYPING_SECONDS else None

    def _unless_replaced(self, face: FaceCredential | None) -> FaceCredential | None:
        gone = self._replaced
        return (
            None if face and gone and face.track == gone.track and face.time <= gone.time else face
        )

    def _is_owners(self, face: FaceCredential) -> bool:
        own = self.current.owner.face
        return bool(own and (own.track, own.time) == (face.track, face.time))

    def _newcomer(self, now: float) -> FaceCredential | None:
        """Returns the face of somebody else who has stepped up since the owner was last seen."""
        face, session = self._unless_replaced(self._face), self.current
        if not face or now - face.time > STRANGER_SECONDS or self._entries.may_hold_door(face):
            return None
        is_new = face.time >= session.owner.last_shown and not session.is_owner(face)
        return face if is_new else None
