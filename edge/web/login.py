"""Logging in and out, and each admin's own password."""

from flask import Blueprint, current_app, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from edge.admin.commissioning import progress
from edge.admin.system import logins
from edge.errors import InputError
from edge.store.admins import Role
from edge.web import gate
from edge.web.site import actor, done, login, site, store

pages = Blueprint("login", __name__)


@pages.route("/login", methods=["GET", "POST"])
def log_in() -> ResponseReturnValue:
    if request.method == "POST":
        form = request.form
        return gate.begin(logins.log_in(store(), form["name"], form["password"], *source()))
    if not logins.is_set_up(store()):
        return redirect(url_for(".set_up"), 303)
    return render_template("login.html")


@pages.route("/setup", methods=["GET", "POST"])
def set_up() -> ResponseReturnValue:
    if request.method != "POST":
        is_first = not logins.is_set_up(store())
        return render_template("setup.html", min_length=logins.MIN_PASSWORD, is_first=is_first)
    code, name = request.form["code"], request.form["name"]
    admin = logins.set_up(store(), code, name, typed_twice("password"), *source())
    if admin.role == Role.ADMIN and progress.is_open(store()) and not site().demo:
        session["wanted"] = url_for("guide.resume")
    return gate.begin(admin)


@pages.route("/password", methods=["GET", "POST"])
def password() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("password.html", min_length=logins.MIN_PASSWORD)
    old, new = request.form["old"], typed_twice("password")
    login().admin = logins.change_password(store(), actor(), old, new, *source())
    return done("Your password is changed, and your other logins have ended.", "more.page")


@pages.post("/logout")
def log_out() -> ResponseReturnValue:
    gate.end()
    logins.log_out(store(), actor())
    return redirect(url_for(".log_in"), 303)


def typed_twice(field: str) -> str:
    if request.form[field] != request.form["again"]:
        raise InputError(f"the two {field}s differ")
    return request.form[field]


def source() -> tuple[str, bool]:
    """Gives the caller's address, and whether they are at the door's own computer."""
    return str(request.remote_addr), current_app.config["LOCAL"]
