"""`foveagate groups`, `group` and `holidays`."""

from argparse import Namespace

from edge.access.hours import parse_hours_or_none
from edge.access.rules import Group, parse_day
from edge.admin import groups as operations
from edge.cli.context import actor, store_of, today
from edge.errors import UsageError
from edge.store.store import Store
from edge.terminal import count, note, result, say


def groups(arguments: Namespace) -> int:
    with store_of(arguments, create=False) as store:
        for each in store.groups.all():
            _show(store, each, arguments.json)
    return 0


def group(arguments: Namespace) -> int:
    with store_of(arguments, create=not arguments.remove) as store:
        if arguments.remove:
            operations.remove_group(store, actor(), arguments.name)
            say(f"The group {arguments.name} is removed.")
            return 0
        terms = operations.GroupTerms()
        if arguments.rename is not None:
            terms["name"] = arguments.rename
        if arguments.hours is not None:
            terms["hours"] = parse_hours_or_none(arguments.hours)
        if arguments.doors:
            terms["doors"] = operations.doors_named(store, arguments.doors)
        if arguments.holidays is not None:
            terms["on_holidays"] = arguments.holidays
        if arguments.closures is not None:
            terms["on_closures"] = arguments.closures
        is_new = not store.groups.named(arguments.name)
        _show(store, operations.save_group(store, actor(), arguments.name, terms), arguments.json)
    if is_new:  # or a slip in the name would look like a change to the group that was meant
        note("This is a new group.")
    return 0


def holidays(arguments: Namespace) -> int:
    closed = [parse_day(day) for day in arguments.close or []]
    reopened = [parse_day(day) for day in arguments.reopen or []]
    if max(len(closed), len(reopened)) > 2:
        raise UsageError("--close and --reopen take one day, or a first and a last")
    moved = arguments.country or arguments.region
    with store_of(arguments, create=bool(moved or closed)) as store:
        if moved:
            country = arguments.country or store.settings.calendar().country
            operations.set_country(store, actor(), country, arguments.region)
        if closed:
            operations.close(store, actor(), closed[0], closed[-1])
        if reopened:
            operations.reopen(store, actor(), reopened[0], reopened[-1])
        calendar = store.settings.calendar()
    coming = operations.coming_holidays(calendar, today(arguments))
    lines = [f"{day}  {name}" for day, name in coming.items()] or ["No public holidays are set."]
    lines += [f"Closed {closure}." for closure in calendar.closures]
    lines += ["These days keep out the members of groups, unless their group may enter on them."]
    record = calendar.to_json() | {"holidays": {str(day): name for day, name in coming.items()}}
    result(arguments.json, record, "\n".join(lines))
    return 0


def _show(store: Store, group: Group, as_json: bool) -> None:
    members = len(store.groups.members(group.token))
    record = {
        "name": group.name,
        "members": members,
        "hours": group.hours and group.hours.text,
        "holidays": group.on_holidays,
        "closures": group.on_closures,
        "doors": operations.door_names(store, group),
    }
    size = count(members, "member", "members")
    result(as_json, record, f"{group.name} ({size}): {operations.group_in_words(store, group)}")
