"""The steps by which somebody with an invitation enrols at the door. None of them unlocks it."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from edge.access.cues import Cue, View
from edge.access.keypad import ENTER, PIN_DIGITS, Pad, is_trivial
from edge.access.messages import Message
from edge.access.policy import FACE_FIRST, WITH_CARD, Policy
from edge.access.rules import Account
from edge.languages import translatable

AGREE, DECLINE = "1", "2"  # the keys
SHOWING_SECONDS = 5.0  # in which a screen must say that it shows the first step
SETTLING_SECONDS = 0.7  # so that the second tap of a double tap answers no new question
ABSENT_SECONDS = 20.0  # without a key or a face, after which the next person must not go on
AWAY_SECONDS = 5.0  # likewise, after which a face that appears may be somebody else's
IDLE_SECONDS = 120.0  # without a key, though somebody is there
CONFIRMING_TRIES = 3

_QUESTION = translatable("Use your face to open this door?")
_STORED = translatable(
    "If you agree, pictures of your face and a template made from them are stored at this site, "
    "only to recognise you. More may be added as you come in."
)
_KEPT = translatable(
    "They are erased when you withdraw, or %(days)s days after your access has ended."
)
_WITHDRAWING = translatable("You can withdraw at any time. Tell whoever manages this door.")
_PIN_INSTEAD = translatable("You do not have to agree. You can use a number and PIN instead.")
_CARD_INSTEAD = translatable(
    "You do not have to agree. You can use a card, or a number and PIN, instead."
)
_NO_FACE = translatable("Your face could not be enrolled")
_CHOOSE, _REPEAT = translatable("Choose a six-digit PIN"), translatable("Type the PIN again")
_OR_BE_GIVEN = translatable("Or leave it empty to get one")
_OR_CARD = translatable("You can also show a card")
_CARD_TAKEN = translatable("Card accepted")
_TRIVIAL = translatable("That PIN is too easy to guess")
_DIFFERENT = translatable("The two PINs were different")
_CODE = translatable("Invitation code")
_END_OF_CODE = translatable("To finish, type the code's last six digits")
_YOUR_NUMBER = translatable("Your number is %(number)s")
_YOUR_PIN = translatable("Your PIN is %(pin)s")
_BY_NUMBER = translatable("To come in, type your number and then your PIN")
_BY_FACE = translatable("To come in, look at the camera")
_BY_CARD = translatable("To come in, show your card")
_LATER = translatable("This will work once the door is connected again")


class Step(Enum):
    CONSENT = auto()
    POSING = auto()
    CHOOSING_PIN = auto()
    REPEATING_PIN = auto()
    CONFIRMING = auto()  # so that nobody can finish what somebody else began and left
    SAVING = auto()
    DONE = auto()


class Invitee(NamedTuple):
    """This is somebody who has typed the code of their invitation."""

    account: Account
    code: str
    may_pose: bool  # they have no face yet, and this door can tell a live one


class Shown(NamedTuple):
    """A screen says that it shows this session's enrolment, in this language."""

    session: int
    language: str


class Posed(NamedTuple):
    """The poses are over. With no faces they have failed, and only the log is told the cause."""

    began: float
    faces: tuple[bytes, ...] = ()
    cause: str = ""


class Saved(NamedTuple):
    session: int
    failure: str = ""  # for the log
    pin: str = ""  # if the door has made one
    waits: bool = False  # for the primary, which a follower cannot reach at present


@dataclass
class Enrolment:
    session: int
    invitee: Invitee
    policy: frozenset[Policy]
    face_days: int
    since: float  # when this step began, or was first shown
    step: Step = Step.CONSENT
    language: str | None = None  # None until a screen has shown it
    agreed_in: str | None = None  # a language
    faces: tuple[bytes, ...] = field(default=(), repr=False)
    card: str | None = None
    pin: str = field(default="", repr=False)  # empty if the door is to make one
    remark: str = ""  # on what they did last
    tries_left: int = CONFIRMING_TRIES
    saved: Saved | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        self.step = Step.CONSENT if self.invitee.may_pose else Step.CHOOSING_PIN

    @property
    def notice(self) -> tuple[str, ...]:
        """These are the question and the sentences that they agree to."""
        instead = _CARD_INSTEAD if self._takes_card_without_face else _PIN_INSTEAD
        return _QUESTION, _STORED, _KEPT, _WITHDRAWING, instead

    @property
    def values(self) -> dict[str, str]:
        """These fill the gaps in the sentences, once those have been translated."""
        number, pin = self.invitee.account.person.number, self.saved.pin if self.saved else ""
        return {"days": str(self.face_days), "number": str(number), "pin": pin}

    @property
    def needs_pin_alone(self) -> bool:
        """Whoever has no face and no card that is enough gets in by number and PIN."""
        return not (self._has_face or (self._has_card and self._takes_card_without_face))

    def show(self, language: str, now: float) -> None:
        self.since = self.since if self.language else now
        self.language = language

    def press(self, key: str, pad: Pad, now: float) -> None:
        if not self.language:
            return
        if self.step is Step.CONSENT and key in (AGREE, DECLINE):
            self.agreed_in = self.language if key == AGREE else None
            self._go(Step.POSING if key == AGREE else Step.CHOOSING_PIN, now)
        elif self.step in (Step.CHOOSING_PIN, Step.REPEATING_PIN, Step.CONFIRMING):
            pad.edit(key)
            if key == ENTER and (pad.digits or self.is_settled(now)):
                digits, pad.digits = pad.digits, ""
                enter = self._confirm if self.step is Step.CONFIRMING else self._enter_pin
                enter(digits, now)

    def take_card(self, card: str) -> bool:
        """Takes a card that is nobody's, if one is asked for."""
        if is_wanted := self.step is Step.CHOOSING_PIN and bool(self.policy & WITH_CARD):
            self.card, self.remark = card, _CARD_TAKEN
        return is_wanted

    def take_poses(self, posed: Posed, now: float) -> None:
        """Every failure looks the same, so that none says who else is enrolled."""
        self.faces = posed.faces
        if posed.faces:
            self._go(Step.CHOOSING_PIN, now)
        else:
            self._go(Step.CONSENT, now, _NO_FACE)

    def finish(self, saved: Saved, now: float) -> None:
        self.saved = saved
        self._go(Step.DONE, now)

    def is_settled(self, now: float) -> bool:
        return now - self.since >= SETTLING_SECONDS

    def is_unseen(self, now: float) -> bool:
        return not self.language and now - self.since > SHOWING_SECONDS

    def is_left(self, now: float, last_key: float, last_seen: float) -> bool:
        idle = now - max(self.since, last_key)
        absent = 0 if self.step is Step.SAVING else min(idle, now - last_seen)
        return idle > IDLE_SECONDS or absent > ABSENT_SECONDS

    def has_paused(self, seconds: float, now: float, last_sign: float) -> bool:
        """Whoever poses, or waits for the store, is busy without a key."""
        is_busy = self.step in (Step.POSING, Step.SAVING)
        return not is_busy and now - max(self.since, last_sign) >= seconds

    def view(self, prompt: View | None) -> View:
        """Gives what the screen shows at this step. `prompt` is for the pose that is due."""
        match self.step:
            case Step.CONSENT:
                question, *notice = self.notice
                lines = (question, *notice) if self.remark else tuple(notice)
                return View(Cue.CONSENT, self.remark or question, lines=lines, values=self.values)
            case Step.POSING:
                return View(Cue.POSING, prompt.text if prompt else "")
            case Step.CHOOSING_PIN:
                lacks_card = self.policy & WITH_CARD and not self._has_card
                hint = self.remark or (_OR_CARD if lacks_card else _OR_BE_GIVEN)
                return View(Cue.NEW_PIN, _CHOOSE, lines=(hint,))
            case Step.REPEATING_PIN:
                return View(Cue.NEW_PIN, _REPEAT)
            case Step.CONFIRMING:
                return View(Cue.NEW_PIN, _CODE, lines=(self.remark or _END_OF_CODE,))
            case Step.SAVING:
                return View(Cue.CHECKING)
            case Step.DONE:
                return View(Cue.ENROLLED, lines=self._summary(), values=self.values)

    @property
    def _has_face(self) -> bool:
        return bool(self.faces or self.invitee.account.faces)

    @property
    def _has_card(self) -> bool:
        return bool(self.card or self.invitee.account.cards)

    @property
    def _takes_card_without_face(self) -> bool:
        return bool(self.policy & {Policy.CARD, Policy.CARD_AND_PIN})

    def _enter_pin(self, digits: str, now: float) -> None:
        if self.step is Step.REPEATING_PIN and digits != self.pin:
            self._go(Step.CHOOSING_PIN, now, _DIFFERENT)
        elif self.step is Step.REPEATING_PIN or not digits:
            self.pin = digits
            self._go(Step.CONFIRMING, now)
        elif len(digits) != PIN_DIGITS:
            self._go(Step.CHOOSING_PIN, now, Message.SHORT_PIN.view.text)
        elif is_trivial(digits):
            self._go(Step.CHOOSING_PIN, now, _TRIVIAL)
        else:
            self.pin = digits
            self._go(Step.REPEATING_PIN, now)

    def _confirm(self, digits: str, now: float) -> None:
        if len(digits) >= PIN_DIGITS and self.invitee.code.endswith(digits):
            self._go(Step.SAVING, now)
        else:
            self.tries_left -= 1
            self._go(Step.CONFIRMING, now, Message.TRY_AGAIN.view.text)

    def _summary(self) -> tuple[str, ...]:
        assert self.saved
        by_face = self._has_face and self.policy & FACE_FIRST
        way_in = (
            [_YOUR_NUMBER, _BY_NUMBER]
            if self.needs_pin_alone
            else [_BY_FACE if by_face else _BY_CARD]
        )
        return (*[_YOUR_PIN] * bool(self.saved.pin), *way_in, *[_LATER] * self.saved.waits)

    def _go(self, step: Step, now: float, remark: str = "") -> None:
        self.step, self.since, self.remark = step, now, remark
