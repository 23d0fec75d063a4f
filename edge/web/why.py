"""Why a face is or is not recognised."""

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.admin.capture import borrowed_frames
from edge.admin.explanations import explain
from edge.vision.photos import decode_photo
from edge.web import uploads
from edge.web.logins import admitted
from edge.web.site import site

pages = Blueprint("why", __name__)


@pages.get("/why")
def page() -> str:
    return render_template("why.html", explanation=admitted().held.get("why"), uploads=uploads)


@pages.post("/why")
def judge() -> ResponseReturnValue:
    with site().cache() as cache:
        if request.form["source"] == "camera":
            picture = next(borrowed_frames(site().admin, lambda: None)).picture
        else:
            picture = decode_photo(uploads.files("photo", 1)[0].stream)[0]
        admitted().held["why"] = explain(picture, cache, site().config.door.security)
    return redirect(url_for(".page"), 303)


@pages.get("/why.png")
def picture() -> Response:
    explanation = admitted().held.get("why") or abort(404)
    return Response(explanation.png, mimetype="image/png")
