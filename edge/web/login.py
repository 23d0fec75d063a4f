"""Logging in and out, and setting a password with a one-time code."""

import math
import time

from flask import Blueprint, abort, current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.errors import InputError
from edge.store import hashing
from edge.store.admins import SHORTEST_PASSWORD, Admins
from edge.store.misses import LOGINS, Throttle
from edge.web import logins
from edge.web.site import store

pages = Blueprint("login", __name__)


@pages.route("/login", methods=["GET", "POST"])
def log_in() -> ResponseReturnValue:
    admins = Admins(store())
    if request.method != "POST":
        if not admins.names():
            return redirect(url_for(".set_up"), 303)
        return render_template("login.html")
    admin, password, guard = admins.named(request.form["name"]), request.form["password"], _guess()
    # The same work either way, so that the time taken does not say who is an admin.
    right = hashing.matches(admin.hash, password) if admin else not hashing.slow_hash(password)
    if not (admin and right):
        abort(403, "Wrong name or password.")
    guard.was_right()
    logins.begin(admin)
    return redirect(url_for("door.overview"), 303)


@pages.route("/setup", methods=["GET", "POST"])
def set_up() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("setup.html", shortest=SHORTEST_PASSWORD)
    form, admins = request.form, Admins(store())
    if form["password"] != form["again"]:
        raise InputError("the two passwords differ")
    guard = _guess()
    if not admins.code_matches(form["code"]):
        abort(403, "That code is wrong, used or over an hour old.")
    guard.was_right()
    logins.begin(admins.set_password(form["name"], form["password"]))
    return redirect(url_for("door.overview"), 303)


@pages.post("/logout")
def log_out() -> ResponseReturnValue:
    logins.end()
    return redirect(url_for(".log_in"), 303)


def _guess() -> Throttle:
    """Guesses from the network cannot shut out somebody at the door's own computer."""
    local = current_app.config["LOCAL"]
    guard = Throttle(store(), f"{LOGINS} {local} {request.remote_addr}", LOGINS, exempt=local)
    if wait := guard.admit(time.monotonic()):
        abort(429, f"Too many wrong tries. Wait {math.ceil(wait)} seconds.")
    return guard
