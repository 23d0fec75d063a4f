"""The commands that say who may enter, when, and with what."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Unpack

import click

from edge.cli import env
from edge.cli.asking import agrees, secret
from edge.cli.options import (
    TypedTerms,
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
    """Add a guest, who enters by number and PIN alone.

    Their number and their PIN are shown once.
    """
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
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@terms_options
@flag("--sure", help="Accept a last day so long ago that their faces are erased.")
@click.option(
    "--pin-alone/--no-pin-alone", default=None, help="Their number and PIN are enough to enter."
)
@flag("--no-twin", help="Clear the mark that says that somebody else has their face.")
@click.option(
    "--consent",
    metavar="DATE|today|none",
    help="The day on which they agreed. With none, their faces are erased.",
)
@json_option
def access(
    names: tuple[str, ...], sure: bool, no_twin: bool, as_json: bool, **typed: Unpack[TypedTerms]
) -> None:
    """Show or change when people may enter."""
    from edge.admin.people import accounts, bulk
    from edge.admin.people.terms import ErasureError

    terms = env.terms(typed)
    with env.store() as store:
        found = [accounts.find(store, name) for name in names]
        tokens = [each.person.token for each in found]
        if terms:
            limit = env.erases_before() if "last_day" in terms and not sure else None
            try:
                found = bulk.set_terms(store, env.actor(), tokens, terms, limit)
            except ErasureError as error:
                raise UsageError(f"{error}; if it is right, add --sure") from None
        if no_twin:
            found = [accounts.clear_twin(store, env.actor(), token) for token in tokens]
        _show(store, found, as_json)


@foveagate.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@json_option
def suspend(names: tuple[str, ...], as_json: bool) -> None:
    """Refuse people at the door."""
    _set_suspended(names, True, as_json)


@foveagate.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@json_option
def resume(names: tuple[str, ...], as_json: bool) -> None:
    """End people's suspension."""
    _set_suspended(names, False, as_json)


def _set_suspended(names: tuple[str, ...], suspended: bool, as_json: bool) -> None:
    from edge.admin.people import accounts, bulk

    with env.store() as store:
        tokens = [accounts.find(store, name).person.token for name in names]
        changed = bulk.set_terms(store, env.actor(), tokens, {"suspended": suspended}, None)
        _show(store, changed, as_json)


@foveagate.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@flag(
    "--missing",
    help="Make one for everybody who has none, except guests who have used a one-time PIN.",
)
@flag("--last-sheet", help="Replace those of the latest sheet of PINs, if it has been lost.")
@flag("--choose", help="Type one person's PIN yourself, or give it on standard input.")
@once_option
@json_option
def pin(
    names: tuple[str, ...], missing: bool, last_sheet: bool, choose: bool, once: bool, as_json: bool
) -> None:
    """Make new PINs, and show them once.

    A new PIN ends any wait that its owner's wrong tries have caused.
    """
    from edge.admin.people import accounts, bulk

    if bool(names) + missing + last_sheet != 1:
        raise UsageError("pin takes either NAME or --missing or --last-sheet")
    if choose and len(names) != 1:
        raise UsageError("--choose goes with one NAME")
    with env.store() as store:
        found = (
            accounts.awaiting_pins(store) if missing else [accounts.find(store, n) for n in names]
        )
        tokens = bulk.on_last_sheet(store) if last_sheet else [a.person.token for a in found]
        if len(names) == 1:  # which is no sheet, and so does not displace the latest
            chosen = secret("PIN", new=True) if choose else None
            issued = [accounts.new_pin(store, env.actor(), tokens[0], once or None, chosen)]
        else:
            issued = bulk.new_pins(store, env.actor(), tokens, once or None, progress)
    for each in issued:
        tell_pin(each, as_json)
    if any(each.pin_hash and each.faces for each in found):
        note(accounts.UNLEARNED)
    if last_sheet and not issued:
        note("Nobody has a PIN from the latest sheet.")


@foveagate.command()
@click.argument("name")
@click.argument("number", required=False)
@flag("--tap", help="Assign the next card at the reader.")
@flag("--revoke", help="Take away that card, or else all of theirs.")
@flag("--found", help="Assign a card although it was revoked as lost.")
@json_option
def card(
    name: str, number: str | None, tap: bool, revoke: bool, found: bool, as_json: bool
) -> None:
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
            assign = partial(cards.assign, store, env.actor(), account.person.token, number)
            try:
                account = assign(found)
            except cards.LostCardError as error:
                if not agrees(f"The card {number} was revoked as lost. Has it been found?"):
                    raise InputError(f"{error}; if it has been found, add --found") from None
                account = assign(True)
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
    title = name + f" (id {account.member_id})" * bool(account.member_id)
    text = f"{title}: number {number}, PIN {new} (they type {keys}, and Enter)"
    text += "; it works once" * account.pin_once
    result(as_json, {"name": name, "number": number, "pin": new}, text)


def read_back(account: Account, terms: Terms) -> None:
    """Repeats the limits, so that any which were misunderstood are noticed."""
    from edge.admin.people.access_summary import when

    if terms.keys() - {"consent_day"}:
        note(f"Access for {account.person.name}: {when(account)}.")


def tell_obstacle(store: Store, *found: Account) -> None:
    from edge.admin.people.access_summary import summariser

    summarise = summariser(store, env.usable_config(), env.clock()())
    for account in found:
        summary = summarise(account)
        if summary.obstacle:
            note(f"{account.person.name} cannot enter. {summary.obstacle}")
        elif summary.not_today:
            note(f"{account.person.name}: {summary.not_today}")


def _show(store: Store, found: list[Account], as_json: bool) -> None:
    from edge.admin.reports.person_export import account_record

    for account in found:
        result(as_json, account_record(account), _in_words(account))
    if unsuspended := [each for each in found if not each.rules.suspended]:
        tell_obstacle(store, *unsuspended)


def _in_words(account: Account) -> str:
    from edge.admin.people.access_summary import when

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
    return f"{account.person.name}: {'; '.join(filter(None, parts))}"
