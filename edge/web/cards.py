"""A person's cards."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from edge.access.cards import parse_card
from edge.admin.people import cards
from edge.web.people import PERSON, back_to
from edge.web.site import actor, site, store, tell

pages = Blueprint("cards", __name__)


@pages.post(f"{PERSON}/cards")
def assign(token: str) -> ResponseReturnValue:
    typed = request.form.get("card")
    card = cards.tapped_card(site().config, site().admin) if typed is None else parse_card(typed)
    cards.assign(store(), actor(), token, card)
    tell(f"The card {card} is theirs.")
    for remark in cards.policy_remarks(site().config):
        tell(remark, "warning")
    return back_to(token)


@pages.post(f"{PERSON}/cards/revoke")
def revoke(token: str) -> ResponseReturnValue:
    cards.revoke(store(), actor(), token, parse_card(request.form["card"]))
    tell("The card is revoked, and opens nothing from now on.")
    return back_to(token)
