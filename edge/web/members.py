"""The members' list: a preview, the import with its sheet of PINs, and the download."""

import re
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from flask import Blueprint, Response, abort, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.admin.changes import require_admin
from edge.admin.enrolment.batch import Options
from edge.admin.lists import members
from edge.admin.people.access_summary import consent_text
from edge.admin.people.accounts import Issued, still_valid
from edge.errors import InputError
from edge.formats.spreadsheet import MAX_BYTES
from edge.web import uploads
from edge.web.site import actor, csv_download, login, site, store, tell, today, typed_answers

MAX_PHOTOS = 500
MAX_LINES = 1000  # of a preview, for each of new and changed people
pages = Blueprint("members", __name__)


class _Upload(NamedTuple):
    """This is held while the door has questions. The photos are deleted when it is let go."""

    data: bytes
    source: str
    options: Options
    photos: "tempfile.TemporaryDirectory[str] | None" = None


@pages.get("/members")
def page() -> str:
    consent = consent_text(site().config)
    return render_template(
        "members.html", pins=_sheet(), consent=consent, max_photos=MAX_PHOTOS, uploads=uploads
    )


@pages.get("/members.csv")
def download() -> Response:
    return csv_download(members.export(store(), actor()), "members.csv")


@pages.post("/members")
def upload() -> ResponseReturnValue:
    require_admin(actor())
    [file] = uploads.files("list", 1)
    data, source = file.read(MAX_BYTES + 1), file.filename or "the list"
    upload = _Upload(data, source, Options(twin="twin" in request.form))
    if any(photo.filename for photo in request.files.getlist("photos")):
        if "consented" not in request.form:
            raise InputError("faces are enrolled only with consent; tick the box to confirm it")
        upload = upload._replace(photos=_saved_photos())
    return _preview_of(upload, {})


@pages.post("/members/answers")
def answer() -> ResponseReturnValue:
    _shown()
    return _preview_of(login().held.get("list") or abort(409), typed_answers())


@pages.get("/members/preview")
def preview() -> ResponseReturnValue:
    require_admin(actor())
    if "members" not in login().held:
        return redirect(url_for(".page"), 303)
    plan, ticket = login().held["members"]
    return render_template(
        "members_preview.html", plan=plan, lines=plan.lines(), ticket=ticket, max_lines=MAX_LINES
    )


@pages.post("/members/import")
def apply() -> ResponseReturnValue:
    issued = members.apply(store(), actor(), _shown(), "lapse_missing" in request.form, _counted)
    del login().held["members"], login().held["list"]
    tell("The list is imported.")
    if not issued:
        return redirect(url_for("people.everybody"), 303)
    login().held["pins"] = _sheet() + issued
    return redirect(url_for(".pins"), 303)


@pages.get("/members/pins")
def pins() -> str:
    return render_template("members_pins.html", pins=_sheet())


@pages.post("/members/pins")
def forget_pins() -> ResponseReturnValue:
    require_admin(actor())
    login().held.pop("pins", None)
    return redirect(url_for("people.everybody"), 303)


@pages.get("/members/progress")
def progress() -> Response:
    require_admin(actor())
    return jsonify(login().held.get("progress", {}))


def _sheet() -> list[Issued]:
    """The new PINs that still work. They outlast a reload, or a printer that fails."""
    return still_valid(store(), actor(), login().held.get("pins", []))


def _counted(items: Iterable[Any], noun: str, total: int) -> Iterator[Any]:
    """Keeps the count that the waiting page asks for."""
    held = login().held
    try:
        for done, item in enumerate(items, 1):
            held["progress"] = {"done": done, "total": total, "noun": noun}
            yield item
    finally:
        held.pop("progress", None)


def _shown() -> members.ListImport:
    require_admin(actor())
    plan, ticket = login().held.get("members", (None, None))
    if not plan or request.form["ticket"] != ticket:
        abort(409, "This preview is out of date. Upload the list again.")
    return plan


def _saved_photos() -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory()
    for place, file in enumerate(uploads.files("photos", MAX_PHOTOS)):
        name = re.split(r"[/\\]", file.filename or "")[-1].replace("\0", "")
        if name and not name.startswith(".") and len(name.encode()) < 250:
            (own := Path(folder.name, f"{place:03}")).mkdir()  # apart, since names may repeat
            file.save(own / name)
    return folder


def _preview_of(upload: _Upload, answers: dict[str, str]) -> ResponseReturnValue:
    plan = members.preview(store(), site().config, today(), upload.data, upload.source, answers)
    if upload.photos:
        photos = sorted(Path(upload.photos.name).glob("*/*"))
        with site().recogniser() as recogniser:
            members.add_photos(store(), recogniser, plan, photos, upload.options, _counted)
        inside = re.compile(rf"{re.escape(upload.photos.name)}/[0-9]+/")
        plan.refused = [InputError(inside.sub("", str(each))) for each in plan.refused]
    login().held["members"] = plan, secrets.token_hex(8)
    login().held["list"] = upload if plan.found.questions else None
    return redirect(url_for(".preview"), 303)
