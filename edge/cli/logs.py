"""The commands that show the events, the audit trail and the monthly report."""

import sys
from collections.abc import Iterable
from datetime import tzinfo
from typing import Any

import click

from edge.cli import env
from edge.cli.options import csv_option, either, flag, foveagate, json_option, together
from edge.terminal import note, result, write_csv, write_lines

filter_options = together(
    click.option("--person", metavar="NAME", help="Only what concerns this person."),
    click.option("--admin", metavar="NAME", help="Only what this admin did."),
    click.option("--since", metavar="TIME", help="Only from this day or time on."),
    click.option("--until", metavar="TIME", help="Only up to the end of this day, or this time."),
    click.option("--limit", type=click.IntRange(0, 10**9), metavar="N", help="Only the last N."),
)


@foveagate.command()
@filter_options
@click.option("--hours", help='Only at these times of day, such as "22:00-06:00".')
@click.option("--door", metavar="NAME", help="Only at this door of several.")
@click.option(
    "--result",
    type=click.Choice(["unlocked", "refused", "alarm", "note"]),
    help="Only with this result.",
)
@click.option("--reason", help="Only for this reason, such as wrong_pin.")
@json_option
@csv_option
def events(limit: int | None, as_json: bool, as_csv: bool, **typed: str | None) -> None:
    """List what happened at the door, oldest first.

    A question mark follows a time from a clock that was not trusted.
    """
    from edge.admin.reports import event_log
    from edge.admin.site.doors import place

    either("as_json", "as_csv")
    zone = env.config("clock").clock.zone
    with env.store() as store:
        wanted, here = event_log.event_filter(store, zone, **typed), place(store).name
        if as_csv:
            write_csv(event_log.export_events(store, env.actor(), wanted, zone, limit))
            return
        found = event_log.all_events(store, wanted, limit)
        if as_json:
            _write_json(event_log.event_record(event, zone, here) for event in found)
        else:
            _write_text((event_log.as_line(event, zone, here) for event in found), zone)


@foveagate.command()
@flag("--acknowledge", help="Take the listed alarms off the list.")
@json_option
def alarms(acknowledge: bool, as_json: bool) -> None:
    """List the alarms and faults that nobody has acknowledged."""
    from edge.admin.reports import alarms, event_log
    from edge.admin.site.doors import place

    zone = env.config("clock").clock.zone
    with env.store() as store:
        standing, here = alarms.standing(store), place(store).name
        for event, times in reversed(standing):
            line = event_log.as_line(event, zone, here) + f" ({times} times)" * (times > 1)
            result(as_json, event_log.event_record(event, zone, here) | {"times": times}, line)
        if not standing:
            note("No alarm is waiting to be acknowledged.")
        elif acknowledge:
            alarms.acknowledge(store, env.actor(), max(event.id for event, _ in standing))
            note("These are now acknowledged.")


@foveagate.command()
@filter_options
@json_option
def audit(limit: int | None, as_json: bool, **typed: str | None) -> None:
    """List what admins did, oldest first.

    This is every change, export, restore and login. A user of the command line appears as "NAME
    (command line)".
    """
    from edge.admin.reports import event_log
    from edge.admin.reports.audit import all_entries, as_line, audit_filter

    zone = env.config("clock").clock.zone
    with env.store() as store:
        wanted = audit_filter(store, env.actor(), zone, **typed)
        found = all_entries(store, env.actor(), wanted, limit)
        if as_json:
            _write_json(event_log.audit_record(entry, zone) for entry in found)
        else:
            _write_text((as_line(entry, zone) for entry in found), zone)


@foveagate.command()
@click.argument("typed_month", metavar="[MONTH]", required=False)
@json_option
@csv_option
def report(typed_month: str | None, as_json: bool, as_csv: bool) -> None:
    """Sum up a month's entries and refusals.

    MONTH is like 2027-03, and is this month by default. The CSV has one row for each person and one
    column for each day.
    """
    from edge.admin.reports import attendance

    either("as_json", "as_csv")
    month = attendance.parse_month(typed_month, env.today())
    with env.store() as store:
        found = attendance.report(store, month, env.config("clock").clock.zone)
        if as_csv:
            write_csv(attendance.export(store, env.actor(), found))
            return
    days = ((f"{day:%a %d}", entries) for day, entries in found.by_day().items() if entries)
    parts = [
        "\n".join([f"Report for {month:%B %Y}", *found.caveats]),
        _table("Entries by person", ((name, own.total()) for name, own in found.entries.items())),
        _table("Entries by day", days),
        _table("Refusals", found.refusals_in_words()),
        "\n  ".join(["Did not come", *(found.absent or ["nobody"])]),
    ]
    result(as_json, found.record(), "\n\n".join(parts if found.known_days else parts[:1]))


def _table(title: str, rows: Iterable[tuple[str, int]]) -> str:
    return "\n".join([title, *([f"{times:6}  {label}" for label, times in rows] or ["  none"])])


def _write_json(records: Iterable[dict[str, Any]]) -> None:
    from pydantic_core import to_json

    write_lines((f"{to_json(record).decode()}\n" for record in records), "utf-8")


def _write_text(lines: Iterable[str], zone: tzinfo | None) -> None:
    from edge.admin.reports import event_log

    write_lines((f"{line}\n" for line in lines), sys.stdout.encoding)
    note(f"Times are in {event_log.zone_name(zone)}.")
