"""The page for the API's tokens and the webhooks."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from edge.access.rules import parse_day
from edge.admin.integrations import tokens, webhooks
from edge.store.records.subjects import EventType, Scope
from edge.web.confirming import require_password
from edge.web.site import actor, done, login, site, store, today

pages = Blueprint("integrations", __name__)


@pages.get("/integrations")
def page() -> str:
    made = tokens.listed(store(), actor())
    return render_template(
        "integrations.html",
        tokens=[(each.name, tokens.in_words(each, today())) for each in made],
        webhooks=webhooks.listed(store(), actor(), site().config.clock.zone),
        secret=login().held.pop("secret", None),
        scopes=tokens.SCOPES,
        is_on_network=site().config.web.lan,
    )


@pages.post("/tokens")
def make_token() -> ResponseReturnValue:
    require_password()
    name, until = request.form["name"], request.form.get("until")
    scopes = [each for each in Scope if each in request.form.getlist("scope")]
    made = tokens.make(store(), actor(), name, scopes, today(), parse_day(until) if until else None)
    login().held["secret"] = f"The token {name}", made
    return done("The token is made.", ".page")


@pages.post("/tokens/revoke")
def revoke_token() -> ResponseReturnValue:
    tokens.revoke(store(), actor(), name := request.form["name"])
    return done(f"The token {name} no longer works.", ".page")


@pages.post("/webhooks")
def add_webhook() -> ResponseReturnValue:
    require_password()
    name, url = request.form["name"], request.form.get("url", "")
    types = [each for each in EventType if each in request.form.getlist("type")]
    secret = webhooks.add(store(), actor(), name, url, types, "names" in request.form)
    login().held["secret"] = f"The secret with which {name} checks each message", secret
    return done("The webhook is added.", ".page")


@pages.post("/webhooks/test")
def test_webhook() -> ResponseReturnValue:
    webhooks.send_test(store(), actor(), name := request.form["name"], site().config.clock.zone)
    return done(f"{name} has accepted the test.", ".page")


@pages.post("/webhooks/remove")
def remove_webhook() -> ResponseReturnValue:
    webhooks.remove(store(), actor(), name := request.form["name"])
    return done(f"The webhook {name} is removed.", ".page")
