"""The console's first page: health, unlocking and the door's modes."""

import math

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.access.modes import Mode
from edge.admin.commissioning import progress
from edge.admin.reports import alarms
from edge.admin.site import doors, modes
from edge.admin.system import diagnostics
from edge.store.events import Filter
from edge.web.events import latest, rows
from edge.web.screen import jpeg_of
from edge.web.site import actor, done, site, store

HOLDS = {15: "15 minutes", 30: "30 minutes", 60: "1 hour", 120: "2 hours", 240: "4 hours"}
pages = Blueprint("door", __name__)


@pages.get("")
def overview() -> str:
    health, stored = modes.health(site().admin), modes.stored(store())
    standing = alarms.standing(store())
    alarming = [event for event, _ in standing]
    return render_template(
        "door.html",
        alarms=[row | {"times": n} for row, (_, n) in zip(rows(alarming), standing, strict=True)],
        last_alarm=max((event.id for event in alarming), default=0),
        findings=diagnostics.overview(site().folder, site().config, site().admin),
        events=latest(Filter()),
        health=health,
        is_new=progress.is_open(store()) and not site().demo,
        others=[
            door
            for door in doors.overview(store(), site().admin, site().config.clock.zone)
            if not door.is_here and door.role != "invited"
        ],
        hold_minutes=math.ceil((health.get("hold_seconds") or 0) / 60),
        holds=HOLDS,
        locked_down=stored.locked_down,
        faces_off=stored.faces_off,
        unlock_hours=stored.unlock_hours,
    )


@pages.get("/")
def overview_with_a_slash() -> ResponseReturnValue:
    return redirect(url_for(".overview"), 303)


@pages.get("/camera.jpg")
def camera() -> Response:
    return jpeg_of(site().screen("preview"))


@pages.post("/alarms/<int(max=999999999999):last_seen>/acknowledge")
def acknowledge(last_seen: int) -> ResponseReturnValue:
    alarms.acknowledge(store(), actor(), last_seen)
    return done("The alarms are acknowledged. They remain under Events.", ".overview")


@pages.post("/unlock")
def unlock() -> ResponseReturnValue:
    modes.unlock(store(), actor(), site().admin)
    return done("The door was told to unlock.", ".overview")


@pages.post("/hold")
def hold() -> ResponseReturnValue:
    modes.hold(store(), actor(), site().admin, 60 * request.form.get("minutes", 0, int))
    return done("The door was told to stay unlocked.", ".overview")


@pages.post("/release")
def release() -> ResponseReturnValue:
    modes.release(store(), actor(), site().admin)
    still_open = modes.health(site().admin).get("mode") == Mode.UNLOCK_HOURS
    said = (
        "The hold has ended. The unlock hours go on."
        if still_open
        else "The door was told to lock."
    )
    return done(said, ".overview")


@pages.post("/lockdown")
def lockdown() -> ResponseReturnValue:
    begins = request.form["lockdown"] == "begin"
    modes.set_lockdown(store(), actor(), begins)
    return done("The lockdown has begun." if begins else "The lockdown has ended.", ".overview")


@pages.post("/faces-on")
def faces_on() -> ResponseReturnValue:
    modes.set_faces_off(store(), actor(), False)
    return done("Faces are on again.", ".overview")


@pages.post("/unlock-hours")
def unlock_hours() -> ResponseReturnValue:
    hours = modes.set_unlock_hours(store(), actor(), site().config, request.form["hours"])
    return done(
        f"The unlock hours are {hours.text}." if hours else "There are no unlock hours.",
        ".overview",
    )
