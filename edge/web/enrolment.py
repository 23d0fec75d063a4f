"""Adding people and faces, at the door's camera or from photos."""

import secrets
from collections.abc import Sequence

from flask import Blueprint, Response, jsonify, make_response, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from edge.access.rules import Account, Rules
from edge.admin.changes import require_admin, require_editor
from edge.admin.enrolment.batch import Doubt, Enrolled, Options, enrol
from edge.admin.people import access_summary, accounts, terms
from edge.admin.site.groups import sizes
from edge.errors import InputError
from edge.recognition.recogniser import Recogniser
from edge.store.names import clean_name
from edge.training.capture import POSES, Guide, borrowed_frames
from edge.training.intake import NewFace, sort_out, uploaded_face
from edge.web import uploads
from edge.web.people import PERSON, account_of, back_to, erases_before, show_once, typed_terms
from edge.web.site import actor, by_script, login, site, store, tell, today

pages = Blueprint("enrolment", __name__)
_BOXES = {
    "same_person": 'tick "These are all of this person" under "Special cases"',
    "twin": 'tick "A twin of somebody enrolled" under "Special cases"',
}


@pages.get("/people/new")
def form() -> str:
    require_editor(store(), actor())
    consent, groups = access_summary.consent_text(site().config), list(sizes(store()))
    return render_template("new.html", uploads=uploads, consent=consent, groups=groups)


@pages.post("/people/new")
def add() -> ResponseReturnValue:
    return back_to(add_from_form())


def add_from_form() -> str:
    """Gives the new person's token."""
    name, source = clean_name(request.form["name"]), request.form["source"]
    typed = typed_terms(pin_alone=source == "pin", groups=request.form.getlist("groups"))
    # Both are checked again as they are written. Here it spares somebody a capture in vain.
    terms.rules_under(typed, Rules())
    if (namesakes := accounts.named(store(), name)) and "namesake" not in request.form:
        raise InputError(
            f"{namesakes[0].person.name} is enrolled already. If this is another person, tick "
            '"Somebody else has this name too"'
        )
    if source in ("pin", "card"):
        once = source == "pin" and "once" in request.form
        account, pin = accounts.add(store(), actor(), name, typed, once)
        _show_pin(account, pin)
    else:
        require_consent()
        account = _enrol_from_form(name, None, typed).account
    tell(f"{name} is added.")
    return account.person.token


@pages.post(f"{PERSON}/faces")
def add_faces(token: str) -> ResponseReturnValue:
    account = account_of(token)
    if not account.consent_day:
        require_consent()
    enrolled = _enrol_from_form(account.person.name, token, terms.Terms())
    tell(f"Faces added: {enrolled.added}.")
    return back_to(token)


@pages.get("/capture")
def progress() -> Response:
    require_admin(actor())
    guide = login().guide
    return (
        jsonify(prompt=guide.prompt, taken=len(guide.taken), of=len(POSES))
        if guide
        else jsonify({})
    )


@pages.post("/capture/cancel")
def cancel() -> Response:
    require_admin(actor())
    if guide := login().guide:
        guide.cancel()
    login().held.pop("capture", None)
    return Response(status=204)


def require_consent() -> None:
    if "consented" not in request.form:
        raise InputError("a face is enrolled only with its owner's consent; tick the box for it")


def enrol_faces(
    recogniser: Recogniser,
    name: str,
    token: str | None,
    faces: Sequence[NewFace],
    typed: terms.Terms,
    unusable: Sequence[InputError] = (),
) -> Enrolled:
    """Without a token, the person is new. Their first face brings a PIN, if they will need one."""
    known = account_of(token) if token else None
    # A guest who has spent a one-time PIN must not get one that opens the door by itself.
    is_first = not (known and (known.faces or known.rules.pin_alone))
    options = Options(
        twin="twin" in request.form,
        same_person="same_person" in request.form,
        terms=typed,
        pin=is_first and (site().config.asks_for_pins or "twin" in request.form),
        new=not token,
        namesake="namesake" in request.form,
        token=token,
        today=today(),
        erases_before=erases_before(),
    )
    try:
        enrolled = enrol(store(), actor(), recogniser, name, faces, options)
    except InputError as error:
        raise InputError("\n".join(map(in_words, [*unusable, error]))) from None
    refused = list(map(in_words, [*unusable, *enrolled.refused]))
    if not enrolled.added:
        raise InputError("\n".join(refused) or "they have these faces already")
    for text in refused:
        tell(f"Left out {text}", "problem")
    _show_pin(enrolled.account, enrolled.pin)
    return enrolled


def _show_pin(account: Account, pin: str | None) -> None:
    if pin and access_summary.needs_pin(account, site().config):
        show_once(accounts.Issued(account, pin))


def _enrol_from_form(name: str, token: str | None, typed: terms.Terms) -> Enrolled:
    require_editor(store(), actor())
    results: list[NewFace | InputError] = []
    with site().recogniser() as recogniser:
        if request.form["source"] == "camera":
            return enrol_faces(recogniser, name, token, _captured(recogniser), typed)
        for photo in uploads.files("photos", uploads.MAX_PHOTOS):
            try:
                results.append(uploaded_face(photo.stream, str(photo.filename), recogniser))
            except InputError as error:
                results.append(error)
        faces, unusable = sort_out(results)
        return enrol_faces(recogniser, name, token, faces, typed, unusable)


def _captured(recogniser: Recogniser) -> list[NewFace]:
    """A capture takes two requests, so that a page that has been left enrols nobody.

    The first is answered with a ticket for the faces, and the second brings it back.
    """
    if "capture" in request.form:
        ticket, faces = login().held.pop("capture", (None, []))
        if ticket != request.form["capture"]:
            raise InputError("the capture was cancelled, and nothing was stored")
        return list(faces)
    login().guide = guide = Guide(recogniser, site().config.door.least_face_share)
    try:
        faces = guide.capture(borrowed_frames(site().admin, lambda: guide.prompt))
    finally:
        login().guide = None
    login().held["capture"] = (ticket := secrets.token_hex()), faces
    if by_script():
        raise HTTPException(response=jsonify(capture=ticket))
    raise HTTPException(response=make_response(render_template("captured.html", ticket=ticket)))


def in_words(error: InputError) -> str:
    return error.naming(_BOXES[error.override]) if isinstance(error, Doubt) else str(error)
