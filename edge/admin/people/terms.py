"""The terms on which a person may enter: their hours, dates, groups and consent."""

import re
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
from edge.store.people import values_of_rules
from edge.store.store import Store

_RULES = {field.name for field in fields(Rules)}


class Terms(TypedDict, total=False):
    """These are the terms that are to change. Any that is absent stays as it is."""

    hours: Hours | None
    first_day: date | None
    first_time: time | None
    last_day: date | None
    last_time: time | None
    suspended: bool
    lapsed: bool  # only the members' list and the API say this
    pin_alone: bool
    groups: Sequence[Group]
    consent_day: date | None  # None withdraws it, which erases their faces at every door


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
    """Reads what somebody typed. None leaves a term as it is, and "none" lifts it."""
    terms = Terms()
    if hours is not None:
        terms["hours"] = parse_hours_or_none(hours)
    if start is not None:
        terms["first_day"], terms["first_time"] = _parse_limit(start)
    if end is not None:
        terms["last_day"], terms["last_time"] = _parse_end(end)
    if groups is not None:
        terms["groups"] = [group for name in groups if (group := group_named(store, name))]
    if consent is not None:
        typed = str(today) if consent.strip().lower() == "today" else consent
        terms["consent_day"] = None if means_no_limit(typed) else past_day(parse_day(typed), today)
    if pin_alone is not None:
        terms["pin_alone"] = pin_alone
    return terms


def past_day(consent: date, today: date) -> date:
    """Refuses a day of consent that has not come in any time zone."""
    if consent > today + timedelta(1):
        raise InputError(f"the day of consent, {consent}, has not come yet; today is {today}")
    return consent


def is_day(typed: str) -> bool:
    try:
        _parse_limit(typed)
    except MistypedError:
        return False
    return True


def rules_under(terms: Terms, rules: Rules) -> Rules:
    changes: dict[str, Any] = {key: value for key, value in terms.items() if key in _RULES}
    return Rules(**vars(rules) | changes) if changes else rules


def shown(account: Account) -> str:
    """Gives what a form shows of the terms, so that an old page cannot lift a newer limit."""
    groups = sorted(group.token for group in account.groups)
    return repr(
        (replace(account.rules, suspended=False, lapsed=False), groups, account.consent_day)
    )


def apply_terms(
    store: Store, actor: Actor, account: Account, terms: Terms, erases_before: date | None = None
) -> None:
    """Records each term as the admin's latest word on it, in the caller's transaction."""
    rules = rules_under(terms, account.rules)
    if erases_before and account.would_lose_faces(rules, erases_before):
        raise ErasureError(
            "that last day is so long ago that the door would erase their faces within a minute, "
            "so nothing was changed"
        )
    named = {"dates" if key.endswith(("_day", "_time")) else key for key in terms.keys() & _RULES}
    values = {field: value for field, value in values_of_rules(rules).items() if field in named}
    if account.rules.pin_alone and not rules.pin_alone:
        values["declined"] = False
    if "lapsed" in terms:
        values |= membership(store, account.rules, rules)
    if "groups" in terms:
        values["groups"] = sorted(group.token for group in terms["groups"])
    if "consent_day" in terms:
        values["consent"] = terms["consent_day"]
    store.people.set(account.person.token, **values)
    audit_terms(store, actor, account, rules, terms)
    if withdraws_consent(terms):
        store.faces.erase(account.person.token, store.records.today() or date.today())
        if account.faces:
            store.audit.add(actor.name, Action.FACES_ERASED, account.person.token)


def withdraws_consent(terms: Terms) -> bool:
    return "consent_day" in terms and not terms["consent_day"]


def membership(store: Store, old: Rules, new: Rules) -> dict[str, Any]:
    """Gives the records of a member. Lapsing again does not move the day on which they lapsed."""
    values: dict[str, Any] = {"membership": "lapsed" if new.lapsed else "listed"}
    if new.lapsed != old.lapsed:
        values["lapsed_on"] = store.records.today() if new.lapsed else None
    return values


def audit_terms(store: Store, actor: Actor, account: Account, rules: Rules, terms: Terms) -> None:
    """Writes a row for each term that differs from the account's."""
    old = account.rules

    def audit(action: Action, detail: str = "") -> None:
        store.audit.add(actor.name, action, account.person.token, detail)

    if (rules.limits, rules.pin_alone) != (old.limits, old.pin_alone):
        audit(Action.RULES_CHANGED, rules_in_words(account, rules))
    if rules.suspended != old.suspended:
        audit(Action.SUSPENDED if rules.suspended else Action.RESUMED)
    if rules.lapsed != old.lapsed:
        audit(Action.LAPSED if rules.lapsed else Action.REJOINED)
    groups = {group.token: group.name for group in terms.get("groups", account.groups)}
    if groups.keys() != {group.token for group in account.groups}:
        if not all(map(store.groups.get, groups)):
            raise InputError("one of those groups has been removed meanwhile")
        audit(Action.GROUPS_CHANGED, ", ".join(groups.values()) or "none")
    if (consent := terms.get("consent_day", account.consent_day)) != account.consent_day:
        audit(Action.CONSENT_CHANGED, str(consent or "none"))


def rules_in_words(account: Account, rules: Rules) -> str:
    return when(Account(account.person, rules)) + ", also by number and PIN alone" * rules.pin_alone


def days_in(words: str) -> tuple[date | None, date | None]:
    """Reads the first and last day back from `rules_in_words`, which the audit trail has stored."""
    found = re.findall(r"\b(from|until) ([0-9]{4}-[0-9]{2}-[0-9]{2})", words.lower())
    days = {which: date.fromisoformat(day) for which, day in found}
    return days.get("from"), days.get("until")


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


def group_named(store: Store, name: str) -> Group | None:
    """Gives None for a word such as "none", and refuses an unknown name."""
    if (group := store.groups.named(name)) or means_no_limit(name):
        return group
    known = ", ".join(group.name for group in store.groups.all()) or "none yet"
    raise InputError(f'there is no group called "{name}"; the groups are: {known}')
