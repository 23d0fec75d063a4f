"""The commands that say who may enter, when, and with what."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

import click

from edge.cli import env
from edge.cli.options import (
    TypedTerms,
    consent_option,
    either,
    flag,
    foveagate,
    json_option,
    namesake_option,
    terms_options,
)
from edge.errors import InputError, UsageError
from edge.terminal import count, note, progress, result

if TYPE_CHECKING:
    from edge.access.rules import Account
    from edge.admin.people.accounts import Issued
    from edge.admin.people.terms import Terms
    from edge.store.store import Store

once_option = flag("--once", help="The PIN opens the door one time only.")


@foveagate.command()
@click.argument("name")
@terms_options
@namesake_option
@once_option
@json_option
def add(name: str, namesake: bool, once: bool, as_json: bool, **typed: Unpack[TypedTerms]) -> None:
    """Add a guest, who enters by number and PIN alone."""
    from edge.admin.people import accounts

    terms = env.terms(typed)
    with env.store(create=True) as store:
        if accounts.named(store, name) and not namesake:
            raise InputError(
                f"{name} is enrolled already; if this is another person, give --namesake"
            )
        issued = accounts.add(store, env.actor(), name, terms, once)
        tell_pin(issued, as_json)
        read_back(issued.account, terms)
        tell_obstacle(store, issued.account)


@foveagate.command()
@click.argument("name")
@terms_options
@flag("--sure", help="Accept a last day so long ago that their faces are erased.")
@click.option("--pin-alone/--no-pin-alone", default=None, help="They may enter without a face.")
@flag("--no-twin", help="Clear the mark that says that somebody else has their face.")
@consent_option
@json_option
def access(
    name: str, sure: bool, no_twin: bool, as_json: bool, **typed: Unpack[TypedTerms]
) -> None:
    """Show or change when a person may enter."""
    from edge.admin.people import accounts
    from edge.admin.people.terms import ErasureError

    terms = env.terms(typed)
    with env.store() as store:
        account = accounts.find(store, name)
        token = account.person.token
        if terms:
            limit = env.erases_before() if "last_day" in terms and not sure else None
            try:
                account = accounts.set_terms(store, env.actor(), token, terms, limit)
            except ErasureError as error:
                raise UsageError(f"{error}; if it is right, add --sure") from None
        if no_twin:
            account = accounts.clear_twin(store, env.actor(), token)
        _show(store, account, as_json)


@foveagate.command()
@click.argument("name")
@json_option
def suspend(name: str, as_json: bool) -> None:
    """Refuse a person at the door."""
    from edge.admin.people import accounts

    with env.store() as store:
        token = accounts.find(store, name).person.token
        _show(store, accounts.suspend(store, env.actor(), token), as_json)


@foveagate.command()
@click.argument("name")
@json_option
def resume(name: str, as_json: bool) -> None:
    """End a person's suspension."""
    from edge.admin.people import accounts

    with env.store() as store:
        token = accounts.find(store, name).person.token
        _show(store, accounts.resume(store, env.actor(), token), as_json)


@foveagate.command()
@click.argument("name", required=False)
@flag("--missing", help="Make one for everybody who has none.")
@once_option
@json_option
def pin(name: str | None, missing: bool, once: bool, as_json: bool) -> None:
    """Make a new PIN, and show it once."""
    from edge.admin.people import accounts

    either("name", "missing", required=True)
    with env.store() as store:
        chosen = accounts.awaiting_pins(store) if name is None else [accounts.find(store, name)]
        for account in progress(chosen, "people"):
            tell_pin(
                accounts.new_pin(store, env.actor(), account.person.token, once or None), as_json
            )
            if account.pin_hash and account.faces:
                note(accounts.UNLEARNED)


@foveagate.command()
@click.argument("name")
@click.argument("number", required=False)
@flag("--tap", help="Assign the next card at the reader.")
@flag("--revoke", help="Take away that card, or else all of theirs.")
@json_option
def card(name: str, number: str | None, tap: bool, revoke: bool, as_json: bool) -> None:
    """List, assign or revoke a person's cards."""
    from edge.access.cards import parse_card
    from edge.admin.people import accounts, cards

    either("number", "tap")
    either("tap", "revoke")
    number = None if number is None else parse_card(number)
    with env.store() as store:
        account = accounts.find(store, name)
        if tap:
            note("Hold the card to the reader.")
            number = cards.tapped_card(env.actor(), env.config(), env.running_door())
            note("\n".join(cards.tap_remarks(store, number)))
        if revoke:
            account = cards.revoke(store, env.actor(), account.person.token, number)
            if account.faces:
                note(accounts.UNLEARNED)
        elif number:
            account = cards.assign(store, env.actor(), account.person.token, number)
    name, held = account.person.name, account.cards
    text = f"{name}: {', '.join(f'card {each}' for each in held) or 'no card'}"
    result(as_json, {"name": name, "cards": held}, text)
    if number and not revoke:
        for remark in cards.policy_remarks(env.usable_config()):
            note(remark)


def tell_pin(issued: Issued, as_json: bool) -> None:
    account, new = issued
    name, number = account.person.name, account.person.number
    keys = issued.entry if account.rules.pin_alone else f"{new} when the door asks"
    text = f"{name}: number {number}, PIN {new} (they type {keys}, and Enter)"
    text += "; it works once" * account.pin_once
    result(as_json, {"name": name, "number": number, "pin": new}, text)


def read_back(account: Account, terms: Terms) -> None:
    """Repeats the limits, so that any which were misunderstood are noticed."""
    from edge.admin.people.access_summary import when

    if terms.keys() - {"consent_day"}:
        note(f"Access for {account.person.name}: {when(account)}.")


def tell_obstacle(store: Store, account: Account) -> None:
    from edge.admin.people.access_summary import summariser

    summary = summariser(store, env.usable_config(), env.clock()())(account)
    if summary.obstacle:
        note(f"{account.person.name} cannot enter. {summary.obstacle}")
    elif summary.not_today:
        note(f"{account.person.name}: {summary.not_today}")


def _show(store: Store, account: Account, as_json: bool) -> None:
    from edge.admin.people.access_summary import when
    from edge.admin.reports.person_export import account_record

    parts = [
        f"number {account.person.number}",
        "suspended" * account.rules.suspended,
        "lapsed" * account.rules.lapsed,
        when(account),
        count(account.faces, "face", "faces"),
        "a twin" * bool(account.person.twin),
        ("has a one-time PIN" if account.pin_once else "has a PIN")
        if account.pin_hash
        else "no PIN",
        count(len(account.cards), "card", "cards") * bool(account.cards),
        "may enter by number and PIN alone" * account.rules.pin_alone,
        f"consent given {account.consent_day}" * bool(account.consent_day),
    ]
    text = f"{account.person.name}: {'; '.join(filter(None, parts))}"
    result(as_json, account_record(account), text)
    if not account.rules.suspended:
        tell_obstacle(store, account)
