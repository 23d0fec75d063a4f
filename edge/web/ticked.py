"""Changes the people who are ticked on the People page."""

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from edge.admin.changes import require_editor
from edge.admin.people import bulk
from edge.admin.people.terms import Terms, parse_terms
from edge.errors import InputError
from edge.web.members import counted, show_sheet
from edge.web.people import erases_before, search_query, summariser, typed_search
from edge.web.site import actor, store, tell, today

pages = Blueprint("ticked", __name__)


@pages.post("/people")
def change() -> ResponseReturnValue:
    require_editor(store(), actor())
    tokens = _ticked()
    if request.form["change"] == "pin":
        return show_sheet(bulk.new_pins(store(), actor(), tokens, progress=counted))
    changed = len(bulk.set_terms(store(), actor(), tokens, _terms(), erases_before()))
    tell("One person is changed." if changed == 1 else f"{changed:,} people are changed.")
    return redirect(url_for("people.everybody", **search_query()), 303)


def _ticked() -> list[str]:
    tokens = request.form.getlist("ticked")
    if "all" in request.form:
        found, total = bulk.search(store(), summariser(), typed_search())
        if str(total) != request.form["all"]:
            raise InputError("other people fit this search by now; reload the page")
        tokens = [each.person.token for each in found]
    if not tokens:
        raise InputError("tick somebody first")
    return tokens


def _terms() -> Terms:
    """An empty field is refused, so that no limit is lifted by a slip."""
    match change := request.form["change"]:
        case "suspend" | "resume":
            return Terms(suspended=change == "suspend")
        case "no_last_day":
            return parse_terms(store(), today(), end="none")
        case "last_day" if day := request.form["last_day"]:
            return parse_terms(store(), today(), end=day)
        case "group" if group := request.form["group"]:
            return parse_terms(store(), today(), groups=[group])
    raise InputError(f"choose the {'group' if change == 'group' else 'last day'} first")
