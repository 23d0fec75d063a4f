"""Groups, holidays and closure dates, and each person's groups."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from edge.access.hours import parse_optional_hours
from edge.access.rules import Group, parse_day
from edge.admin.people import accounts
from edge.admin.people.terms import parse_terms, shown
from edge.admin.site import groups
from edge.errors import InputError
from edge.web.people import PERSON, back_to
from edge.web.site import actor, done, store, tell, today

pages = Blueprint("groups", __name__)
pages.add_app_template_global(shown, "terms_shown")


@pages.app_template_global()
def all_groups() -> list[Group]:
    return list(groups.sizes(store()))


@pages.get("/groups")
def page() -> str:
    sizes, doors, calendar = groups.overview(store(), actor())
    return render_template(
        "groups.html",
        sizes=sizes,
        doors=doors,
        calendar=calendar,
        holidays=groups.coming_holidays(calendar, today()),
    )


@pages.post("/groups")
def save() -> ResponseReturnValue:
    form, old = request.form, request.form.get("group")
    terms = groups.GroupTerms(
        hours=parse_optional_hours(form["hours"]),
        on_holidays="on_holidays" in form,
        on_closures="on_closures" in form,
    )
    if old:
        terms["name"] = form["name"]
    if "where" in form:
        chosen = form.getlist("door")
        if form["where"] == "some" and not chosen:
            raise InputError("tick at least one door")
        terms["doors"] = frozenset(chosen) if form["where"] == "some" else None
    group = groups.save_group(store(), actor(), old or form["name"], terms, new=not old)
    return done(f"{group.name}: {groups.group_in_words(store(), group)}.", ".page")


@pages.post("/groups/remove")
def remove() -> ResponseReturnValue:
    groups.remove_group(store(), actor(), request.form["group"])
    return done("The group is removed.", ".page")


@pages.post("/holidays")
def holidays() -> ResponseReturnValue:
    groups.set_country(store(), actor(), request.form["country"], request.form["region"])
    return done("The public holidays are saved.", ".page")


@pages.post("/closures")
def close() -> ResponseReturnValue:
    first, last = request.form["first_day"], request.form["last_day"]
    groups.close(store(), actor(), parse_day(first), parse_day(last or first))
    return done("The closure is saved.", ".page")


@pages.post("/closures/remove")
def reopen() -> ResponseReturnValue:
    groups.reopen(store(), actor(), *(parse_day(request.form[key]) for key in ("first", "last")))
    return done("The closure is taken away.", ".page")


@pages.post(f"{PERSON}/groups")
def membership(token: str) -> ResponseReturnValue:
    terms = parse_terms(store(), today(), groups=request.form.getlist("group"))
    saved = accounts.set_terms(store(), actor(), token, terms, None, request.form["shown"])
    tell("Saved." if saved.groups else "They are in no group, so only their own limits apply.")
    return back_to(token)
