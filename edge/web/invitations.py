"""Invitations to enrol at the door: making them, their sheet, and revoking them."""

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.admin.changes import require_admin
from edge.admin.people import invitations
from edge.admin.people.invitations import Invited
from edge.admin.reports.event_log import plain_time, stamp
from edge.admin.reports.invitation_list import csv_lines
from edge.web.site import actor, csv_download, done, login, site, store

MAX_LISTED = 500
pages = Blueprint("invitations", __name__)


@pages.get("/invitations")
def page() -> str:
    return render_template(
        "invitations.html",
        pending=invitations.pending(store(), actor()),
        awaiting=len(invitations.awaiting(store())),
        sheet=_sheet(),
        limits=invitations.limits(store(), site().config),
        how_to_use=invitations.how_to_use(site().config),
        max_listed=MAX_LISTED,
    )


@pages.post("/invitations")
def invite() -> ResponseReturnValue:
    """Invites the chosen people, or else everybody who has no way in."""
    tokens = request.form.getlist("person") or [
        each.person.token for each in invitations.awaiting(store())
    ]
    days = request.form.get("days", invitations.DAYS, int)
    invited = invitations.invite_all(store(), actor(), tokens, days)
    login().held["invitations"] = _sheet() + invited
    return redirect(url_for(".page"), 303)


@pages.get("/invitations.csv")
def download() -> Response:
    require_admin(actor())
    lines = csv_lines(_sheet(), site().config.clock.zone)
    return csv_download(lines, "invitations.csv")


@pages.post("/invitations/close")
def close() -> ResponseReturnValue:
    require_admin(actor())
    login().held.pop("invitations", None)
    return redirect(url_for(".page"), 303)


@pages.post("/invitations/revoke")
def revoke() -> ResponseReturnValue:
    require_admin(actor())
    had_one = invitations.revoke(store(), actor(), request.form["person"])
    return done(
        "The invitation is revoked." if had_one else "It was used or revoked already.", ".page"
    )


@pages.app_template_global()
def invitation_ends(token: str) -> str | None:
    until = invitations.valid_until(store(), token)
    return invitation_time(until) if until else None


@pages.app_template_filter()
def invitation_time(until: float) -> str:
    return plain_time(stamp(until, site().config.clock.zone))[:16]


def _sheet() -> list[Invited]:
    """The new codes outlast a reload, or a printer that fails, for as long as they work."""
    return invitations.still_valid(store(), login().held.get("invitations", []))
