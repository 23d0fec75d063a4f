"""Why a face is or is not let in."""

import secrets
from contextlib import closing

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.admin.changes import require_admin
from edge.admin.people import access_summary, accounts
from edge.admin.people.terms import Terms
from edge.admin.reports.explanations import Explanation, explain
from edge.errors import InputError
from edge.training.capture import borrowed_frames
from edge.vision.photos import decode_photo
from edge.web import uploads
from edge.web.enrolment import enrol_faces, require_consent
from edge.web.people import back_to
from edge.web.site import actor, login, site, store, tell

MAX_MATCHES = 10
pages = Blueprint("why", __name__)


@pages.get("/why")
def page() -> str:
    explanation, typed = _held(), request.args.get("name", "").strip()
    return render_template(
        "why.html",
        explanation=explanation,
        typed=typed,
        matches=accounts.search(store(), typed, MAX_MATCHES)[0] if typed else [],
        ticket=login().held.get("why ticket"),
        consent=access_summary.consent_text(site().config),
        uploads=uploads,
    )


@pages.post("/why")
def judge() -> ResponseReturnValue:
    login().held.pop("why", None)
    at_door = request.form["source"] == "camera"
    with site().recogniser() as recogniser:
        if at_door:
            with closing(borrowed_frames(site().admin, lambda: None)) as frames:
                picture = next(frames).picture
        else:
            picture = decode_photo(uploads.files("photo", 1)[0].stream)[0]
        explanation = explain(store(), recogniser, site().config, picture, at_door)
    login().held |= {"why": explanation, "why ticket": secrets.token_hex()}
    return redirect(url_for(".page"), 303)


@pages.get("/why.png")
def picture() -> Response:
    return Response((_held() or abort(404)).png, mimetype="image/png")


@pages.get("/why.jpg")
def face() -> Response:
    require_admin(actor())
    return Response(((_held() or abort(404)).face or abort(404)).crop, mimetype="image/jpeg")


@pages.post("/why/face")
def add_face() -> ResponseReturnValue:
    require_admin(actor())
    explanation = _held()
    if (
        not (explanation and explanation.face)
        or request.form["ticket"] != login().held["why ticket"]
    ):
        raise InputError("this page's picture is no longer held; press Explain again")
    typed = request.form["name"]
    try:
        person = accounts.find(store(), typed).person
    except InputError:  # a part of a name is never enough, so the admin chooses
        if not accounts.count(store(), typed):
            raise InputError(f'nobody\'s name has "{typed}" in it') from None
        return redirect(url_for(".page", name=typed, _anchor="add"), 303)
    require_consent()
    with site().recogniser() as recogniser:
        enrol_faces(recogniser, person.name, person.token, [explanation.face], Terms())
    login().held.pop("why", None)
    tell("The face is added.")
    return back_to(person.token)


def _held() -> Explanation | None:
    """Nothing is shown of somebody who has since been erased, by whatever means."""
    held = login().held
    if "why" in held and not held["why"].is_current(store()):
        held.pop("why", None)
    return held.get("why")
