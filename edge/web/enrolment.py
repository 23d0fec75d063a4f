"""Adding people and faces, at the door's camera or from photos."""

from dataclasses import replace

from flask import Blueprint, Response, jsonify, render_template, request
from flask.typing import ResponseReturnValue

from edge.access.permission import Permission
from edge.admin.capture import POSES, Guide, borrowed_frames
from edge.admin.enrolment import Faces, enrol
from edge.errors import InputError
from edge.recognition.cache import GalleryCache
from edge.recognition.recogniser import Recogniser
from edge.recognition.stills import sole_face
from edge.store.accounts import Accounts
from edge.store.names import clean_name
from edge.vision.photos import decode_photo
from edge.web import uploads
from edge.web.logins import tell
from edge.web.people import PERSON, account_of, back_to, checked, needs_pin, today, typed_permission
from edge.web.site import site, store

pages = Blueprint("enrolment", __name__)
_OPTIONS = {
    "enrol with --same-person": 'tick "These are all of this person"',
    "give --twin": 'tick "A twin of somebody enrolled"',
}


@pages.get("/people/new")
def form() -> str:
    return render_template("new.html", uploads=uploads)


@pages.post("/people/new")
def add() -> ResponseReturnValue:
    name, accounts = clean_name(request.form["name"]), Accounts(store())
    permission, problems = typed_permission(Permission()), list[str]()
    accounts.require_new(name)
    if request.form["source"] == "pin":
        account = accounts.add_without_face(name, replace(permission, pin_alone=True))
    else:
        _require_consent()
        with site().cache() as cache:
            faces = _faces(cache.recogniser, problems)
            with store().transaction():  # so that they are never enrolled without their limits
                accounts.require_new(name)
                _enrol(cache, name, faces, problems)
                account = accounts.named(name)
                accounts.set_permission(account.person.id, checked(account, permission))
                accounts.set_consent(account.person.id, today())
        account = accounts.named(name)
    tell(f"{name} is added.")
    if needs_pin(account):
        tell(accounts.new_pin(account.person.id), "pin")
    return _done(account.person.id, problems)


@pages.post(f"{PERSON}/faces")
def add_faces(number: int) -> ResponseReturnValue:
    consented, problems = account_of(number).consent_day, list[str]()
    if not consented:
        _require_consent()
    with site().cache() as cache:
        faces = _faces(cache.recogniser, problems)
        with store().transaction():  # they may have been erased during the capture
            added = _enrol(cache, account_of(number).person.name, faces, problems)
            Accounts(store()).set_consent(number, consented or today())
    tell(f"Faces added: {added}.")
    return _done(number, problems)


@pages.get("/capture")
def progress() -> Response:
    guide = site().guide
    taken, prompt = (len(guide.taken), guide.prompt) if guide else (0, "One moment")
    return jsonify(prompt=prompt, taken=taken, of=len(POSES))


def _require_consent() -> None:
    if "consent" not in request.form:
        raise InputError("a face is enrolled only with its owner's consent; tick the box for it")


def _faces(recogniser: Recogniser, problems: list[str]) -> Faces:
    if request.form["source"] == "camera":
        site().guide = guide = Guide(recogniser, site().config.door.least_face_share)
        try:
            return guide.capture(borrowed_frames(site().admin, lambda: guide.prompt))
        finally:
            site().guide = None
    faces = {}
    for photo in uploads.files("photos", uploads.MAX_PHOTOS):
        try:
            faces[sole_face(decode_photo(photo.stream)[0], recogniser)] = str(photo.filename)
        except InputError as error:
            problems.append(f"{photo.filename}: {error}")
    return faces


def _enrol(cache: GalleryCache, name: str, faces: Faces, problems: list[str]) -> int:
    options = {option: option in request.form for option in ("twin", "same_person")}
    try:
        added = enrol(
            cache, name, faces, lambda e: problems.append(str(e)), trained=None, **options
        )
    except InputError as error:
        added, problems = 0, [*problems, str(error)]
    if not added:
        raise InputError(_for_the_console("\n".join(problems)) or "they have these faces already")
    return added


def _done(number: int, problems: list[str]) -> ResponseReturnValue:
    for problem in problems:
        tell(f"Left out {_for_the_console(problem)}", "problem")
    return back_to(number)


def _for_the_console(message: str) -> str:
    for option, box in _OPTIONS.items():
        message = message.replace(option, box)
    return message
