"""`foveagate report`."""

from argparse import Namespace
from collections.abc import Iterable

from edge.admin import attendance
from edge.cli.context import actor, config_of, store_of, today
from edge.terminal import result, write_csv


def report(arguments: Namespace) -> int:
    month = attendance.parse_month(arguments.month, today(arguments))
    with store_of(arguments, create=False) as store:
        found = attendance.report(store, month, config_of(arguments, "clock").clock.zone)
        if arguments.csv:
            write_csv(attendance.export(store, actor(), found))
            return 0
    days = ((f"{day:%a %d}", entries) for day, entries in found.by_day().items() if entries)
    parts = [
        "\n".join([f"Report for {month:%B %Y}", *found.caveats]),
        _table("Entries by person", ((name, own.total()) for name, own in found.entries.items())),
        _table("Entries by day", days),
        _table("Refusals", found.refusals_in_words()),
        "\n  ".join(["Did not come", *(found.absent or ["nobody"])]),
    ]
    result(arguments.json, found.record(), "\n\n".join(parts))
    return 0


def _table(title: str, rows: Iterable[tuple[str, int]]) -> str:
    return "\n".join([title, *([f"{times:6}  {label}" for label, times in rows] or ["  none"])])
