"""Who is enrolled, and each one's access."""

import io
import math
from collections.abc import Callable
from datetime import date
from typing import Any

from flask import (
    Blueprint,
    Response,
    abort,
    current_app,
    redirect,
    render_template,
    request,
    send_file,
    url_for,
)
from flask.typing import ResponseReturnValue

from edge.access.rules import Account
from edge.admin import changes
from edge.admin.people import access_summary, accounts, bulk, faces, terms
from edge.admin.reports.person_export import export_person
from edge.admin.site import doors, groups
from edge.errors import InputError
from edge.hardware.clock import Clock
from edge.store.events import Filter
from edge.web import uploads
from edge.web.events import latest
from edge.web.site import actor, by_script, done, login, site, store, tell, today

PAGE, MAX_PAGE = 50, 1_000_000
PERSON = "/people/<token>"  # a restore can give their number to somebody else
pages = Blueprint("people", __name__)


@pages.get("/people")
def everybody() -> str:
    summarise, search = summariser(), typed_search()
    page = min(max(request.args.get("page", 1, int), 1), MAX_PAGE)
    found, total = bulk.search(store(), summarise, search, PAGE, (page - 1) * PAGE)
    if page > (last := math.ceil(total / PAGE) or 1):
        found, page = bulk.search(store(), summarise, search, PAGE, (last - 1) * PAGE)[0], last
    return render_template(
        "people.html",
        accounts=found,
        total=total,
        search=search,
        query=search_query(),
        groups=list(groups.sizes(store())),
        page=page,
        last=last,
        summarise=summarise,
    )


@pages.get(PERSON)
def person(token: str) -> str:
    account, config = account_of(token), site().config
    return render_template(
        "person.html",
        account=account,
        summary=summariser()(account),
        issued=None if by_script() else login().held.pop(f"pin {token}", None),
        faces=accounts.faces_of(store(), token),
        enrolment_fault=faces.enrolment_fault(store(), token),
        events=latest(Filter(person=token)),
        face_days=config.retention.face_days,
        consent=None if account.consent_day else access_summary.consent_text(config),
        shown=terms.shown(account),
        uploads=uploads,
        at_several_doors=doors.place(store()).is_in_a_site,
    )


@pages.get(f"{PERSON}/portrait.jpg", defaults={"id": None})
@pages.get(f"{PERSON}/faces/<int(max=999999999999):id>.jpg")
def face(token: str, id: int | None) -> Response:
    found = accounts.face_of(store(), token, id)
    return Response(found.crop if found else abort(404), mimetype="image/jpeg")


@pages.post(f"{PERSON}/access")
def access(token: str) -> ResponseReturnValue:
    before = account_of(token)
    # An empty field withdraws nothing from somebody whom an earlier version enrolled without a day.
    consent = _typed("consent") if before.consent_day or request.form.get("consent") else None
    typed = typed_terms(consent=consent, pin_alone="pin_alone" in request.form)
    shown = request.form["shown"]
    account = accounts.set_terms(store(), actor(), token, typed, erases_before(), shown)
    tell(f"Saved. When they may enter: {access_summary.when(account)}.")
    if before.faces and not account.faces:
        tell("Their consent is withdrawn, so their faces are erased.", "warning")
    return back_to(token)


@pages.post(f"{PERSON}/suspend")
def suspend(token: str) -> ResponseReturnValue:
    accounts.suspend(store(), actor(), token)
    tell("Suspended. The door refuses them from now on.")
    return back_to(token)


@pages.post(f"{PERSON}/resume")
def resume(token: str) -> ResponseReturnValue:
    accounts.resume(store(), actor(), token)
    tell("They are no longer suspended.")
    return back_to(token)


@pages.post(f"{PERSON}/pin")
def pin(token: str) -> ResponseReturnValue:
    before = account_of(token)
    chosen = request.form.get("chosen") or None
    show_once(accounts.new_pin(store(), actor(), token, "once" in request.form, chosen))
    if before.pin_hash and before.faces:
        tell(accounts.UNLEARNED, "info")
    return back_to(token)


@pages.post(f"{PERSON}/name")
def rename(token: str) -> ResponseReturnValue:
    account = accounts.rename(store(), actor(), token, request.form["name"])
    tell(f"Their name is now {account.person.name}.")
    return back_to(token)


@pages.post(f"{PERSON}/clear-twin")
def clear_twin(token: str) -> ResponseReturnValue:
    accounts.clear_twin(store(), actor(), token)
    tell("They are no longer marked as a twin.")
    return back_to(token)


@pages.post(f"{PERSON}/export")
def export(token: str) -> Response:
    file, number = io.BytesIO(), account_of(token).person.number
    export_person(store(), actor(), token, site().config.clock.zone, file)
    file.seek(0)
    return send_file(file, as_attachment=True, download_name=f"person-{number}.zip")


@pages.post(f"{PERSON}/faces/<int(max=999999999999):id>/remove")
def remove_face(token: str, id: int) -> ResponseReturnValue:
    with site().recogniser() as recogniser:
        faces.remove_face(store(), actor(), token, id, recogniser)
    tell("That face is erased.")
    return back_to(token)


@pages.post(f"{PERSON}/remove-learned")
def remove_learned(token: str) -> ResponseReturnValue:
    with site().recogniser() as recogniser:
        faces.remove_learned(store(), actor(), token, recogniser)
    tell("The faces that the door had learned are erased.")
    return back_to(token)


@pages.post(f"{PERSON}/erase-faces")
def erase_faces(token: str) -> ResponseReturnValue:
    accounts.erase_faces(store(), actor(), token)
    tell("Their faces are erased.")
    return back_to(token)


@pages.post(f"{PERSON}/erase")
def erase(token: str) -> ResponseReturnValue:
    name = account_of(token).person.name
    accounts.remove(store(), actor(), token)
    return done(f"{name} is erased.", ".everybody")


def account_of(token: str) -> Account:
    try:
        return changes.account_of(store(), token)
    except changes.NoSuchPersonError:
        abort(404, "This person is no longer enrolled.")


def back_to(token: str) -> ResponseReturnValue:
    return redirect(url_for("people.person", token=token), 303)


def show_once(issued: accounts.Issued) -> None:
    """Shows a new PIN on that person's own page, and no other."""
    login().held[f"pin {issued.account.person.token}"] = issued


def typed_search() -> bulk.Search:
    typed = request.args
    conditions = tuple(each for each in bulk.CONDITIONS if each in typed.getlist("only"))
    return bulk.Search(typed.get("search", "").strip(), typed.get("group", ""), conditions)


def search_query() -> dict[str, Any]:
    """Gives the arguments with which an address keeps this request's search."""
    text, group, conditions = typed_search()
    return {"search": text or None, "group": group or None, "only": conditions}


@pages.app_errorhandler(terms.ErasureError)
def _with_remedy(error: terms.ErasureError) -> ResponseReturnValue:
    return current_app.handle_user_exception(
        InputError(f"{error}; if it is right, first erase their faces on their page")
    )


def erases_before() -> date:
    return site().config.retention.erases_before(today())


def typed_terms(
    consent: str | None = None, pin_alone: bool | None = None, groups: list[str] | None = None
) -> terms.Terms:
    """Gives these, with the form's hours and its first and last day."""
    return terms.parse_terms(
        store(),
        today(),
        hours=_typed("hours"),
        start=_typed_moment("first"),
        end=_typed_moment("last"),
        groups=groups,
        consent=consent,
        pin_alone=pin_alone,
    )


def _typed(field: str) -> str:
    return request.form.get(field, "").strip() or "none"


def _typed_moment(end: str) -> str:
    day, time = _typed(f"{end}_day"), request.form.get(f"{end}_time", "").strip()
    if time and day == "none":
        raise InputError(f"the time {time} needs a date; fill in the {end} day")
    return f"{day} {time}"


def summariser() -> Callable[[Account], access_summary.AccessSummary]:
    return access_summary.summariser(store(), site().config, Clock(site().config.clock)())
