"""`foveagate events` and `audit`."""

import sys
from argparse import Namespace
from collections.abc import Iterable
from datetime import tzinfo
from typing import Any

from pydantic_core import to_json

from edge.access import reasons
from edge.admin import reports
from edge.admin.audit import audit_filter, in_words
from edge.admin.reports import plain_time, stamp
from edge.cli.context import actor, config_of, store_of
from edge.store.audit import Entry
from edge.store.events import Event
from edge.terminal import note, write_csv, write_lines

_FILTERS = "person", "admin", "since", "until"


def events(arguments: Namespace) -> int:
    zone, limit = config_of(arguments, "clock").clock.zone, arguments.limit
    typed = {key: getattr(arguments, key) for key in (*_FILTERS, "result", "reason", "hours")}
    with store_of(arguments, create=False) as store:
        wanted = reports.event_filter(store, zone, **typed)
        if arguments.csv:
            write_csv(reports.export_events(store, actor(), wanted, zone, limit))
            return 0
        found = reports.all_events(store, wanted, limit)
        if arguments.json:
            _write_json(reports.event_record(event, zone) for event in found)
        else:
            _write_text((_event_line(event, zone) for event in found), zone)
    return 0


def audit(arguments: Namespace) -> int:
    zone, limit = config_of(arguments, "clock").clock.zone, arguments.limit
    with store_of(arguments, create=False) as store:
        wanted = audit_filter(store, zone, **{key: getattr(arguments, key) for key in _FILTERS})
        found = (
            store.audit.all(wanted) if limit is None else store.audit.newest(wanted, limit)[::-1]
        )
        if arguments.json:
            _write_json(reports.audit_record(entry, zone) for entry in found)
        else:
            _write_text((_audit_line(entry, zone) for entry in found), zone)
    return 0


def _event_line(event: Event, zone: tzinfo | None) -> str:
    time = plain_time(stamp(event.time, zone)) + " ?"[not event.clock_trusted]
    parts = event.door_name, reports.who(event), reports.why(event)
    return f"{time} {reasons.result(event.reason):8} {' - '.join(filter(None, parts))}"


def _audit_line(entry: Entry, zone: tzinfo | None) -> str:
    parts = reports.whose(entry), in_words(entry)
    return f"{plain_time(stamp(entry.time, zone))} {entry.actor}: {' - '.join(filter(None, parts))}"


def _write_json(records: Iterable[dict[str, Any]]) -> None:
    write_lines((f"{to_json(record).decode()}\n" for record in records), "utf-8")


def _write_text(lines: Iterable[str], zone: tzinfo | None) -> None:
    write_lines((f"{line}\n" for line in lines), sys.stdout.encoding)
    note(f"Times are in {reports.zone_name(zone)}.")
