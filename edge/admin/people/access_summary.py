"""How and when each person can enter, or why they have no way in."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import NamedTuple

from edge.access.calendar import Calendar
from edge.access.policy import FACE_ALONE, Policy
from edge.access.reasons import Reason
from edge.access.rules import Account, Group, day_and_time, refusal
from edge.config import Config
from edge.store.store import Store

SET_CLOCK = "Connect the door to a network, or ask the installer to set the clock."
# Those that waiting does not end.
_OBSTACLES = {
    Reason.SUSPENDED: "They are suspended.",
    Reason.EXPIRED: "Their access has ended. Give them a later last day.",
    Reason.WRONG_DOOR: "None of their groups may use this door.",
    Reason.CLOCK_UNSET: f"Their access depends on the time, and the clock is not set. {SET_CLOCK}",
}


class Standing(NamedTuple):
    how: str  # empty if they hold nothing that opens the door
    when: str
    obstacle: str | None  # why they have no way in, with what to do


def standing(store: Store, config: Config, now: datetime | None) -> Callable[[Account], Standing]:
    """`now` is None while the clock is not trusted."""
    return partial(_standing, config, now, store.settings.calendar(), store.doors.own())


def _standing(
    config: Config, now: datetime | None, calendar: Calendar, door: str, account: Account
) -> Standing:
    ways, reason = _ways(account, config), refusal(account, now, calendar, door)
    obstacles = [_OBSTACLES[reason]] if reason in _OBSTACLES else []
    if not ways:
        obstacles.append(_what_is_missing(account, config))
    how = ", or ".join(ways)
    return Standing(how[:1].upper() + how[1:], when(account), " ".join(obstacles) or None)


def needs_pin(account: Account, config: Config) -> bool:
    return config.asks_for_pins or account.relies_on_pin


def somebody_awaits_a_pin(store: Store, config: Config) -> bool:
    return any(needs_pin(account, config) for account in store.people.without_pin())


def consent_text(config: Config) -> str:
    """What a person agrees to when their face is enrolled."""
    text = "They agree that this door keeps pictures of their face, to recognise them."
    if config.door.learn:
        text += " It also keeps a few pictures from their own visits, to know them in other light."
    return f"{text} They can have these shown or erased at any time."


def _ways(account: Account, config: Config) -> list[str]:
    policy, face, card = config.door.policy, bool(account.faces), bool(account.cards)
    pin = bool(account.pin_hash) and config.takes_pins
    own_face, hours = face and not account.person.twin, config.door.face_alone_hours
    alone, once = own_face and bool(policy & FACE_ALONE), " (once)" * account.pin_once
    ways = {
        "face": alone,
        f"face and PIN{once}": face and pin and not alone and config.door.faces_first,
        f"face alone {hours and hours.text}": own_face and hours and not alone,
        "card": card and Policy.CARD in policy,
        f"card and PIN{once}": card and pin and Policy.CARD_AND_PIN in policy,
        "card and face": card and face and Policy.CARD_AND_FACE in policy,
        f"number and PIN{once}": pin and account.rules.pin_alone,
    }
    return [way for way, opens in ways.items() if opens]


def _what_is_missing(account: Account, config: Config) -> str:
    policy = config.door.policy
    if not account.rules.pin_alone:
        if not account.cards and not config.door.faces_first:
            return "They have no card. Give them one."
        if not account.faces and (config.door.faces_first or Policy.CARD_AND_PIN not in policy):
            return "They have no face enrolled. Add one, or allow their number and PIN alone."
    if not account.pin_hash:
        return "They have no PIN. Make them a new one."
    return "They need their PIN, and this door has no keypad."


def when(account: Account) -> str:
    rules = account.rules
    limits = [
        rules.hours and rules.hours.text,
        rules.first_day and f"from {day_and_time(rules.first_day, rules.first_time)}",
        rules.last_day and f"until {day_and_time(rules.last_day, rules.last_time)}",
        account.groups and f"as {' or '.join(map(_group, account.groups))}",
    ]
    text = ", ".join(limit for limit in limits if isinstance(limit, str))
    return text[:1].upper() + text[1:] or "Any time"


def _group(group: Group) -> str:
    return f"{group.name} ({group.hours.text})" if group.hours else group.name
