"""Events and people as the command line and the console give them out."""

import csv
import json
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta, tzinfo
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, BinaryIO

from edge.access.decision import Reason
from edge.access.messages import RESULTS, WORDS
from edge.errors import InputError, MistypedError
from edge.hardware.clock import local_time, parse_moment
from edge.store.accounts import Account, Accounts
from edge.store.events import Event, Events, Filter
from edge.store.people import Store

COLUMNS = "id", "time", "result", "reason", "person", "number", "detail", "clock_trusted"
# Where a spreadsheet would start a formula, a number or a date; some split cells at a semicolon.
_NOT_TEXT = re.compile(r"^(?=[\W\d_])|(?<=;)(?=\s*[=+\-@])")


def event_filter(
    store: Store,
    zone: tzinfo | None,
    person: str | None = None,
    since: str | None = None,
    until: str | None = None,
    result: str | None = None,
    reason: str | None = None,
) -> Filter:
    """From what somebody typed. A date in `until` includes that day."""
    wanted = Filter(person=_number_of(person, store) if person else None)
    if since:
        wanted = replace(wanted, since=parse_moment(since, zone).timestamp())
    if until:
        whole_day = timedelta(days=len(until.strip()) == len("2027-03-31"))
        wanted = replace(wanted, until=(parse_moment(until, zone) + whole_day).timestamp())
    if reason and reason not in WORDS:
        raise MistypedError(f'"{reason}" is not one of these reasons: {", ".join(WORDS)}')
    if result or reason:
        reasons = [r for r in WORDS if reason in (r, None, "") and result in (RESULTS[r], None, "")]
        wanted = replace(wanted, reasons=reasons)
    return wanted


def _number_of(typed: str, store: Store) -> int:
    """A part of a name will do, if only one has it."""
    if store.has(typed):
        return store.id_of(typed)
    match [account.person for account in Accounts(store).search(typed, 6, 0)]:
        case []:
            raise InputError(f'nobody\'s name has "{typed}" in it')
        case [person]:
            return person.id
        case several:
            raise InputError(f'"{typed}" could be {", or ".join(each.name for each in several)}')


def event_record(event: Event, zone: tzinfo | None) -> dict[str, Any]:
    return {
        "id": event.id,
        "time": stamp(event.time, zone),
        "result": RESULTS[event.reason],
        "reason": event.reason,
        "person": event.name,
        "number": event.person,
        "detail": event.detail,
        "clock_trusted": bool(event.clock_trusted),
    }


def stamp(time: float, zone: tzinfo | None) -> str:
    """As in 2027-03-31T18:00:05+02:00."""
    quarter, seconds = divmod(int(time), 900)
    start, minute, offset = _quarter(quarter, zone)
    return f"{start}{minute + seconds // 60:02}:{seconds % 60:02}{offset}"


@lru_cache(1)
def _quarter(number: int, zone: tzinfo | None) -> tuple[str, int, str]:
    """Every zone changes its offset on a quarter hour, and looking one up is slow."""
    text = local_time(number * 900, zone).isoformat()
    return text[:14], int(text[14:16]), text[19:]


def who(event: Event) -> str:
    if event.reason == Reason.BY_ADMIN:
        return event.detail
    return event.name or (f"number {event.person}, since erased" if event.person else "")


def why(event: Event) -> str:
    words = WORDS[event.reason]
    return f"{words}: {event.detail}" if event.detail and who(event) != event.detail else words


def csv_lines(events: Iterable[Event], zone: tzinfo | None) -> Iterator[str]:
    writer = csv.writer(SimpleNamespace(write=str))  # so that it returns each line
    as_text = lru_cache(1 << 15)(lambda cell: cell and _NOT_TEXT.sub("'", cell))
    yield writer.writerow(COLUMNS)
    for event in events:
        record = event_record(event, zone)
        record["person"], record["detail"] = as_text(event.name), as_text(event.detail)
        yield writer.writerow(record.values())


def account_record(account: Account) -> dict[str, Any]:
    permission = account.permission
    return {
        "name": account.person.name,
        "number": account.person.id,
        "faces": account.faces,
        "twin": bool(account.person.twin),
        "has_pin": bool(account.pin_hash),
        "pin_alone": permission.pin_alone,
        "hours": permission.hours and permission.hours.text,
        "from": permission.first_day and permission.first_day.isoformat(),
        "until": permission.last_day and permission.last_day.isoformat(),
        "suspended": permission.suspended,
        "consent": account.consent_day and account.consent_day.isoformat(),
    }


def export_person(store: Store, account: Account, zone: tzinfo | None, file: BinaryIO) -> None:
    """All that is held about one person, as a zip file. Their template follows from their faces."""
    events = Events(store).all(Filter(person=account.person.id))
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("person.json", json.dumps(account_record(account), indent=2))
        archive.writestr("events.csv", "".join(csv_lines(events, zone)).encode("utf-8-sig"))
        for number, face in enumerate(store.faces(account.person.name), 1):
            archive.writestr(f"faces/{number}.jpg", face)
