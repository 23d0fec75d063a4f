"""How and when each person can enter, or why they cannot, as `authorise` answers it."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import cache
from typing import NamedTuple

from edge.access import forecast
from edge.access.authorise import Situation
from edge.access.calendar import Calendar
from edge.access.forecast import Factor, Way
from edge.access.reasons import Reason
from edge.access.rules import Account, Group, Rules, day_and_time
from edge.config import Config
from edge.store.situation import read_situation
from edge.store.store import Store

SET_CLOCK = "Connect the door to a network, or have an admin set the clock."
# Waiting does not end these.
_OBSTACLES = {
    Reason.SUSPENDED: "They are suspended.",
    Reason.LAPSED: "They have lapsed, until the members' list has them again.",
    Reason.EXPIRED: "Their access has ended. Give them a later last day.",
    Reason.WRONG_DOOR: "None of their groups may use this door.",
    Reason.CLOCK_UNSET: f"Their access depends on the time, and the clock is not set. {SET_CLOCK}",
}
# Of the refusals that a day brings, the first one here explains it best.
_CAUSES = {
    Reason.NOT_YET_VALID: "their access has not begun",
    Reason.CLOSED: "their group is closed today",
    Reason.HOLIDAY: "their group may not enter on public holidays",
    Reason.OUTSIDE_HOURS: "today is outside their hours",
}
_MISSING = {
    Factor.CARD: "They have no card. Give them one.",
    Factor.FACE: "They have no face enrolled. Add one, or allow their number and PIN alone.",
    Factor.PIN: "They have no PIN. Make them a new one.",
}


class AccessSummary(NamedTuple):
    how: str  # empty if they hold nothing that opens the door
    when: str
    obstacle: str | None  # why they have no way in, with what to do
    not_today: str | None  # why they cannot enter today, and when they next can

    @property
    def needs_clock(self) -> bool:
        return self.obstacle is _OBSTACLES[Reason.CLOCK_UNSET]


def summariser(
    store: Store, config: Config, now: datetime | None
) -> Callable[[Account], AccessSummary]:
    """Gives a function that sums up how and when a person gets in.

    `now` is None while the clock is not trusted. A lockdown is left out, since it is about the door
    and not about a person. Each answer is cached by what decides it, because most people on a long
    list are alike.
    """
    situation = replace(read_situation(store, config, now), lockdown=False)

    @cache
    def how(held: Factor, twin: bool, pin_alone: bool, once: bool) -> tuple[str, str | None]:
        return _how(situation, held, twin, pin_alone, once)

    @cache
    def wait(rules: Rules, groups: tuple[Group, ...], today: date) -> tuple[str, datetime | None]:
        return _wait(situation, rules, groups, today)

    @cache
    def limits(rules: Rules, groups: tuple[Group, ...]) -> tuple[str, str | None, str | None]:
        text, refused = _when(rules, groups), forecast.refusal(rules, groups, situation)
        if not refused or not now or refused in _OBSTACLES:
            return text, refused and _OBSTACLES[refused], None
        today = now.date()
        cause, moment = wait(_without_idle_dates(rules, today), groups, today)
        if not moment:
            outlook = "They cannot enter on a later day either, unless that is changed."
        elif moment.date() == today:
            return text, None, None
        elif forecast.refusal(rules, groups, replace(situation, moment=moment)):
            outlook = "Their access ends before they next could."
        else:
            outlook = f"They can next enter on {moment:%A %Y-%m-%d at %H:%M}."
        return text, None, f"Cannot enter today, because {cause}. {outlook}"

    def summarise(account: Account) -> AccessSummary:
        rules, twin = account.rules, bool(account.person.twin)
        ways, missing = how(forecast.held_by(account), twin, rules.pin_alone, account.pin_once)
        text, refused, not_today = limits(rules, account.groups)
        obstacle = " ".join(filter(None, [refused, missing])) or None
        return AccessSummary(ways, text, obstacle, None if obstacle else not_today)

    return summarise


def _how(
    situation: Situation, held: Factor, twin: bool, pin_alone: bool, once: bool
) -> tuple[str, str | None]:
    """Gives their ways in, in words, or else what they lack for the nearest one."""

    def in_words(way: Way) -> str:
        if way.hours:
            return f"{way.words} alone {way.hours.text}"
        return way.words + " (once)" * (once and Factor.PIN in way.factors)

    usable = [way for way in forecast.ways(situation, twin, pin_alone) if way.factors in held]
    if text := ", or ".join(map(in_words, usable)):
        return text[0].upper() + text[1:], None
    nearest = min(
        forecast.ways(replace(situation, keypad=True), twin, pin_alone),
        key=lambda way: (
            way.reason is not Reason.PIN_ALONE,
            len(way.factors & ~held),
            Factor.FACE in way.factors & ~held,  # a card needs nobody's consent
        ),
    )
    lacks = (text for factor, text in _MISSING.items() if factor in nearest.factors & ~held)
    return "", next(lacks, "They need their PIN, and this door has no keypad.")


def _wait(
    situation: Situation, rules: Rules, groups: tuple[Group, ...], today: date
) -> tuple[str, datetime | None]:
    """Gives what keeps them out today, if anything does, and the first moment that lets them in."""
    every_day = replace(situation, calendar=Calendar())
    if not forecast.first_entry(Rules(rules.hours), groups, every_day, today, days=7):
        return "their own hours never meet their group's", None
    refusals = forecast.refusals_on(today, rules, groups, situation).values()
    cause = next((words for reason, words in _CAUSES.items() if reason in refusals), "")
    return cause, forecast.first_entry(
        rules, groups, situation, max(today, rules.first_day or today)
    )


def _without_idle_dates(rules: Rules, today: date) -> Rules:
    """Dates differ from person to person, but only a first day that is to come delays an entry."""
    if rules.first_day and rules.first_day > today - timedelta(1):
        return Rules(rules.hours, rules.first_day, first_time=rules.first_time)
    return Rules(rules.hours)


def needs_pin(account: Account, config: Config) -> bool:
    return config.asks_for_pins or account.relies_on_pin


def somebody_awaits_a_pin(store: Store, config: Config) -> bool:
    return any(needs_pin(account, config) for account in store.people.without_pin())


def consent_text(config: Config) -> str:
    """Gives the words that a person agrees to when their face is enrolled."""
    text = "They agree that this door keeps pictures of their face, to recognise them."
    if config.door.learn:
        text += " It also keeps a few pictures from their own visits, to know them in other light."
    return f"{text} They can have these shown or erased at any time."


def when(account: Account) -> str:
    return _when(account.rules, account.groups)


def _when(rules: Rules, groups: tuple[Group, ...]) -> str:
    limits = [
        rules.hours and rules.hours.text,
        rules.first_day and f"from {day_and_time(rules.first_day, rules.first_time)}",
        rules.last_day and f"until {day_and_time(rules.last_day, rules.last_time)}",
        groups and f"as {' or '.join(map(_group, groups))}",
    ]
    text = ", ".join(limit for limit in limits if isinstance(limit, str))
    return text[:1].upper() + text[1:] or "Any time"


def _group(group: Group) -> str:
    return f"{group.name} ({group.hours.text})" if group.hours else group.name
