"""The console's first page: health, and unlocking."""

from flask import Blueprint, Response, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from edge.admin import diagnostics
from edge.errors import DoorDownError
from edge.store.events import Events, Filter
from edge.web.events import rows_of
from edge.web.logins import admitted, tell
from edge.web.screen import jpeg_of
from edge.web.site import site, store

pages = Blueprint("door", __name__)


@pages.get("")
def overview() -> str:
    try:
        findings = diagnostics.of_service(site().admin("health"))
    except DoorDownError:
        findings = [
            diagnostics.Finding("door", False, "its service is not running, so it stays locked")
        ]
    findings += [
        diagnostics.of_temperature(),
        diagnostics.of_clock(site().config),
        diagnostics.of_disk(site().folder),
    ]
    recent = rows_of(Events(store()).newest(Filter(), 5))
    return render_template("door.html", findings=findings, events=recent)


@pages.get("/")
def overview_with_a_slash() -> ResponseReturnValue:
    return redirect(url_for(".overview"), 303)


@pages.get("/camera.jpg")
def camera() -> Response:
    return jpeg_of(site().screen("preview"))


@pages.post("/unlock")
def unlock() -> ResponseReturnValue:
    site().admin("unlock", by=admitted().admin.name)
    tell("The door was told to unlock.")
    return redirect(url_for(".overview"), 303)
