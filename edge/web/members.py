"""The members' list: a preview, the import with its sheet of PINs, and the download."""

import re
import secrets
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from flask import Blueprint, Response, abort, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.admin.changes import require_admin
from edge.admin.enrolment.batch import Options
from edge.admin.lists import members
from edge.admin.lists.photos import add_photos
from edge.admin.people import bulk
from edge.admin.people.access_summary import consent_text
from edge.admin.people.accounts import Issued, still_valid
from edge.errors import InputError
from edge.formats.list_layout import ListLayout
from edge.formats.members import NOTHING_SAID, Reading
from edge.formats.spreadsheet import MAX_BYTES
from edge.web import uploads
from edge.web.enrolment import in_words
from edge.web.site import actor, csv_download, login, site, store, tell, today, typed_answers

MAX_PHOTOS = 500
MAX_LINES = 1000  # of a preview, for each of new and changed people
pages = Blueprint("members", __name__)


class _Upload(NamedTuple):
    """This is held until the list is imported. The photos are deleted when it is let go."""

    data: bytes
    source: str
    options: Options
    photos: "tempfile.TemporaryDirectory[str] | None" = None
    said: ListLayout = NOTHING_SAID
    answers: Mapping[str, str] = {}


class _Preview(NamedTuple):
    upload: _Upload
    reading: Reading
    plan: members.ListImport | None  # None while a question is open or a row is at fault
    problem: str | None
    ticket: str


@pages.get("/members")
def page() -> str:
    return render_template(
        "members.html",
        pins=_sheet(),
        on_last_sheet=len(bulk.on_last_sheet(store())),
        consent=consent_text(site().config),
        max_photos=MAX_PHOTOS,
        uploads=uploads,
    )


@pages.get("/members.csv")
def download() -> Response:
    return csv_download(members.export(store(), actor()), "members.csv")


@pages.post("/members")
def upload() -> ResponseReturnValue:
    require_admin(actor())
    [file] = uploads.files("list", 1)
    data, source = file.read(MAX_BYTES + 1), file.filename or "the list"
    upload = _Upload(data, source, Options("twin" in request.form, "same_person" in request.form))
    if any(photo.filename for photo in request.files.getlist("photos")):
        if "consented" not in request.form:
            raise InputError("faces are enrolled only with consent; tick the box to confirm it")
        upload = upload._replace(photos=_saved_photos())
    return _preview_of(upload)


@pages.post("/members/layout")
def layout() -> ResponseReturnValue:
    upload, reading, *_ = _shown()
    said = upload.said.answered(reading.questions, request.form)
    return _preview_of(upload._replace(said=said, answers={}))  # the rows may be others now


@pages.post("/members/answers")
def answer() -> ResponseReturnValue:
    return _preview_of(_shown().upload._replace(answers=typed_answers()))


@pages.get("/members/preview")
def preview() -> ResponseReturnValue:
    require_admin(actor())
    if not (shown := login().held.get("members")):
        return redirect(url_for(".page"), 303)
    return render_template("members_preview.html", **shown._asdict(), max_lines=MAX_LINES)


@pages.post("/members/import")
def apply() -> ResponseReturnValue:
    plan, form = _shown().plan or abort(409), request.form
    issued = members.apply(
        store(), actor(), plan, "lapse_missing" in form, counted, "force" in form
    )
    del login().held["members"]
    tell("The list is imported.")
    return show_sheet(issued) if issued else redirect(url_for("people.everybody"), 303)


@pages.post("/members/pins/again")
def replace_sheet() -> ResponseReturnValue:
    issued = bulk.new_pins(store(), actor(), bulk.on_last_sheet(store()), progress=counted)
    return show_sheet(issued)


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


def show_sheet(issued: list[Issued]) -> ResponseReturnValue:
    """Adds these PINs to the sheet that is open, and goes on to it."""
    login().held["pins"] = sheet = _sheet() + issued
    bulk.keep_sheet(store(), sheet)
    return redirect(url_for("members.pins"), 303)


def _sheet() -> list[Issued]:
    """Gives the new PINs that still work. They outlast a reload, or a printer that fails."""
    return still_valid(store(), actor(), login().held.get("pins", []))


def counted(items: Iterable[Any], noun: str, total: int) -> Iterator[Any]:
    """Keeps the count that the waiting page asks for."""
    held = login().held
    try:
        for done, item in enumerate(items, 1):
            held["progress"] = {"done": done, "total": total, "noun": noun}
            yield item
    finally:
        held.pop("progress", None)


def _shown() -> _Preview:
    require_admin(actor())
    shown = login().held.get("members")
    if not shown or request.form["ticket"] != shown.ticket:
        abort(409, "This preview is out of date. Upload the list again.")
    return shown


def _saved_photos() -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory()
    for place, file in enumerate(uploads.files("photos", MAX_PHOTOS)):
        name = re.split(r"[/\\]", file.filename or "")[-1].replace("\0", "")
        if name and not name.startswith(".") and len(name.encode()) < 250:
            (own := Path(folder.name, f"{place:03}")).mkdir()  # apart, since names may repeat
            file.save(own / name)
    return folder


def _preview_of(upload: _Upload) -> ResponseReturnValue:
    """A row at fault is shown beside the columns' meanings, since another may put it right."""
    reading = members.examine(store(), upload.data, upload.source, upload.said)
    plan, problem = None, None
    if not reading.open_questions:
        try:
            plan = members.preview(store(), site().config, today(), reading, upload.answers)
        except InputError as error:
            problem = str(error)
    if plan and upload.photos:
        photos = sorted(Path(upload.photos.name).glob("*/*"))
        with site().recogniser() as recogniser:  # photos are taken only with the box for consent
            add_photos(store(), recogniser, plan, photos, upload.options, lambda: True, counted)
        inside = re.compile(rf"{re.escape(upload.photos.name)}/[0-9]+/")
        plan.refused = [InputError(inside.sub("", in_words(each))) for each in plan.refused]
    login().held["members"] = _Preview(upload, reading, plan, problem, secrets.token_hex(8))
    return redirect(url_for(".preview"), 303)
