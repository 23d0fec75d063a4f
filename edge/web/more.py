"""The pages that are seldom needed: their index, the admins and the audit trail."""

from dataclasses import replace

from flask import Blueprint, Response, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.admin import undo
from edge.admin.reports import audit, event_log
from edge.admin.system import logins, support
from edge.errors import InputError
from edge.hardware.clock import local_time
from edge.store.admins import Role
from edge.web.confirming import Pending, after_password, require_password
from edge.web.events import PAGE, older_than
from edge.web.login import typed_twice
from edge.web.site import actor, done, download, site, store, today

pages = Blueprint("more", __name__)


@pages.get("/more")
def page() -> str:
    return render_template("more.html")


@pages.get("/support.zip")
def support_file() -> Response:
    file = support.download(site().folder, actor(), site().config_path, site().admin)
    return download([file], f"foveagate-support-{today()}.zip", "application/zip")


@pages.get("/audit")
def trail() -> str:
    admin = request.args.get("admin", "").strip()
    found, problem, only_undoable = [], None, "undoable" in request.args
    changes = undo.changes(store(), actor())
    try:
        wanted = audit.audit_filter(store(), actor(), None, admin=admin)
        wanted = replace(wanted, ids=[each.id for each in changes]) if only_undoable else wanted
        found = audit.newest(store(), actor(), wanted, PAGE + 1, older_than())
    except InputError as error:
        problem = str(error)
    zone = site().config.clock.zone
    undoable = {entry.id: entry.change for entry in changes}
    return render_template(
        "audit.html",
        rows=[
            (
                local_time(row.time, zone),
                row.actor,
                event_log.whose(row),
                audit.in_words(row),
                undoable.get(row.id),
            )
            for row in found[:PAGE]
        ],
        older=found[PAGE - 1].id if len(found) > PAGE else None,
        admin=admin,
        only_undoable=only_undoable,
        problem=problem,
        zone=event_log.zone_name(zone),
    )


@pages.get("/admins")
def admins() -> str:
    everybody = logins.admins(store(), actor())
    return render_template("admins.html", admins=everybody, min_length=logins.MIN_PASSWORD)


@pages.post("/admins")
def add_admin() -> ResponseReturnValue:
    """Whoever could give themselves a login would know the password that other changes ask for."""
    require_password()
    logins.add(store(), actor(), request.form["name"], typed_twice("password"), _role())
    return done(f"{request.form['name']} can now log in.", ".admins")


@pages.post("/admins/role")
def set_role() -> ResponseReturnValue:
    name, role = request.form["name"], _role()

    def act() -> ResponseReturnValue:
        logins.set_role(store(), actor(), name, role)
        return done(f"{name} is now an {role}, and must log in again.", "more.admins")

    if role != Role.ADMIN:
        return act()
    warning = f"{name} will be able to do everything that you may."
    return after_password(Pending("Make them an admin?", act, url_for(".admins"), (), [warning]))


@pages.post("/admins/code")
def reset_password() -> ResponseReturnValue:
    name = request.form["name"]

    def act() -> ResponseReturnValue:
        code = logins.new_code(store(), actor(), name)
        return done(
            f"The old password no longer works. Give {name} the code {code}. "
            "It works once, within an hour, under "
            '"New here, or forgotten your password?" on the login page.',
            "more.admins",
        )

    warning = f"{name} will be logged out, and their password will stop working."
    return after_password(Pending("Reset their password?", act, url_for(".admins"), (), [warning]))


@pages.post("/admins/remove")
def remove_admin() -> ResponseReturnValue:
    logins.remove(store(), actor(), request.form["name"])
    return done(f"{request.form['name']} can no longer log in.", ".admins")


def _role() -> Role:
    if request.form["role"] not in list(Role):
        raise InputError("choose a role")
    return Role(request.form["role"])
