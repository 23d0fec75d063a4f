"""Groups, and the holidays and closure dates on which they may be kept out."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from typing import Any, NamedTuple, TypedDict

from edge.access.calendar import Calendar, Closure
from edge.access.hours import Hours, means_no_limit
from edge.access.rules import Group
from edge.admin.actors import Actor
from edge.admin.changes import editing, require_admin, revoking
from edge.errors import InputError, MistypedError
from edge.store.audit import Action
from edge.store.doors import Door
from edge.store.names import clean_name, name_key
from edge.store.store import Store

MAX_CLOSURES = 200


class GroupTerms(TypedDict, total=False):
    """These are the terms of a group that are to change."""

    name: str
    hours: Hours | None
    doors: frozenset[str] | None
    on_holidays: bool
    on_closures: bool


class Overview(NamedTuple):
    groups: dict[Group, int]  # each with the number of its members
    doors: list[Door]  # which a group can be given
    calendar: Calendar


def overview(store: Store, actor: Actor) -> Overview:
    require_admin(actor)
    doors = [door for door in store.doors.all() if not door.expelled]
    return Overview(sizes(store), doors, store.settings.calendar())


def sizes(store: Store) -> dict[Group, int]:
    """Gives every group, in order of name, with the number of its members."""
    with store.snapshot():
        members = store.groups.sizes()
        return {group: members[group.token] for group in store.groups.all()}


def doors_named(store: Store, names: list[str]) -> frozenset[str] | None:
    tokens = {name_key(door.name): door.token for door in store.doors.all() if not door.expelled}
    if [name.lower() for name in names] == ["all"]:
        return None
    for name in names:
        if name_key(name) not in tokens:
            raise InputError(f'there is no door called "{name}"; `foveagate doors` lists them')
    return frozenset(tokens[name_key(name)] for name in names)


def group_name(typed: str) -> str:
    name = clean_name(typed)
    if {",", ";"} & set(name) or means_no_limit(name):
        raise InputError(f'a group cannot be called "{name}": a members\' list would misread it')
    return name


def save_group(
    store: Store, actor: Actor, name: str, terms: GroupTerms, new: bool = False
) -> Group:
    """Makes the group if it is not there. With `new`, it must not be."""

    def change() -> Group:
        old = store.groups.named(name)
        if old and new:
            raise InputError(f"{old.name}: there is a group of that name already")
        if not old and "name" in terms:
            raise InputError(f'there is no group called "{name}"')
        changes: dict[str, Any] = dict(terms)
        group = replace(
            old or Group(secrets.token_hex(16), name, on_holidays=False, on_closures=False),
            **changes,
        )
        group = replace(group, name=group_name(group.name))
        if group != old:
            store.groups.save(group)
            detail = f"{group.name}: {group_in_words(store, group)}"
            store.audit.add(actor.name, Action.GROUP_SAVED, detail=detail)
        return group

    return revoking(store, actor, change)


def remove_group(store: Store, actor: Actor, name: str) -> None:
    with editing(store, actor):
        if not (group := store.groups.named(name)):
            raise InputError(f'there is no group called "{name}"')
        store.groups.remove(group.token)
        store.audit.add(actor.name, Action.GROUP_REMOVED, detail=group.name)


def door_names(store: Store, group: Group) -> list[str] | None:
    """Names the doors at which the group holds, or gives None if it holds at every door."""
    if group.doors is None:
        return None
    names = {store.doors.own(): "this door"}
    names |= {door.token: door.name for door in store.doors.all() if not door.expelled}
    return [name for token, name in names.items() if token in group.doors]


def group_in_words(store: Store, group: Group) -> str:
    days_off = ["public holidays"] * (not group.on_holidays)
    days_off += ["closure dates"] * (not group.on_closures)
    doors = door_names(store, group)
    return (
        (group.hours.text if group.hours else "at any hour")
        + (f", at {' and '.join(doors) or 'no door'}" if doors is not None else "")
        + (f", except on {' and '.join(days_off)}" if days_off else "")
    )


def set_country(store: Store, actor: Actor, country: str | None, region: str | None) -> Calendar:
    """Sets the country whose public holidays count. With None, there are no holidays."""
    country, region = _code(country), _code(region)
    if region and not country:
        raise MistypedError("a region needs its country")
    if country:
        import holidays

        try:
            regions = holidays.country_holidays(country).subdivisions
        except NotImplementedError:
            raise MistypedError(
                f'"{country}" is not a known country; give its two letters, such as DE or US'
            ) from None
        known = {each.upper(): each for each in regions}
        if region and region not in known:
            choices = ", ".join(regions) or "none"
            raise MistypedError(f'"{region}" is not a region of {country}, which has {choices}')
        region = Calendar(country, region and known[region]).region
    detail = f"public holidays of {'-'.join(filter(None, [country, region])) or 'no country'}"
    return _save(store, actor, detail, lambda old: replace(old, country=country, region=region))


def close(store: Store, actor: Actor, first: date, last: date) -> Calendar:
    days = _days(first, last)

    def added(old: Calendar) -> Calendar:
        if len((calendar := old.closing(days)).closures) > MAX_CLOSURES:
            raise InputError(f"there may be {MAX_CLOSURES} closures at most; take old ones away")
        return calendar

    return _save(store, actor, f"closed {days}", added)


def reopen(store: Store, actor: Actor, first: date, last: date) -> Calendar:
    """Opens only these days again, even if they are part of a longer closure."""
    days = _days(first, last)

    def without(old: Calendar) -> Calendar:
        if (calendar := old.reopening(days)) == old:
            raise InputError(f"there is no closure {days}")
        return calendar

    return _save(store, actor, f"open again {days}", without)


def coming_holidays(calendar: Calendar, today: date) -> dict[date, str]:
    """Gives the public holidays of the next twelve months."""
    both = {**calendar.holidays(today.year), **calendar.holidays(today.year + 1)}
    return {day: name for day, name in both.items() if 0 <= (day - today).days < 365}


def _days(first: date, last: date) -> Closure:
    if last < first:
        raise InputError(f"the last day, {last}, is before the first, {first}")
    return Closure(first, last)


def _save(
    store: Store, actor: Actor, detail: str, edit: Callable[[Calendar], Calendar]
) -> Calendar:
    def change() -> Calendar:
        old = store.settings.calendar()
        if (calendar := edit(old)) != old:
            store.settings.set_calendar(calendar)
            store.audit.add(actor.name, Action.CALENDAR_SET, detail=detail)
        return calendar

    return revoking(store, actor, change)


def _code(typed: str | None) -> str | None:
    code = (typed or "").strip().upper()
    return None if code in ("", "NONE") else code
