"""The terms on which a person may enter: their hours, dates, groups and consent."""

from collections.abc import Sequence
from dataclasses import fields, replace
from datetime import date, datetime, time, timedelta
from typing import Any, TypedDict

from edge.access.hours import Hours, means_no_limit, parse_hours_or_none
from edge.access.rules import Account, Group, Rules, parse_day
from edge.admin.actors import Actor
from edge.admin.people.access_summary import when
from edge.errors import InputError, MistypedError
from edge.store.audit import Action
from edge.store.store import Store

_RULES = {field.name for field in fields(Rules)}


class Terms(TypedDict, total=False):
    """Only what is to change."""

    hours: Hours | None
    first_day: date | None
    first_time: time | None
    last_day: date | None
    last_time: time | None
    suspended: bool
    pin_alone: bool
    groups: Sequence[Group]
    consent_day: date | None


class ErasureError(InputError):
    """A last day, perhaps with a wrong year, would have a person's faces erased at once."""


def parse_terms(
    store: Store,
    today: date,
    *,
    hours: str | None = None,
    start: str | None = None,
    end: str | None = None,
    groups: Sequence[str] | None = None,
    consent: str | None = None,
    pin_alone: bool | None = None,
) -> Terms:
    """From what somebody typed. None leaves a term as it is, and "none" lifts it."""
    terms = Terms()
    if hours is not None:
        terms["hours"] = parse_hours_or_none(hours)
    if start is not None:
        terms["first_day"], terms["first_time"] = _parse_limit(start)
    if end is not None:
        terms["last_day"], terms["last_time"] = _parse_end(end)
    if groups is not None:
        terms["groups"] = [group for name in groups if (group := _group(store, name))]
    if consent is not None:
        typed = str(today) if consent.strip().lower() == "today" else consent
        terms["consent_day"] = None if means_no_limit(typed) else parse_day(typed)
    if pin_alone is not None:
        terms["pin_alone"] = pin_alone
    return terms


def is_day(typed: str) -> bool:
    try:
        _parse_limit(typed)
    except MistypedError:
        return False
    return True


def rules_under(terms: Terms, rules: Rules) -> Rules:
    changes: dict[str, Any] = {key: value for key, value in terms.items() if key in _RULES}
    return replace(rules, **changes)


def shown(account: Account) -> str:
    """What a form shows of the terms, so that an old page cannot lift a newer limit."""
    groups = sorted(group.token for group in account.groups)
    return repr((replace(account.rules, suspended=False), groups, account.consent_day))


def apply_terms(
    store: Store, actor: Actor, account: Account, terms: Terms, erases_before: date | None = None
) -> None:
    """Writes and audits what differs, in the caller's transaction."""
    token, old, rules = account.person.token, account.rules, rules_under(terms, account.rules)
    if erases_before and account.would_lose_faces(rules, erases_before):
        raise ErasureError(
            "that last day is so long ago that the door would erase their faces within a minute, "
            "so nothing was changed"
        )
    if rules != old:
        store.people.set_rules(token, rules)
    if rules != replace(old, suspended=rules.suspended):
        store.audit.add(actor.name, Action.RULES_CHANGED, token, rules_in_words(account, rules))
    if rules.suspended != old.suspended:
        store.audit.add(actor.name, Action.SUSPENDED if rules.suspended else Action.RESUMED, token)
    groups = {group.token: group.name for group in terms.get("groups", account.groups)}
    if groups.keys() != {group.token for group in account.groups}:
        if not all(map(store.groups.get, groups)):
            raise InputError("one of those groups has been removed meanwhile")
        store.people.set_groups(token, groups)
        store.audit.add(
            actor.name, Action.GROUPS_CHANGED, token, ", ".join(groups.values()) or "none"
        )
    if (consent := terms.get("consent_day", account.consent_day)) != account.consent_day:
        store.people.set_consent(token, consent)
        store.audit.add(actor.name, Action.CONSENT_CHANGED, token, str(consent or "none"))


def rules_in_words(account: Account, rules: Rules) -> str:
    return when(Account(account.person, rules)) + ", also by number and PIN alone" * rules.pin_alone


def _parse_limit(typed: str) -> tuple[date | None, time | None]:
    if means_no_limit(typed):
        return None, None
    day, _, at = typed.strip().replace("T", " ").partition(" ")
    if not at:
        return parse_day(typed), None
    try:
        return parse_day(day), datetime.strptime(at.strip(), "%H:%M").time()
    except (ValueError, MistypedError):
        raise MistypedError(
            f'"{typed}" is not a date and a time; write it like "2027-03-31 18:00"'
        ) from None


def _parse_end(typed: str) -> tuple[date | None, time | None]:
    """Midnight becomes the minute before, since a spreadsheet reads it as the whole next day."""
    day, at = _parse_limit(typed)
    return (day - timedelta(1), time(23, 59)) if day and at == time() else (day, at)


def _group(store: Store, name: str) -> Group | None:
    if (group := store.groups.named(name)) or means_no_limit(name):
        return group
    known = ", ".join(group.name for group in store.groups.all()) or "none yet"
    raise InputError(f'there is no group called "{name}"; the groups are: {known}')
