"""Backup, and restore in two steps: see what the file holds, and then agree."""

import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing
from functools import partial

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.admin import restoring
from edge.errors import InputError
from edge.formats.backup import backup_bytes, read_backup
from edge.formats.encryption import SHORTEST_PASSPHRASE, new_key
from edge.hardware.clock import local_time
from edge.store.people import Store
from edge.web import uploads
from edge.web.logins import admitted, tell
from edge.web.people import today
from edge.web.site import site

pages = Blueprint("backup", __name__)


@pages.get("/backup")
def page() -> str:
    admitted().held.pop("restore", None)  # as after Cancel
    stick = site().config.backup.folder
    return render_template(
        "backup.html", shortest=SHORTEST_PASSPHRASE, stick=stick, uploads=uploads
    )


@pages.post("/backup")
def download() -> Response:
    if request.form["passphrase"] != request.form["again"]:
        raise InputError("the two passphrases differ")
    key, folder, config = new_key(request.form["passphrase"]), site().folder, site().config_text()

    def pieces() -> Iterator[bytes]:
        with closing(Store(folder)) as store:
            yield from backup_bytes(store, config, key)

    name = {"Content-Disposition": f"attachment; filename=foveagate-{today()}.backup"}
    return Response(pieces(), mimetype="application/octet-stream", headers=name)


@pages.post("/restore/upload")
def upload() -> ResponseReturnValue:
    [sent] = uploads.files("backup", 1)
    file = tempfile.TemporaryFile()  # noqa: SIM115 - it lasts as long as the login holds it
    shutil.copyfileobj(sent.stream, file)
    read = partial(read_backup, file, str(sent.filename), request.form["passphrase"])
    admitted().held["restore"] = read, restoring.plan(site().folder, read()), secrets.token_hex()
    return redirect(url_for(".preview"), 303)


@pages.get("/restore")
def preview() -> str:
    _, plan, ticket = admitted().held.get("restore") or abort(404, "Upload the backup first.")
    made = local_time(plan.cover.made, site().config.clock.zone)
    lists = {"It restores": plan.restored} | plan.remarks()
    return render_template("restore.html", made=made, lists=lists, ticket=ticket)


@pages.post("/restore")
def restore() -> ResponseReturnValue:
    read, plan, ticket = admitted().held.pop("restore", None) or abort(
        404, "Upload the backup first."
    )
    if request.form["ticket"] != ticket:
        raise InputError("another backup has been uploaded since this page; upload this one again")
    notes = restoring.restore(site().folder, read())
    if plan.cover.config not in (None, site().config_text()):
        notes.append(restoring.restore_config(plan.cover.config or "", None, site().folder))
    tell(" ".join(["Restored.", *notes]))
    return redirect(url_for("people.everybody"), 303)
