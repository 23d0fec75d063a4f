"""What the door would do is found by putting made-up visits to `authorise`."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta
from enum import Flag, auto
from typing import NamedTuple

from edge.access.authorise import Claim, Situation, authorise
from edge.access.hours import DAY, Hours
from edge.access.observation import FaceCredential
from edge.access.person import Person
from edge.access.policy import Policy
from edge.access.reasons import Reason
from edge.access.rules import Account, Group, Rules

HORIZON_DAYS = 3 * 366
_A_MONDAY = datetime(2024, 1, 1)
_SOMEBODY = Person("", 0, "")


class Factor(Flag):
    FACE = auto()
    CARD = auto()
    PIN = auto()
    NUMBER = auto()


class Way(NamedTuple):
    words: str
    factors: Factor
    reason: Reason  # what the grant is logged as
    hours: Hours | None = None  # outside which it does not work


_FACE = Way("face", Factor.FACE, Reason.RECOGNISED)
_WAYS = (
    _FACE,
    Way("face and PIN", Factor.FACE | Factor.PIN, Reason.FACE_AND_PIN),
    Way("card", Factor.CARD, Reason.CARD),
    Way("card and PIN", Factor.CARD | Factor.PIN, Reason.CARD_AND_PIN),
    Way("card and face", Factor.CARD | Factor.FACE, Reason.CARD_AND_FACE),
    Way("number and PIN", Factor.NUMBER | Factor.PIN, Reason.PIN_ALONE),
)
_HOLDINGS = [Factor.NUMBER | Factor(bits) for bits in range(8)]


def held_by(account: Account) -> Factor:
    return _HOLDINGS[bool(account.faces) + 2 * bool(account.cards) + 4 * bool(account.pin_hash)]


def ways(situation: Situation, twin: bool, pin_alone: bool) -> list[Way]:
    """Gives the ways in for somebody who holds every factor, but none that has a simpler one."""
    person = _SOMEBODY._replace(twin=int(twin))
    account = Account(person, Rules(pin_alone=pin_alone))
    face = FaceCredential(0, 0, person, (person,), live=True, moved=True)

    def opens(way: Way, moment: datetime | None = None) -> bool:
        shown, pin = face if Factor.FACE in way.factors else None, Factor.PIN in way.factors
        claim = Claim(0, (account,), shown, Factor.CARD in way.factors, pin)
        reason = authorise(claim, replace(situation, moment=moment)).reason
        return reason is way.reason and (situation.keypad or not pin)

    found: list[Way] = []
    for way in _WAYS:
        if opens(way) and not any(simpler.factors in way.factors for simpler in found):
            found.append(way)
    hours = situation.face_alone_hours
    if (
        hours
        and _FACE not in found
        and opens(_FACE, _A_MONDAY + timedelta(minutes=hours.spans[0][0]))
    ):
        found.append(_FACE._replace(hours=hours))
    return found


def refusal(rules: Rules, groups: tuple[Group, ...], situation: Situation) -> Reason | None:
    """Limits bind every way in alike, so a card at a door that takes cards stands for them all."""
    claim = Claim(0, (Account(_SOMEBODY, rules, groups),), card=True)
    reason = authorise(claim, replace(situation, policy=frozenset({Policy.CARD}))).reason
    return None if reason is Reason.CARD else reason


def refusals_on(
    day: date, rules: Rules, groups: tuple[Group, ...], situation: Situation
) -> dict[datetime, Reason | None]:
    """Gives the answer at each moment of that day at which access could begin, in order."""
    limits = filter(None, [rules.hours, *(group.hours for group in groups)])
    starts = {time(*divmod(start % DAY, 60)) for hours in limits for start, _ in hours.spans}
    starts |= {time.min, rules.first_time or time.min}
    moments = (datetime.combine(day, start) for start in sorted(starts))
    return {each: refusal(rules, groups, replace(situation, moment=each)) for each in moments}


def first_entry(
    rules: Rules,
    groups: tuple[Group, ...],
    situation: Situation,
    start: date,
    days: int = HORIZON_DAYS,
) -> datetime | None:
    """Gives the first moment in those days at which they would be let in, by the wall clock."""
    for ahead in range(min(days, (date.max - start).days + 1)):
        answers = refusals_on(start + timedelta(ahead), rules, groups, situation)
        for moment, refused in answers.items():
            if not refused:
                return moment
    return None
