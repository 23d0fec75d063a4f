"""The event log."""

from typing import Any

from flask import Blueprint, Response, render_template, request

from edge.access import reasons
from edge.admin.reports import event_log
from edge.admin.site import doors
from edge.errors import InputError
from edge.hardware.clock import local_time
from edge.store.events import Event, Filter
from edge.web.site import actor, csv_download, site, store

PAGE = 50
pages = Blueprint("events", __name__)


@pages.get("/events")
def log() -> str:
    found, problem = [], None
    try:
        found = event_log.newest(store(), _wanted(), PAGE + 1, older_than())
    except InputError as error:
        problem = str(error)
    return render_template(
        "events.html",
        events=rows(found[:PAGE]),
        typed=_typed(),
        doors=event_log.door_names(store()),
        older=found[PAGE - 1].id if len(found) > PAGE else None,
        problem=problem,
        zone=event_log.zone_name(site().config.clock.zone),
    )


@pages.get("/events.csv")
def csv() -> Response:
    lines = event_log.export_events(store(), actor(), _wanted(), site().config.clock.zone)
    return csv_download(lines, "events.csv")


def latest(wanted: Filter) -> list[dict[str, Any]]:
    return rows(event_log.newest(store(), wanted, 5))


def older_than() -> int | None:
    """Gives the id of the row with which the page before this one ended."""
    return min(abs(request.args.get("before", 0, int)), 1 << 62) or None


def rows(events: list[Event]) -> list[dict[str, Any]]:
    here = doors.place(store()).name
    return [
        {
            "time": local_time(event.time, site().config.clock.zone),
            "trusted": event.clock_trusted,
            "result": reasons.result(event.reason),
            "who": event_log.who(event),
            "token": event.name and event.person,
            "why": event_log.why(event),
            "door": event.door_name or here,
        }
        for event in events
    ]


def _typed() -> dict[str, str]:
    keys = "person", "since", "until", "hours", "result", "door"
    return {key: request.args[key] for key in keys if request.args.get(key, "").strip()}


def _wanted() -> Filter:
    return event_log.event_filter(store(), site().config.clock.zone, **_typed())
