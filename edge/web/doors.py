"""The Doors page: every door of the site at a primary, and a follower's own status."""

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from edge.admin.site import doors, orders, pairing
from edge.web.site import actor, login, site, store, tell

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
        invitation=login().held.pop("invitation", None),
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
    return _order("unlock")


@pages.post("/doors/lockdown")
def lockdown() -> Response:
    return _order("end_lockdown" if "end" in request.args else "lockdown")


def _order(action: orders.OrderAction) -> Response:
    tell(orders.give_order(store(), actor(), request.args["name"], action, site().admin))
    return _back()


def _back() -> Response:
    return redirect(url_for(".page"), 303)
