"""The page that shows what a change will do, and asks for the admin's password again."""

import secrets
from collections.abc import Callable, Sequence
from typing import NamedTuple

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.admin.changes import require_admin
from edge.admin.settings.plans import Difference
from edge.admin.system import logins
from edge.web.login import source
from edge.web.site import actor, login, store

pages = Blueprint("confirming", __name__)


class Pending(NamedTuple):
    title: str
    act: Callable[[], ResponseReturnValue]
    back: str  # the address to which Cancel leads
    differences: Sequence[Difference] = ()
    warnings: Sequence[str] = ()


def after_password(pending: Pending) -> ResponseReturnValue:
    require_admin(actor())
    login().held["pending"] = pending, (ticket := secrets.token_hex())
    return redirect(url_for("confirming.page", ticket=ticket), 303)


def require_password() -> None:
    """Checks the field `own_password`, in a form that needs no page to show what it will do."""
    logins.confirm(store(), actor(), request.form.get("own_password", ""), *source())


@pages.get("/confirm")
def page() -> str:
    return render_template("confirm.html", pending=_held())


@pages.post("/confirm")
def confirm() -> ResponseReturnValue:
    pending = _held()
    logins.confirm(store(), actor(), request.form["password"], *source())
    answer = pending.act()
    login().held.pop("pending", None)
    return answer


def _held() -> Pending:
    """The ticket keeps a page in another tab from confirming a change that it does not show."""
    require_admin(actor())
    pending, ticket = login().held.get("pending", (None, None))
    if not pending or ticket != request.args.get("ticket"):
        abort(404, "This change is no longer waiting. Go back, and look at the settings again.")
    return pending
