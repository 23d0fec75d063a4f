"""The most that a person or a group may do, and how an older record is held to that."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, time

from edge.access.hours import DAY, Hours
from edge.access.rules import Account, Group, Rules
from edge.store.encoding import Json, rules_from_json, rules_to_json
from edge.store.names import digest, name_digests


def limits_of(account: Account) -> Json:
    """Their name and their credentials are only digests."""
    return {
        "rules": rules_to_json(account.rules),
        "groups": [group.token for group in account.groups],
        "pin": short_digest(account.pin_hash),
        "cards": [short_digest(card) for card in account.cards],
        "twin": account.person.twin,
        "name": name_digests(account.person.name)[0].hex(),
    }


def held_to(
    limits: Json, saved: Account, now: Account | None, group: Callable[[str], Group | None]
) -> Account:
    """`saved`, allowing nothing that `limits` refuses. `now` has the credentials issued since."""
    limits = limits_of(saved) | limits
    rules = narrower_rules(saved.rules, rules_from_json(limits["rules"]))
    groups = saved.groups
    if limits["groups"]:  # with none, they may use every door on every day
        groups = tuple(each for each in groups if each.token in limits["groups"])
        groups = groups or tuple(filter(None, map(group, limits["groups"])))
        rules = rules if groups else replace(rules, suspended=True)
    holders = [saved, now] if now else [saved]
    pins = (each for each in holders if short_digest(each.pin_hash) == limits["pin"])
    with_pin = next(pins, Account(saved.person))
    cards = {card for card in saved.cards if short_digest(card) in limits["cards"]}
    if now and len(cards) < len(saved.cards):  # they keep the replacement of a lost one
        cards |= {card for card in now.cards if short_digest(card) in limits["cards"]}
    return saved._replace(
        person=saved.person._replace(twin=limits["twin"] or saved.person.twin),
        rules=rules,
        groups=groups,
        pin_hash=with_pin.pin_hash,
        pin_once=with_pin.pin_once,
        cards=tuple(sorted(cards, key=int)),
    )


def narrower_rules(saved: Rules, limit: Rules) -> Rules:
    """Each part of `saved` that `limit` allows, and else that of `limit`."""
    start, end = max(saved, limit, key=_start), min(saved, limit, key=_end)
    if _start(start) >= _end(end):
        start = end = limit
    return Rules(
        saved.hours if is_within(saved.hours, limit.hours) else limit.hours,
        start.first_day,
        end.last_day,
        start.first_time,
        end.last_time,
        saved.suspended or limit.suspended,
        saved.pin_alone and limit.pin_alone,
    )


def narrower_group(saved: Group, limit: Group) -> Group:
    doors = limit.doors if saved.doors is None else saved.doors
    return replace(
        saved,
        hours=saved.hours if is_within(saved.hours, limit.hours) else limit.hours,
        doors=doors if doors is None or limit.doors is None else doors & limit.doors,
        on_holidays=saved.on_holidays and limit.on_holidays,
        on_closures=saved.on_closures and limit.on_closures,
    )


def allows_more(account: Account, other: Account) -> bool:
    """Whether it has hours, days or a group that `other` lacks."""
    groups, others = ({group.token for group in each.groups} for each in (account, other))
    has_other_group = bool(others) and not (groups and groups <= others)
    return has_other_group or narrower_rules(account.rules, other.rules) != account.rules


def is_within(hours: Hours | None, limit: Hours | None) -> bool:
    """A night shift counts from the day on which it begins, as it does for dates and holidays."""
    if limit is None or hours == limit:
        return True
    return hours is not None and _minutes(hours) <= _minutes(limit)


def _minutes(hours: Hours) -> set[tuple[int, int]]:
    return {
        (start // DAY, minute)
        for start, length in hours.spans
        for minute in range(start, start + length)
    }


def _start(rules: Rules) -> tuple[date, time]:
    return rules.first_day or date.min, rules.first_time or time.min


def _end(rules: Rules) -> tuple[date, time]:
    return rules.last_day or date.max, rules.last_time or time.max


def short_digest(secret: str | None) -> str | None:
    return digest(secret.encode()).hex()[:16] if secret else None
