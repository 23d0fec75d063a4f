"""`foveagate events`."""

import io
import sys
from argparse import Namespace
from collections.abc import Iterable

from pydantic_core import to_json

from edge.access.messages import RESULTS
from edge.admin.reports import csv_lines, event_filter, event_record, stamp, who, why
from edge.cli.context import config_of, store_of
from edge.store.events import Event, Events


def events(arguments: Namespace) -> int:
    zone = config_of(arguments, "clock").clock.zone

    def in_words(event: Event) -> str:
        time = stamp(event.time, zone)[:19].replace("T", " ") + " ?"[not event.clock_trusted]
        return (
            f"{time} {RESULTS[event.reason]:8} {' - '.join(filter(None, [who(event), why(event)]))}"
        )

    with store_of(arguments, create=False) as store:
        typed = (
            getattr(arguments, key) for key in ("person", "since", "until", "result", "reason")
        )
        wanted, log = event_filter(store, zone, *typed), Events(store)
        found: Iterable[Event] = log.all(wanted)
        if arguments.limit is not None:
            found = log.newest(wanted, arguments.limit)[::-1]
        if isinstance(sys.stdout, io.TextIOWrapper):
            encoding = "utf-8" if arguments.csv or arguments.json else sys.stdout.encoding
            sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace", newline="")
        if arguments.csv:
            sys.stdout.writelines(csv_lines(found, zone))
        elif arguments.json:
            sys.stdout.writelines(
                f"{to_json(event_record(each, zone)).decode()}\n" for each in found
            )
        else:
            sys.stdout.writelines(in_words(each) + "\n" for each in found)
        sys.stdout.flush()
    return 0
