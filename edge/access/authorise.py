"""The only maker of a grant."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from edge.access.calendar import Calendar
from edge.access.decision import Decision
from edge.access.hours import Hours
from edge.access.messages import Message
from edge.access.observation import FaceCredential
from edge.access.person import Person
from edge.access.policy import FACE_FIRST, Policy
from edge.access.reasons import Reason
from edge.access.rules import Account, refusal

HOLDS = Reason.HOLD_OPEN, Reason.UNLOCK_HOURS
_BY_PIN = Reason.FACE_AND_PIN, Reason.CARD_AND_PIN, Reason.PIN_ALONE


@dataclass(frozen=True)
class Situation:
    """This is all that a decision rests on, besides the visitor."""

    policy: frozenset[Policy]
    moment: datetime | None = None  # in the door's zone; None while the clock is not trusted
    keypad: bool = True
    face_alone_hours: Hours | None = None
    calendar: Calendar = Calendar()  # noqa: RUF009 (it is frozen)
    door: str = ""  # as groups name it
    lockdown: bool = False
    lockdown_by: str = ""  # who last began or ended it, for the log
    faces_off: bool = False
    unlock_hours: Hours | None = None
    unlock_hours_ended: datetime | None = None  # when an admin last locked the door
    can_hold: bool = True  # False for a relay that would stay on if the service froze
    face_days: int = 0  # for which faces outlast access, as somebody who enrols is told

    def within(self, hours: Hours | None) -> bool:
        return bool(hours and self.moment and hours.cover(self.moment))

    @property
    def in_unlock_hours(self) -> bool:
        """A span of the unlock hours counts unless it began on a day off, or an admin ended it."""
        if not (self.unlock_hours and self.moment):
            return False
        ended = self.unlock_hours.starts(self.unlock_hours_ended) if self.unlock_hours_ended else []
        days = (
            start.date() for start in self.unlock_hours.starts(self.moment) if start not in ended
        )
        return any(
            not (self.calendar.is_closed(day) or self.calendar.is_holiday(day)) for day in days
        )


class Claim(NamedTuple):
    """This is what a visitor has shown, with the accounts that it points to as they are now."""

    time: float
    accounts: tuple[Account, ...]  # one, unless all that was shown is a likely face
    face: FaceCredential | None = None
    card: bool = False  # it is that account's
    pin: bool = False  # likewise


class Request(NamedTuple):
    """This asks to unlock with no credential. `reason` is what the grant would be logged as."""

    time: float
    reason: Reason
    actor: str = ""
    seconds: float = 0  # of a hold


def authorise(asked: Claim | Request, situation: Situation) -> Decision:
    if isinstance(asked, Request):
        return Decision(asked.time, _answer(asked, situation), actor=asked.actor)
    if asked.face and situation.faces_off:
        return Decision(asked.time, Reason.FACES_OFF)
    if not asked.accounts:
        return Decision(asked.time, Reason.UNKNOWN)
    if not (asked.card or asked.pin or (asked.face and asked.face.certain)):
        return Decision(asked.time, _ask_likely_face(asked.accounts, situation))
    [account] = asked.accounts
    reason = _check_policy(asked, account, situation)
    # A PIN that is not enough is answered like a wrong one, whatever its owner's rules say.
    if not (asked.pin and reason is Reason.FACE_NEEDED):
        refused = refusal(account, situation.moment, situation.calendar, situation.door)
        if refused := Reason.LOCKED_DOWN if situation.lockdown else refused:
            return Decision(asked.time, refused, account.person)
    if reason is Reason.TURN_HEAD and situation.keypad and account.pin_hash:
        return Decision(asked.time, Reason.PIN_NEEDED, account.person, message=Message.OR_TURN_HEAD)
    if reason in _BY_PIN and account.pin_once:
        return Decision(asked.time, reason, account.person, "one-time PIN", spends_pin=True)
    return Decision(asked.time, reason, account.person)


def may_be(face: FaceCredential, person: Person) -> bool:
    people = [face.certain] if face.certain else face.likely
    return any(each.token == person.token for each in people)


def _answer(request: Request, situation: Situation) -> Reason:
    if situation.lockdown and request.reason is not Reason.EXIT_BUTTON:
        return Reason.LOCKED_DOWN
    if request.reason in HOLDS and not situation.can_hold:
        return Reason.CANNOT_HOLD
    if request.reason in HOLDS and not situation.moment:
        return Reason.CLOCK_UNSET
    if request.reason is Reason.UNLOCK_HOURS and not situation.in_unlock_hours:
        return Reason.OUTSIDE_HOURS
    return request.reason


def _ask_likely_face(accounts: tuple[Account, ...], situation: Situation) -> Reason:
    """The face may be a stranger's, so the answer tells nothing of anybody's rules."""
    if situation.lockdown:
        return Reason.LOCKED_DOWN
    if not situation.policy & FACE_FIRST:
        return Reason.CARD_NEEDED
    if situation.keypad and any(account.pin_hash for account in accounts):
        return Reason.PIN_NEEDED
    return Reason.AMBIGUOUS if len(accounts) > 1 else Reason.UNKNOWN


def _check_policy(claim: Claim, account: Account, situation: Situation) -> Reason:
    """Returns the way in that the claim satisfies, or else what it still needs."""
    policy = situation.policy
    face = claim.face if claim.face and may_be(claim.face, account.person) else None
    face_counts = bool(face and policy & FACE_FIRST)
    card_with_face = claim.card and Policy.CARD_AND_FACE in policy
    # Without colour a face cannot be proved live, so the PIN backs it.
    card_counts = claim.card and (Policy.CARD_AND_PIN in policy or bool(card_with_face and face))

    if claim.card and Policy.CARD in policy:
        return Reason.CARD
    if claim.pin:
        if card_counts or face_counts:
            return Reason.CARD_AND_PIN if card_counts else Reason.FACE_AND_PIN
        return Reason.PIN_ALONE if account.rules.pin_alone else Reason.FACE_NEEDED
    if card_with_face and face and face.live:
        return Reason.CARD_AND_FACE

    if face and face.certain and not account.person.twin:
        if Policy.CMQE in policy:
            return Reason.RECOGNISED
        if face.live and (Policy.FACE in policy or situation.within(situation.face_alone_hours)):
            return Reason.RECOGNISED if face.moved else Reason.TURN_HEAD
    if situation.keypad and account.pin_hash and (card_counts or face_counts):
        return Reason.PIN_NEEDED
    if claim.card and not face and (card_with_face or not card_counts):
        return Reason.FACE_NEEDED
    if not (card_counts or face_counts):
        return Reason.CARD_NEEDED
    if situation.keypad:
        return Reason.NO_PIN
    return Reason.AMBIGUOUS if face and face.live else Reason.NOT_LIVE
