"""A person's cards."""

from flask import Blueprint, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.access.cards import parse_card
from edge.admin.changes import require_admin
from edge.admin.people import accounts, cards
from edge.web.people import PERSON, account_of, back_to
from edge.web.site import actor, login, site, store, tell

pages = Blueprint("cards", __name__)


@pages.app_context_processor
def _tap_seconds() -> dict[str, int]:
    return {"tap_seconds": cards.TAP_SECONDS}


@pages.post(f"{PERSON}/cards")
def assign(token: str) -> ResponseReturnValue:
    return _give(token, parse_card(request.form["card"]))


@pages.post(f"{PERSON}/cards/tap")
def tap(token: str) -> ResponseReturnValue:
    """Answers at once. The page asks again for as long as it is open and waiting."""
    if not (card := cards.poll_reader(actor(), site().config, site().admin, token)):
        return jsonify({})
    response = _give(token, card)
    seen, *mismatches = cards.tap_remarks(store(), card)
    tell(seen, "info")
    for remark in mismatches:
        tell(remark, "warning")
    return response


@pages.get(f"{PERSON}/cards/found")
def found(token: str) -> ResponseReturnValue:
    require_admin(actor())
    if not (card := login().held.pop(f"lost card {token}", None)):
        return back_to(token)
    return render_template("card_found.html", account=account_of(token), card=card)


@pages.post(f"{PERSON}/cards/revoke")
def revoke(token: str) -> ResponseReturnValue:
    account = cards.revoke(store(), actor(), token, parse_card(request.form["card"]))
    tell("The card is revoked, and opens nothing from now on.")
    if account.faces:
        tell(accounts.UNLEARNED, "info")
    return back_to(token)


def _give(token: str, card: str) -> ResponseReturnValue:
    try:
        cards.assign(store(), actor(), token, card, "found" in request.form)
    except cards.LostCardError:
        login().held[f"lost card {token}"] = card
        return redirect(url_for(".found", token=token), 303)
    tell(f"The card {card} is theirs.")
    for remark in cards.policy_remarks(site().config):
        tell(remark, "warning")
    return back_to(token)
