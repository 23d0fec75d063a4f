"""Who is enrolled, and each one's access."""

import io
from dataclasses import replace
from datetime import date

from flask import Blueprint, Response, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from edge.access.hours import parse_hours
from edge.access.permission import Permission, parse_day
from edge.admin.reports import export_person
from edge.errors import InputError
from edge.hardware.clock import local_now
from edge.store import removals
from edge.store.accounts import Account, Accounts
from edge.store.events import Events, Filter
from edge.web import uploads
from edge.web.events import rows_of
from edge.web.logins import tell
from edge.web.site import site, store

PAGE = 50
PERSON = "/people/<int(max=999999999):number>"
pages = Blueprint("people", __name__)


@pages.get("/people")
def everybody() -> str:
    search, page = request.args.get("search", ""), request.args.get("page", 0, int) % 10**6
    found = Accounts(store()).search(search, PAGE + 1, page * PAGE)
    return render_template(
        "people.html",
        accounts=found[:PAGE],
        search=search,
        page=page,
        more=len(found) > PAGE,
        today=today(),
        needs_pin=needs_pin,
    )


@pages.get(PERSON)
def person(number: int) -> str:
    return render_template(
        "person.html",
        account=account_of(number),
        events=rows_of(Events(store()).newest(Filter(person=number), 5)),
        today=today(),
        needs_pin=needs_pin,
        face_days=site().config.retention.face_days,
        uploads=uploads,
        editable=editable,
    )


@pages.get(f"{PERSON}/faces/<int:place>.jpg")
def face(number: int, place: int) -> Response:
    faces = store().faces(account_of(number).person.name)
    return Response(faces[place] if place < len(faces) else abort(404), mimetype="image/jpeg")


@pages.post(f"{PERSON}/access")
def access(number: int) -> ResponseReturnValue:
    accounts, consent = Accounts(store()), typed_day("consent")

    def change() -> None:
        if request.form["shown"] != editable(account := account_of(number)):
            raise InputError("their access has changed since this page was opened; reload it")
        accounts.set_permission(number, checked(account, typed_permission(account.permission)))
        accounts.set_consent(number, consent)

    store().with_disk_reserve(change)
    tell("Saved.")
    return back_to(number)


@pages.post(f"{PERSON}/suspension")
def suspension(number: int) -> ResponseReturnValue:
    suspended = request.form["suspended"] == "yes"

    def change() -> None:
        permission = replace(account_of(number).permission, suspended=suspended)
        Accounts(store()).set_permission(number, permission)

    store().with_disk_reserve(change)
    tell("Suspended. The door refuses them from now on." if suspended else "No longer suspended.")
    return back_to(number)


@pages.post(f"{PERSON}/pin")
def pin(number: int) -> ResponseReturnValue:
    tell(Accounts(store()).new_pin(number), "pin")
    return back_to(number)


@pages.get(f"{PERSON}/export")
def export(number: int) -> Response:
    file = io.BytesIO()
    export_person(store(), account_of(number), site().config.clock.zone, file)
    file.seek(0)
    return send_file(file, as_attachment=True, download_name=f"person-{number}.zip")


@pages.post(f"{PERSON}/erase")
def erase(number: int) -> ResponseReturnValue:
    name = account_of(number).person.name
    removals.remove(store(), name)
    tell(f"{name} is erased.")
    return redirect(url_for(".everybody"), 303)


@pages.post(f"{PERSON}/erase-faces")
def erase_faces(number: int) -> ResponseReturnValue:
    removals.erase_faces(store(), account_of(number).person.name)
    tell("Their faces are erased. To let them in, allow their number and PIN alone.")
    return back_to(number)


def checked(account: Account, permission: Permission) -> Permission:
    if account.would_lose_faces(permission, site().config.retention.erases_before(today())):
        raise InputError("that last day is so long ago that their faces would be erased at once")
    return permission


def editable(account: Account) -> str:
    """What the access form shows, so that an old page cannot lift a newer limit."""
    return repr((replace(account.permission, suspended=False), account.consent_day))


def account_of(number: int) -> Account:
    return Accounts(store()).numbered(number) or abort(404, "Nobody has that number.")


def back_to(number: int) -> ResponseReturnValue:
    return redirect(url_for("people.person", number=number), 303)


def needs_pin(account: Account) -> bool:
    return site().config.asks_for_pins or account.relies_on_pin


def today() -> date:
    return local_now(site().config.clock.zone).date()


def typed_day(field: str) -> date | None:
    return parse_day(typed) if (typed := request.form.get(field, "").strip()) else None


def typed_permission(before: Permission) -> Permission:
    hours = request.form.get("hours", "").strip()
    return replace(
        before,
        hours=parse_hours(hours) if hours else None,
        first_day=typed_day("first_day"),
        last_day=typed_day("last_day"),
        pin_alone="pin_alone" in request.form,
    )
