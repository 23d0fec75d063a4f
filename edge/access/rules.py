"""When one person may enter: by their own rules, and by those of their groups."""

from dataclasses import dataclass
from datetime import date, datetime, time
from typing import NamedTuple

from edge.access.calendar import Calendar
from edge.access.hours import Hours
from edge.access.person import Person
from edge.access.reasons import Reason
from edge.errors import InputError, MistypedError


@dataclass(frozen=True)
class Rules:
    hours: Hours | None = None
    first_day: date | None = None
    last_day: date | None = None  # the whole of it counts, and of a night shift that begins on it
    first_time: time | None = None  # on the first day
    last_time: time | None = None  # on the last day: the first moment without access
    suspended: bool = False
    pin_alone: bool = False  # their number and PIN open the door, without a face
    lapsed: bool = False  # the members' list no longer has them as a member

    def __post_init__(self) -> None:
        if (self.first_time and not self.first_day) or (self.last_time and not self.last_day):
            raise InputError("a time at which access begins or ends needs its date")
        if self.first_day and self.last_day and self.first_day > self.last_day:
            raise InputError(f"access cannot end on {self.last_day}, before {self.first_day}")
        start, end = self.first_time or time.min, self.last_time or time.max
        if self.first_day and self.first_day == self.last_day and start >= end:
            raise InputError(f"access cannot end at {end:%H:%M}, when it begins at {start:%H:%M}")

    @property
    def limits(self) -> tuple[object, ...]:
        """These are the hours and the dates."""
        return self.hours, self.first_day, self.last_day, self.first_time, self.last_time

    @property
    def need_clock(self) -> bool:
        return bool(self.hours or self.first_day or self.last_day)


@dataclass(frozen=True)
class Group:
    token: str
    name: str
    hours: Hours | None = None
    doors: frozenset[str] | None = None  # None is every door
    on_holidays: bool = True
    on_closures: bool = True

    def holds_at(self, door: str) -> bool:
        return self.doors is None or door in self.doors


class Account(NamedTuple):
    person: Person
    rules: Rules = Rules()
    groups: tuple[Group, ...] = ()
    pin_hash: str | None = None
    pin_once: bool = False  # the PIN is spent when it opens the door
    cards: tuple[str, ...] = ()
    consent_day: date | None = None
    member_id: str | None = None
    faces: int = 0

    @property
    def relies_on_pin(self) -> bool:
        """Says whether this person needs a PIN, whatever the policy."""
        return self.rules.pin_alone or bool(self.person.twin)

    def may_use(self, door: str) -> bool:
        """Says whether their groups let them use this door at some time."""
        return not self.groups or any(group.holds_at(door) for group in self.groups)

    def would_lose_faces(self, new: Rules, before: date) -> bool:
        """Says whether a new last day, perhaps with a wrong year, erases their faces at once."""
        changed = new.last_day != self.rules.last_day
        return bool(self.faces and changed and new.last_day and new.last_day < before)


_UNRESTRICTED = Group("", "")


def bar_to_enrolment(account: Account, moment: datetime, door: str) -> Reason | None:
    """Somebody may enrol outside their hours and before their first day, as that opens nothing."""
    reason = refusal(account, moment, Calendar(), door)
    bars = Reason.SUSPENDED, Reason.LAPSED, Reason.WRONG_DOOR, Reason.EXPIRED
    return reason if reason in bars else None


def refusal(
    account: Account, moment: datetime | None, calendar: Calendar, door: str
) -> Reason | None:
    """Gives the reason for which this person may not enter now, if there is one.

    `moment` is in the door's time zone, or None while the clock is not trusted. A person's own
    rules always bind. If they have groups, one of these must allow it too.
    """
    if account.rules.suspended:
        return Reason.SUSPENDED
    if account.rules.lapsed:
        return Reason.LAPSED
    if not account.may_use(door):
        return Reason.WRONG_DOOR
    groups = [group for group in account.groups if group.holds_at(door)] or [_UNRESTRICTED]
    refusals = [_refusal(account.rules, group, moment, calendar) for group in groups]
    return None if None in refusals else refusals[0]


def _refusal(
    rules: Rules, group: Group, moment: datetime | None, calendar: Calendar
) -> Reason | None:
    if moment is None:
        by_date = (calendar.country and not group.on_holidays) or (
            calendar.closures and not group.on_closures
        )
        return Reason.CLOCK_UNSET if rules.need_clock or group.hours or by_date else None
    # A night shift belongs to the day on which it begins.
    own, shared = (each and each.days_begun(moment) for each in (rules.hours, group.hours))
    verdicts = [_outside_dates(rules, day, moment) for day in own or shared or [moment.date()]]
    if None not in verdicts:
        return verdicts[0]
    if [] in (own, shared):
        return Reason.OUTSIDE_HOURS
    verdicts = [_day_off(group, day, calendar) for day in shared or own or [moment.date()]]
    return None if None in verdicts else verdicts[0]


def _outside_dates(rules: Rules, day: date, moment: datetime) -> Reason | None:
    now, first, last = moment.replace(tzinfo=None), rules.first_day, rules.last_day
    if first and (day < first or now < datetime.combine(first, rules.first_time or time.min)):
        return Reason.NOT_YET_VALID
    if last and (now >= datetime.combine(last, rules.last_time) if rules.last_time else day > last):
        return Reason.EXPIRED
    return None


def _day_off(group: Group, day: date, calendar: Calendar) -> Reason | None:
    if not group.on_closures and calendar.is_closed(day):
        return Reason.CLOSED
    return Reason.HOLIDAY if not group.on_holidays and calendar.is_holiday(day) else None


def parse_day(typed: str) -> date:
    try:
        return date.fromisoformat(typed.strip())
    except ValueError:
        raise MistypedError(f'"{typed}" is not a date; write it like 2027-03-31') from None


def day_and_time(day: date | None, at: time | None) -> str:
    """Writes a first or last day with its time, or gives an empty text if there is none."""
    return f"{day} {at:%H:%M}" if at else str(day or "")
