"""Events and people as the command line and the console give them out."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta, tzinfo
from functools import lru_cache
from typing import Any

from edge.access import reasons
from edge.access.hours import parse_hours
from edge.access.reasons import Reason, Result
from edge.access.rules import parse_day
from edge.admin.actors import Actor
from edge.admin.changes import require_admin
from edge.admin.people.accounts import find_or_none, with_number
from edge.errors import InputError, MistypedError
from edge.formats import spreadsheet
from edge.hardware.clock import local_now, local_time, parse_moment
from edge.store.audit import Action, AuditFilter, Entry
from edge.store.events import DayCount, Event, Filter
from edge.store.names import name_key
from edge.store.store import Store

COLUMNS = (
    *("id", "time", "result", "reason", "person", "number", "detail", "clock_trusted"),
    *("admin", "door", "local_time", "zone", "description"),
)
COMMAND_LINE = " (command line)"  # after a user's name, as an actor


def event_filter(
    store: Store,
    zone: tzinfo | None,
    person: str | None = None,
    since: str | None = None,
    until: str | None = None,
    result: str | None = None,
    reason: str | None = None,
    admin: str | None = None,
    hours: str | None = None,
    door: str | None = None,
) -> Filter:
    """Makes a filter for the event log from what somebody typed.

    `person` may be an admin, if nobody enrolled has that name.
    """
    if person and not admin and not find_or_none(store, person) and _acting_as(store, person):
        person, admin = None, person
    start, end = period(since, until, zone)
    wanted = Filter(
        person=token_of(store, person) if person else None,
        actor=actor_named(store, admin) if admin else None,
        since=start,
        until=end,
        door=_door_named(store, door) if door else None,
    )
    if reason:
        wanted = replace(wanted, reasons=[reason])
        if reason not in list(Reason) and not store.events.newest(Filter(reasons=[reason]), 1):
            raise MistypedError(f'"{reason}" is not one of these reasons: {", ".join(Reason)}')
    if result and result not in list(Result):
        raise MistypedError(f'"{result}" is not one of these results: {", ".join(Result)}')
    if result == Result.NOTE:  # as are the reasons that this version does not know
        wanted = replace(wanted, not_reasons=[each for each in Reason if each.result != result])
    elif result:
        among = [each for each in reasons.reasons_with(result) if each == (reason or each)]
        wanted = replace(wanted, reasons=among)
    return replace(wanted, hours=parse_hours(hours), zone=zone) if hours else wanted


def door_names(store: Store) -> list[str]:
    """Gives the doors whose events are in this log, or none if it has only its own."""
    doors = [] if store.doors.primary_name() else store.doors.all()
    return list(dict.fromkeys(door.name for door in doors)) if len(doors) > 1 else []


def _door_named(store: Store, typed: str) -> str:
    """A door that has taken an expelled one's name is the later of the two."""
    for door in reversed(store.doors.all()):
        if name_key(door.name) == name_key(typed):
            return door.token
    known = ", ".join(door_names(store)) or "no other door"
    raise InputError(f'no door is called "{typed}"; this log has the events of {known}')


def period(
    since: str | None, until: str | None, zone: tzinfo | None
) -> tuple[float | None, float | None]:
    """A date alone in `until` includes that day."""
    start = parse_moment(since, zone).timestamp() if since else None
    if not until:
        return start, None
    end = parse_moment(until, zone)
    with suppress(MistypedError):
        parse_day(until)
        end += timedelta(days=1)
    return start, end.timestamp()


def token_of(store: Store, typed: str) -> str:
    """Finds a person's token by their number, their name, or a part that only one name has."""
    number = int(typed) if typed.isdecimal() and len(typed) < 10 else 0
    if account := find_or_none(store, typed) or store.people.numbered(number):
        return account.person.token
    match [account.person for account in store.people.search(typed, 6)]:
        case []:
            raise InputError(f'nobody\'s name has "{typed}" in it')
        case [person]:
            return person.token
        case several:
            raise InputError(f'"{typed}" could be {", or ".join(map(with_number, several))}')


def actor_named(store: Store, typed: str) -> str:
    if actor := _acting_as(store, typed):
        return actor
    raise InputError(f'no admin is called "{typed}"')


def _acting_as(store: Store, typed: str) -> str | None:
    """Finds an admin of the console, past or present, or else a user of the command line."""
    if admin := store.admins.named(typed):
        return admin.name
    for actor in typed.strip(), typed.strip() + COMMAND_LINE:
        if store.audit.newest(AuditFilter(actor=actor), 1):
            return actor
        if store.events.newest(Filter(actor=actor), 1):
            return actor
    return None


def newest(store: Store, wanted: Filter, limit: int, before: int | None = None) -> list[Event]:
    return store.events.newest(wanted, limit, before)


def all_events(store: Store, wanted: Filter, limit: int | None = None) -> Iterable[Event]:
    """Gives the events, the oldest first. `limit` keeps only the last so many."""
    if limit is not None:
        return store.events.newest(wanted, limit)[::-1]
    return store.events.all(wanted)


def event_record(event: Event, zone: tzinfo | None, here: str | None = None) -> dict[str, Any]:
    """Gives an event's fields. With `here`, this door's name, they name the event's door too."""
    record = {
        "id": event.id,
        "time": stamp(event.time, zone),
        "result": reasons.result(event.reason),
        "reason": event.reason,
        "person": event.name,
        "number": event.number,
        "detail": event.detail or event.actor or "",
        "clock_trusted": bool(event.clock_trusted),
    }
    return record | {"door": event.door_name or here} if here else record


def as_line(event: Event, zone: tzinfo | None, here: str | None) -> str:
    time = plain_time(stamp(event.time, zone)) + " ?"[not event.clock_trusted]
    parts = filter(None, [event.door_name or here, who(event), why(event)])
    return f"{time} {reasons.result(event.reason):8} {' - '.join(parts)}"


def stamp(time: float, zone: tzinfo | None) -> str:
    """Writes a time in the form 2027-03-31T18:00:05+02:00."""
    quarter, seconds = divmod(int(time), 900)
    start, minute, offset = _quarter(quarter, zone)
    return f"{start}{minute + seconds // 60:02}:{seconds % 60:02}{offset}"


def plain_time(stamped: str) -> str:
    """Writes a stamp as 2027-03-31 18:00:05, which spreadsheets in every language understand."""
    return stamped[:19].replace("T", " ")


@lru_cache(1)
def _quarter(number: int, zone: tzinfo | None) -> tuple[str, int, str]:
    """Every zone changes its offset on a quarter hour, and looking one up is slow."""
    text = local_time(number * 900, zone).isoformat()
    return text[:14], int(text[14:16]), text[19:]


def zone_name(zone: tzinfo | None) -> str:
    return str(zone or f"the system's zone (now {local_now():%Z})")


def whose(row: Event | Entry | DayCount) -> str:
    """Names the person whom an event or an audit row is about."""
    if row.name or not (row.person or row.number):
        return row.name or ""
    return f"number {row.number}, since erased" if row.number else "somebody since erased"


def who(event: Event) -> str:
    return whose(event) or event.actor or ""


def why(event: Event) -> str:
    words = reasons.words(event.reason)
    return f"{words}: {event.detail}" if event.detail and who(event) != event.detail else words


def csv_lines(events: Iterable[Event], zone: tzinfo | None) -> Iterator[str]:
    text = lru_cache(1 << 15)(lambda cell: cell and spreadsheet.as_text(cell))
    named = zone_name(zone)

    def row(event: Event) -> list[object]:
        record = event_record(event, zone)
        for key in "reason", "person", "detail":
            record[key] = text(record[key])
        added = text(event.actor), text(event.door_name), plain_time(record["time"]), named
        return [*record.values(), *added, text(why(event))]

    return spreadsheet.csv_lines(itertools.chain([COLUMNS], map(row, events)))


def export_events(
    store: Store, actor: Actor, wanted: Filter, zone: tzinfo | None, limit: int | None = None
) -> Iterator[str]:
    require_admin(actor)
    store.audit.add(actor.name, Action.EVENTS_EXPORTED, wanted.person)
    return csv_lines(all_events(store, wanted, limit), zone)


def audit_record(entry: Entry, zone: tzinfo | None) -> dict[str, Any]:
    return {
        "time": stamp(entry.time, zone),
        "actor": entry.actor,
        "action": entry.action,
        "person": entry.name,
        "detail": detail_of(entry),
    }


def detail_of(entry: Entry) -> str:
    return f"was {entry.former_name}" if entry.former_name else entry.detail
