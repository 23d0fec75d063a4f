"""Backup, and restore in two steps: see what will change, and then agree."""

import secrets
import shutil
import tempfile

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.admin import automatic_backup, backup
from edge.admin.changes import require_admin
from edge.admin.system import logins
from edge.errors import InputError
from edge.formats.encryption import MIN_PASSPHRASE
from edge.hardware.clock import local_time
from edge.web import gate, uploads
from edge.web.login import typed_twice
from edge.web.site import actor, done, download, login, site, store, tell, today

MAX_LINES = 500  # of a preview
pages = Blueprint("backup", __name__)


@pages.get("/backup")
def page() -> str:
    login().held.pop("restore", None)  # as after Cancel
    if login().code:
        return render_template(
            "recover.html", restored=backup.is_whole(site().folder), uploads=uploads
        )
    stick, zone = site().config.backup.folder, site().config.clock.zone
    return render_template(
        "backup.html",
        min_length=MIN_PASSPHRASE,
        stick=stick and automatic_backup.status(store(), stick),
        copies=[
            (copy, local_time(copy.taken, zone)) for copy in backup.copies(site().folder, actor())
        ],
        uploads=uploads,
    )


@pages.post("/backup/download")
def make() -> Response:
    config, passphrase = site().config_text(), typed_twice("passphrase")
    pieces = backup.download(site().folder, actor(), config, passphrase)
    return download(pieces, f"foveagate-{today()}.backup", "application/octet-stream")


@pages.post("/backup/passphrase")
def set_passphrase() -> ResponseReturnValue:
    automatic_backup.set_passphrase(store(), actor(), typed_twice("passphrase"))
    return done("The passphrase is set. Keep it somewhere safe, away from the door.", ".page")


@pages.post("/recover")
def recover() -> ResponseReturnValue:
    """A damaged store has no admins to log in, so a set-up code stands for one."""
    if not logins.code_matches(site().folder, request.form["code"]):
        abort(403, "That code is wrong, used or over an hour old.")
    if backup.is_whole(site().folder):
        raise InputError("the store is not damaged; reload this page, and log in")
    gate.begin_recovery(request.form["code"])
    return redirect(url_for(".page"), 303)


@pages.post("/restore/upload")
def upload() -> ResponseReturnValue:
    require_admin(actor())
    [sent] = uploads.files("backup", 1)
    file = tempfile.TemporaryFile()  # noqa: SIM115 - it lasts as long as the login holds it
    shutil.copyfileobj(sent.stream, file)
    return _preview_of(backup.from_file(file, str(sent.filename), request.form["passphrase"]))


@pages.post("/restore/undo")
def undo() -> ResponseReturnValue:
    copies = {copy.place.name: copy.place for copy in backup.copies(site().folder, actor())}
    place = copies.get(request.form["copy"]) or abort(404, "That copy is no longer kept.")
    return _preview_of(backup.from_copy(place))


@pages.get("/restore")
def preview() -> str:
    plan, ticket = _held()
    made = local_time(plan.made, site().config.clock.zone)
    return render_template("restore.html", plan=plan, made=made, ticket=ticket, max_lines=MAX_LINES)


@pages.post("/restore")
def restore() -> ResponseReturnValue:
    plan, ticket = _held()
    if request.form["ticket"] != ticket:
        raise InputError("another backup has been opened since this page; reload it")
    if plan.differences and "differences" not in request.form:
        raise InputError("the settings differ from the backup's; tick the box to restore anyway")
    try:
        result = backup.restore(site().folder, actor(), plan)
    except backup.StalePlanError:
        tell(
            "The door's people have changed, so nothing was restored. Here is a new preview.",
            "problem",
        )
        return _preview_of(plan.source)
    login().held.pop("restore", None)
    notes = [*plan.differences, *result.notes]
    if plan.config and plan.config != site().config_text():
        notes.append(backup.restore_config(plan.config, None, site().folder))
    text = "The people are restored." + " You can undo this on this page." * bool(result.undo)
    tell("\n".join([text, *notes]), "warning" if notes else "done")
    return redirect(url_for(".page"), 303)


def _preview_of(source: backup.Source) -> ResponseReturnValue:
    plan = backup.plan(site().folder, actor(), source, site().config_text())
    login().held["restore"] = plan, secrets.token_hex()
    return redirect(url_for(".preview"), 303)


def _held() -> tuple[backup.Plan, str]:
    require_admin(actor())
    return login().held.get("restore") or abort(404, "Upload the backup first.")
