"""The Doors page: every door of the site at a primary, and a follower's own status."""

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from edge.admin.site import doors, orders, pairing
from edge.web.site import actor, by_script, login, site, store, tell

pages = Blueprint("doors", __name__)


@pages.get("/doors")
def page() -> str:
    config = site().config
    return render_template(
        "doors.html",
        doors=doors.overview(store(), site().admin, config.clock.zone),
        problem=doors.bridge_status(store()).problem,
        primary=doors.place(store()).primary,
        has_broker=config.mqtt.host or config.mqtt.broker,
        expelled=doors.expelled(store()),
        invitation=None if by_script() else login().held.pop("invitation", None),
    )


@pages.post("/doors/invite")
def invite() -> Response:
    command = pairing.invite(store(), actor(), site().config.mqtt, request.form["name"])
    login().held["invitation"] = command
    return _back()


@pages.post("/doors/expel")
def expel() -> Response:
    pairing.expel(store(), actor(), name := request.args["name"])
    tell(f"{name} is expelled. {pairing.AFTER_EXPELLING}")
    return _back()


@pages.post("/doors/leave")
def leave() -> Response:
    pairing.leave(store(), actor())
    tell("This door is on its own again. Expel it at the primary too.")
    return _back()


@pages.post("/doors/unlock")
def unlock() -> Response:
    tell(orders.unlock(store(), actor(), request.args["name"], site().admin))
    return _back()


@pages.post("/doors/lockdown")
def lockdown() -> Response:
    """Without a name it is for every door."""
    begins = "end" not in request.args
    text, is_done = orders.set_lockdown(store(), actor(), request.args.get("name"), begins)
    tell(text, "done" if is_done else "warning")
    return redirect(url_for("door.overview"), 303) if "overview" in request.args else _back()


def _back() -> Response:
    return redirect(url_for(".page"), 303)
