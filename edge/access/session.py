"""One visitor's session: its state, what they have shown, and whether a face is theirs."""

import math
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from edge.access.authorise import may_be
from edge.access.decision import Decision
from edge.access.enrolment import Enrolment
from edge.access.keypad import Pad
from edge.access.observation import FaceCredential
from edge.access.person import Person
from edge.access.reasons import Reason

PROMPT_SECONDS = 15.0  # that a face or a card waits for the rest
OUTCOME_SECONDS = 10.0  # that a session stays once its visitor has been refused or let in
MAX_SECONDS = 30.0  # that a face or a card counts after it was last shown
TYPING_SECONDS = 2.0  # after a key, in which another face takes nothing over
STRANGER_SECONDS = 4.0  # the same for a face that fails, which may be the owner's, looking down
CARD_SECONDS = 4.0  # the same once a card has been shown, since its holder may be out of view
NEVER = -math.inf


class State(Enum):
    WATCHING = auto()  # nothing is known of the visitor
    UNRECOGNISED = auto()  # their face has failed, and they may yet get in some other way
    CHECKING_CARD = auto()
    WANTS_PIN = auto()
    WANTS_FACE = auto()  # to go with their card
    WANTS_MOVEMENT = auto()
    REFUSED = auto()  # for a cause that trying again would not change
    ADMITTED = auto()  # without a PIN, though they may be in the middle of typing one
    ENROLLING = auto()  # by invitation, in the steps of the session's enrolment


PROMPTS = {
    Reason.PIN_NEEDED: State.WANTS_PIN,
    Reason.FACE_NEEDED: State.WANTS_FACE,
    Reason.TURN_HEAD: State.WANTS_MOVEMENT,
}


class Attempt(NamedTuple):
    """These credentials are yet to be checked against the store."""

    time: float
    session: int | None  # None for a face that is not the owner's
    face: FaceCredential | None = None
    card: str | None = None
    digits: str | None = None
    by_number: bool = False  # nobody was asked for a PIN, so the digits should begin with a number
    tapped: bool = False  # the card was shown just now
    newcomer: FaceCredential | None = None  # seen since the owner was, so the PIN may be theirs

    @property
    def deliberate(self) -> bool:
        """A face is checked on every frame, but a card or a PIN only once."""
        return self.tapped or self.digits is not None

    def face_of(self, person: Person) -> FaceCredential | None:
        """Returns the face that was shown with this attempt and may be theirs."""
        faces = self.face, self.newcomer
        return next((face for face in faces if face and may_be(face, person)), None)


@dataclass
class Owner:
    """This is all that says whose session it is."""

    track: int | None = None
    face: FaceCredential | None = None
    card: str | None = None  # once it is known to be somebody's
    holder: Person | None = None
    last_shown: float = NEVER  # a face or a card
    followed: float = NEVER  # when the face was last followed, which keeps it in view


@dataclass
class Session:
    number: int = 0
    owner: Owner = field(default_factory=Owner)
    pad: Pad = field(default_factory=Pad)
    state: State = State.WATCHING
    decision: Decision | None = None  # which led to this state
    since: float = NEVER
    enrolment: Enrolment | None = None

    def enter(self, state: State, now: float, decision: Decision | None = None) -> None:
        self.state, self.since, self.decision = state, now, decision

    @property
    def is_prompted(self) -> bool:
        return self.state in PROMPTS.values()

    @property
    def is_checking(self) -> bool:
        return self.pad.checking or self.state is State.CHECKING_CARD

    @property
    def has_card(self) -> bool:
        return bool(self.owner.card) or self.state is State.CHECKING_CARD

    @property
    def in_progress(self) -> bool:
        return self.is_prompted or self.is_checking or self.pad.in_use or bool(self.enrolment)

    def is_owner(self, face: FaceCredential) -> bool:
        owner = self.owner
        same_track = face.track == owner.track
        if owner.holder:
            unsure = same_track and not face.certain  # the holder may have no face enrolled
            return may_be(face, owner.holder) or (unsure and self.state is not State.WANTS_FACE)
        if owner.face:
            alike = any(may_be(face, person) for person in owner.face.likely)
            return alike and (same_track or face.certain == owner.face.certain)
        return same_track

    def yields_to(self, face: FaceCredential, now: float) -> bool:
        """Somebody who steps up behind does not take over a PIN that is half typed."""
        if face.certain and not (self.pad.digits or self.pad.checking or self.has_card):
            return True
        return self.is_left(now, CARD_SECONDS if self.has_card else TYPING_SECONDS)

    def is_left(self, now: float, since_key: float) -> bool:
        """Somebody who was certain a moment ago may be looking down at the keys."""
        face = self.owner.face
        looks_down = self.is_prompted and face and face.certain
        if self.pad.checking or (looks_down and now - self.owner.last_shown < TYPING_SECONDS):
            return False
        return not self.enrolment and now - self.pad.last_key >= since_key

    def add_face(self, face: FaceCredential) -> None:
        """Somebody who was certain stays so as they look down at the keys."""
        owner, pad = self.owner, self.pad
        earlier = owner.face if owner.face and owner.face.track == face.track else None
        if earlier and earlier.certain and not face.certain and earlier.certain in face.likely:
            face = replace(earlier, time=face.time)
        if face.certain and not (pad.digits or (owner.face and owner.face.certain)):
            pad.by_number, pad.paused_until = False, NEVER
        owner.face, owner.track, owner.last_shown = face, face.track, face.time
        if self.state is State.UNRECOGNISED:
            self.enter(State.WATCHING, face.time)

    def has_expired(self, now: float) -> bool:
        """Says whether the face or card was shown too long ago to count, whatever is typed."""
        counts = self.is_prompted or self.owner.card
        return bool(counts and now - self.owner.last_shown > MAX_SECONDS)

    def is_over(self, now: float, last_unlocked: float) -> bool:
        if self.is_checking or (self.in_progress and self.pad.is_attended(now)):
            return False
        if self.is_prompted:
            return now - max(self.owner.last_shown, last_unlocked) >= PROMPT_SECONDS
        if self.state is State.WATCHING:
            return self.in_progress
        return now - self.since > OUTCOME_SECONDS
