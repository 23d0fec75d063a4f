"""The event log."""

import itertools
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from flask import Blueprint, Response, render_template, request

from edge.access.messages import RESULTS
from edge.admin.reports import csv_lines, event_filter, who, why
from edge.errors import InputError
from edge.hardware.clock import local_time
from edge.store.events import Event, Events, Filter
from edge.store.people import Store
from edge.web.site import site, store

PAGE = 50
pages = Blueprint("events", __name__)


@pages.get("/events")
def log() -> str:
    found, problem = [], None
    try:
        before = min(abs(request.args.get("before", 0, int)), 1 << 62)
        found = Events(store()).newest(_wanted(), PAGE + 1, before)
    except InputError as error:
        problem = str(error)
    older = found[PAGE - 1].id if len(found) > PAGE else None
    return render_template(
        "events.html", events=rows_of(found[:PAGE]), typed=_typed(), older=older, problem=problem
    )


@pages.get("/events.csv")
def csv() -> Response:
    wanted, folder, zone = _wanted(), site().folder, site().config.clock.zone

    def chunks() -> Iterator[str]:
        yield "\ufeff"  # or Excel misreads every accent
        with closing(Store(folder)) as opened:
            lines = csv_lines(Events(opened).all(wanted), zone)
            while chunk := "".join(itertools.islice(lines, 1000)):
                yield chunk

    download = {"Content-Disposition": "attachment; filename=events.csv"}
    return Response(chunks(), mimetype="text/csv", headers=download)


def rows_of(events: list[Event]) -> list[dict[str, Any]]:
    return [
        {
            "time": local_time(event.time, site().config.clock.zone),
            "trusted": event.clock_trusted,
            "result": RESULTS[event.reason],
            "who": who(event),
            "number": event.name and event.person,
            "why": why(event),
        }
        for event in events
    ]


def _typed() -> dict[str, str]:
    keys = "person", "since", "until", "result"
    return {key: request.args[key] for key in keys if request.args.get(key, "").strip()}


def _wanted() -> Filter:
    return event_filter(store(), site().config.clock.zone, **_typed())
