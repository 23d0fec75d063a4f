"""The commands that say who may enter, when, and with what."""

from argparse import Namespace

from edge.access.rules import Account
from edge.admin import people
from edge.admin.people import Issued
from edge.admin.reports import account_record
from edge.admin.standing import when
from edge.admin.terms import ErasureError, Terms, parse_terms
from edge.cli.context import actor, erases_before, standing_of, store_of, today
from edge.errors import UsageError
from edge.store.store import Store
from edge.terminal import count, note, progress, result


def access(arguments: Namespace) -> int:
    with store_of(arguments, create=False) as store:
        account = store.people.require(arguments.name)
        token = account.person.token
        if terms := typed_terms(store, arguments, arguments.start):
            limit = erases_before(arguments) if "last_day" in terms and not arguments.sure else None
            try:
                account = people.set_terms(store, actor(), token, terms, limit)
            except ErasureError as error:
                raise UsageError(f"{error}; if it is right, add --sure") from None
        if arguments.no_twin:
            account = people.clear_twin(store, actor(), token)
        _show(store, account, arguments)
    return 0


def suspend(arguments: Namespace) -> int:
    with store_of(arguments, create=False) as store:
        token = store.people.require(arguments.name).person.token
        _show(store, people.suspend(store, actor(), token), arguments)
    return 0


def resume(arguments: Namespace) -> int:
    with store_of(arguments, create=False) as store:
        token = store.people.require(arguments.name).person.token
        _show(store, people.resume(store, actor(), token), arguments)
    return 0


def add(arguments: Namespace) -> int:
    with store_of(arguments, create=False) as store:  # so that a slip makes no store
        terms = typed_terms(store, arguments, arguments.start)
    with store_of(arguments, create=True) as store:
        issued = people.add(store, actor(), arguments.name, terms, arguments.once)
        tell_pin(issued, arguments.json)
        read_back(issued.account, terms)
        tell_obstacle(store, issued.account, arguments)
    return 0


def pin(arguments: Namespace) -> int:
    if bool(arguments.name) == arguments.missing:
        raise UsageError("pin takes either NAME or --missing")
    with store_of(arguments, create=False) as store:
        if arguments.missing:
            chosen = people.awaiting_pins(store)
        else:
            chosen = [store.people.require(arguments.name)]
        for account in progress(chosen, "people"):
            issued = people.new_pin(store, actor(), account.person.token, arguments.once or None)
            tell_pin(issued, arguments.json)
    return 0


def typed_terms(store: Store, arguments: Namespace, start: str | None) -> Terms:
    consent = getattr(arguments, "consent", None)
    return parse_terms(
        store,
        today(arguments),
        hours=arguments.hours,
        start=start,
        end=arguments.end,
        groups=arguments.groups,
        consent=consent,
        pin_alone=getattr(arguments, "pin_alone", None),
    )


def tell_pin(issued: Issued, as_json: bool) -> None:
    account, new = issued
    name, number = account.person.name, account.person.number
    keys = issued.entry if account.rules.pin_alone else f"{new} when the door asks"
    text = f"{name}: number {number}, PIN {new} (they type {keys}, and Enter)"
    text += "; it works once" * account.pin_once
    result(as_json, {"name": name, "number": number, "pin": new}, text)


def read_back(account: Account, terms: Terms) -> None:
    """So that limits which were understood otherwise than they were meant are noticed."""
    if terms.keys() - {"consent_day"}:
        note(f"Access for {account.person.name}: {when(account)}.")


def tell_obstacle(store: Store, account: Account, arguments: Namespace) -> None:
    if obstacle := standing_of(store, arguments)(account).obstacle:
        note(f"{account.person.name} cannot enter. {obstacle}")


def _show(store: Store, account: Account, arguments: Namespace) -> None:
    parts = [
        f"number {account.person.number}",
        "suspended" * account.rules.suspended,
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
    result(arguments.json, account_record(account), text)
    if not account.rules.suspended:
        tell_obstacle(store, account, arguments)
