"""The API's routes for events, the door's health, its modes and unlocking."""

from typing import Literal

from pydantic import BaseModel, Field

from edge.access.hours import means_no_limit
from edge.access.modes import MAX_HOLD_SECONDS, Mode
from edge.admin.reports import feed
from edge.admin.site import doors, modes, orders
from edge.admin.system import diagnostics
from edge.errors import about
from edge.web.api.routes import (
    ANY_SCOPE,
    DOOR,
    READING,
    Body,
    HoursText,
    Input,
    Name,
    PageSize,
    caller,
    route,
)
from edge.web.site import site, store


class EventsQuery(Input):
    after: str = Field(
        default="",
        pattern="^([0-9a-f]{32})?$",
        description="An event's `id`, such as the `next` of the page before.",
    )
    limit: PageSize = 100


class Events(BaseModel):
    events: list[feed.DoorEvent]
    next: str = Field(description="Keep it, and give it as `after` in the next call.")


class Finding(BaseModel):
    part: str
    ok: bool
    text: str


class Health(BaseModel):
    ok: bool
    lock: Literal["locked", "unlocked"] | None = Field(description="Null if the door is stopped.")
    open: bool | None = Field(description="Null without a door contact.")
    primary: str | None = Field(description="The door from which this one takes its people.")
    findings: list[Finding]


class Modes(BaseModel):
    mode: Mode | None = Field(description="Null if the door is stopped.")
    hold_seconds: int
    lockdown: bool
    faces_off: bool
    unlock_hours: str | None


class ModesChange(Body):
    """A key that is left out stays as it is."""

    lockdown: bool = False
    faces_off: bool = False
    unlock_hours: HoursText | None = None


class Hold(Body):
    seconds: int = Field(ge=1, le=MAX_HOLD_SECONDS)


class DoorPath(Input):
    name: Name


class Lockdown(Body):
    lockdown: bool


class Door(BaseModel):
    name: str
    role: Literal["primary", "follower", "invited"]
    up_to_date: bool
    lock: Literal["locked", "unlocked"] | None
    mode: str | None
    problems: list[str]


class Doors(BaseModel):
    doors: list[Door]


class Outcome(BaseModel):
    text: str
    done: bool = Field(description="If it is false, that door does it as soon as it is back.")


@route("GET", "/events", READING)
def list_events(query: EventsQuery) -> Events:
    """Read the events after a cursor, the oldest first.

    A primary has those of its followers too.
    """
    events = feed.after(store(), query.after, query.limit, site().config.clock.zone)
    return Events(events=events, next=events[-1].id if events else query.after)


@route("GET", "/health", ANY_SCOPE)
def get_health() -> Health:
    """Check the door's parts."""
    findings = diagnostics.overview(site().folder, site().config, site().admin)
    health = modes.health(site().admin)
    return Health(
        ok=all(each.ok for each in findings),
        lock=health.get("lock"),
        open=health.get("open"),
        primary=doors.place(store()).primary,
        findings=[Finding(**each._asdict()) for each in findings],
    )


@route("GET", "/modes", ANY_SCOPE)
def get_modes() -> Modes:
    """Read this door's modes."""
    return _modes()


@route("PUT", "/modes", DOOR)
def put_modes(body: ModesChange) -> Modes:
    """Begin or end a lockdown, turn faces off or on, or set the unlock hours."""
    given = body.model_fields_set
    if "unlock_hours" in given:  # first, since it alone can be refused
        hours = None if means_no_limit(body.unlock_hours or "") else body.unlock_hours
        with about("unlock_hours"):
            modes.set_unlock_hours(store(), caller(), site().config, hours)
    if "lockdown" in given:
        modes.set_lockdown(store(), caller(), body.lockdown)
    if "faces_off" in given:
        modes.set_faces_off(store(), caller(), body.faces_off)
    return _modes()


@route("POST", "/unlock", DOOR)
def unlock() -> None:
    """Unlock this door for a moment."""
    modes.unlock(store(), caller(), site().admin)


@route("PUT", "/hold", DOOR)
def hold(body: Hold) -> None:
    """Keep this door unlocked for a while."""
    modes.hold(store(), caller(), site().admin, body.seconds)


@route("DELETE", "/hold", DOOR)
def release() -> None:
    """End a hold.

    With no hold, it ends the unlock hours until they next begin.
    """
    modes.release(store(), caller(), site().admin)


@route("GET", "/doors", ANY_SCOPE)
def list_doors() -> Doors:
    """List the doors of a site that has several."""
    return Doors(
        doors=[
            Door(
                name=each.name,
                role=each.role,
                up_to_date=each.up_to_date,
                lock=each.health.lock if each.health else None,
                mode=each.health.mode if each.health else None,
                problems=each.problems,
            )
            for each in doors.overview(store(), site().admin, site().config.clock.zone)
        ]
    )


@route("POST", "/doors/<name>/unlock", DOOR)
def unlock_door(path: DoorPath) -> None:
    """Unlock any door of the site, from its primary."""
    with about("name"):
        orders.unlock(store(), caller(), path.name, site().admin)


@route("PUT", "/doors/<name>/lockdown", DOOR)
def put_lockdown(path: DoorPath, body: Lockdown) -> Outcome:
    """Begin or end a lockdown at any door of the site, from its primary."""
    with about("name"):
        text, done = orders.set_lockdown(store(), caller(), path.name, body.lockdown)
    return Outcome(text=text, done=done)


def _modes() -> Modes:
    health, stored = modes.health(site().admin), modes.stored(store())
    return Modes(
        mode=health.get("mode"),
        hold_seconds=health.get("hold_seconds", 0),
        lockdown=stored.locked_down,
        faces_off=stored.faces_off,
        unlock_hours=stored.unlock_hours.text if stored.unlock_hours else None,
    )
