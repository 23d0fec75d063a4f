"""Backup, and restore in two steps: see what will change, and then agree."""

import os
import secrets
import shutil
from functools import partial
from typing import IO

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.admin.backup import restoring, saving
from edge.admin.changes import require_admin
from edge.admin.settings import changing, plans
from edge.admin.system import logins, stick_backups
from edge.admin.system.privileged import Privileged
from edge.errors import FoveagateError, InputError, UsageError
from edge.formats.backup import Backup, read_backup
from edge.formats.encryption import MIN_PASSPHRASE
from edge.hardware.clock import Clock, local_time
from edge.web import gate, uploads
from edge.web.confirming import Pending, after_password, require_password
from edge.web.login import typed_twice
from edge.web.settings import applied
from edge.web.site import (
    actor,
    by_script,
    download,
    go_back,
    login,
    site,
    store,
    tell,
    today,
    typed_answers,
)

pages = Blueprint("backup", __name__)


@pages.get("/backup")
def page() -> str:
    if not by_script():  # the page refreshes itself, even while a backup is being uploaded
        login().held.pop("restore", None)  # as after Cancel
    if login().code:
        whole, saved = (
            restoring.is_whole(site().folder),
            stick_backups.on_stick(actor(), site().config),
        )
        return render_template("recover.html", restored=whole, uploads=uploads, saved=saved)
    require_admin(actor())
    return render_template("backup.html", **stick_context())


def stick_context() -> dict[str, object]:
    """Gives what the parts of sticks.html show."""
    config = site().config
    return {
        "min_length": MIN_PASSPHRASE,
        "uploads": uploads,
        "status": stick_backups.status(store(), config),
        "sticks": stick_backups.offered_sticks(actor(), config, Privileged(site().config_path)),
        "folder": config.backup.folder,
        "saved": stick_backups.on_stick(actor(), config),
    }


@pages.post("/backup/download")
def make() -> Response:
    require_password()
    config, passphrase = site().config_text(), typed_twice("passphrase")
    pieces = saving.download(site().folder, actor(), config, passphrase)
    return download(pieces, f"foveagate-{today()}.backup", "application/octet-stream")


@pages.post("/backup/passphrase")
def set_passphrase() -> ResponseReturnValue:
    require_password()  # whoever knows the passphrase can read every face off the stick
    stick_backups.set_passphrase(store(), actor(), typed_twice("passphrase"))
    tell("The passphrase is set. Keep it somewhere safe, away from the door.")
    return go_back(".page")


@pages.post("/backup/stick")
def choose_stick() -> ResponseReturnValue:
    root = Privileged(site().config_path)
    stick_backups.choose_stick(store(), actor(), root, request.form["stick"])
    tell("The stick is chosen. Leave it plugged in.")
    return go_back(".page")


@pages.post("/recover")
def recover() -> ResponseReturnValue:
    """A damaged store has no admins to log in, so a set-up code stands for one."""
    if not logins.code_matches(site().folder, request.form["code"]):
        abort(403, "That code is wrong, used or over an hour old.")
    if restoring.is_whole(site().folder):
        raise InputError("the store is not damaged; reload this page, and log in")
    gate.begin_recovery(request.form["code"])
    return redirect(url_for(".page"), 303)


@pages.post("/restore/upload")
def upload() -> ResponseReturnValue:
    require_admin(actor())
    [sent] = uploads.files("backup", 1)
    return _open(sent.stream, str(sent.filename))


@pages.post("/restore/stick")
def open_from_stick() -> ResponseReturnValue:
    paths = {path.name: path for path in stick_backups.on_stick(actor(), site().config)}
    if not (path := paths.get(request.form["file"])):
        raise InputError("that backup is no longer there; is the stick in?")
    if path.stat().st_size > uploads.room_for_backup():
        abort(413, uploads.NO_ROOM)
    # It is copied, so that a preview which is left open does not keep the stick in use.
    with path.open("rb") as file, uploads.backup_file() as copy:
        shutil.copyfileobj(file, copy)
        return _open(copy, path.name)


def _open(source: IO[bytes], name: str) -> ResponseReturnValue:
    source.flush()
    file = os.fdopen(os.dup(source.fileno()), "rb")  # it lasts as long as the login holds it
    return _preview_of(read_backup(file, name, request.form["passphrase"]), {})


@pages.get("/restore")
def preview() -> str:
    plan, ticket = _held()
    made = local_time(plan.backup.cover.made, site().config.clock.zone)
    return render_template(
        "restore.html",
        plan=plan,
        made=made,
        ticket=ticket,
        can_apply=site().config_path and not login().code,
    )


@pages.post("/restore/answers")
def answer() -> ResponseReturnValue:
    return _preview_of(_shown().backup, typed_answers())


@pages.post("/restore")
def restore() -> ResponseReturnValue:
    plan, back = _shown(), url_for(".preview")
    topics = [] if login().code else request.form.getlist("topic")  # a code is not a password
    change = None
    if (wanted := plan.settings.request(topics, request.form)).typed:
        try:
            change = plans.plan(actor(), site().config_path, wanted)
            changing.require_possible(store(), change)
        except UsageError as error:
            advice = "Untick the settings that this door cannot take, and restore the rest."
            raise UsageError(f"{advice} The problem is: {error}") from None
    act = partial(_restore, plan, change, plan.settings.notes(topics, request.form))
    grants = [] if login().code else plan.preview.grants
    if grants or (change and changing.needs_password(store(), change)):
        differences = change.differences if change else []
        return after_password(Pending("Go on with the restore?", act, back, differences, grants))
    return act()


def _restore(
    plan: restoring.Plan, change: plans.Plan | None, notes: list[str]
) -> ResponseReturnValue:
    try:
        result = restoring.restore(site().folder, actor(), plan, Clock(site().config.clock))
    except restoring.StalePlanError:
        tell(
            "The door's people have changed, so nothing was restored. Here is a new preview.",
            "problem",
        )
        return _preview_of(plan.backup, {})
    login().held.pop("restore", None)
    notes, onward = [*notes, *result.notes], url_for("backup.page")
    text = "\n".join(["The people are restored.", *notes])
    tell(text, "warning" if notes else "done", result.change)
    try:
        if change and change.differences:
            return applied(change, onward, onward, confirmed=True)
    except FoveagateError as error:
        tell(f"The settings were not restored: {error}", "problem")
    return redirect(onward, 303)


def _preview_of(backup: Backup, answers: dict[str, str]) -> ResponseReturnValue:
    plan = restoring.plan(site().folder, actor(), backup, site().config_text(), answers)
    login().held["restore"] = plan, secrets.token_hex()
    return redirect(url_for("backup.preview"), 303)


def _held() -> tuple[restoring.Plan, str]:
    require_admin(actor())
    return login().held.get("restore") or abort(404, "Upload the backup first.")


def _shown() -> restoring.Plan:
    plan, ticket = _held()
    if request.form["ticket"] != ticket:
        raise InputError("another backup has been opened since this page; reload it")
    return plan
