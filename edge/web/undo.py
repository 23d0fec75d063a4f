"""Undoing a change, in two steps: see what will change, and then agree."""

import secrets

from flask import Blueprint, abort, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.admin import undo
from edge.admin.changes import require_admin
from edge.admin.reports import audit, event_log
from edge.hardware.clock import local_time
from edge.web.confirming import Pending, after_password
from edge.web.site import actor, done, login, site, store

CHANGE = "/undo/<int(max=999999999999):id>"
pages = Blueprint("undo", __name__)


@pages.get(CHANGE)
def preview(id: int) -> str:
    plan, ticket = undo.plan(store(), actor(), id), secrets.token_hex(8)
    login().held["undo"] = plan, ticket
    return render_template(
        "undo.html",
        plan=plan,
        ticket=ticket,
        made=local_time(plan.change.time, site().config.clock.zone),
        person=event_log.whose(plan.change),
        words=audit.in_words(plan.change),
    )


@pages.post(CHANGE)
def apply(id: int) -> ResponseReturnValue:
    require_admin(actor())
    plan, ticket = login().held.pop("undo", (None, None))
    if not plan or request.form["ticket"] != ticket:
        abort(409, "This preview is out of date. Reload the page.")

    def act() -> ResponseReturnValue:
        return done("\n".join(["It is undone.", *undo.undo(store(), actor(), plan)]), "more.trail")

    if grants := plan.preview.grants:
        return after_password(Pending("Undo this?", act, url_for("more.trail"), (), grants))
    return act()
