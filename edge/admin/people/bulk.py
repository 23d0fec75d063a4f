"""Finds many people, and changes them in one step that can be undone."""

from collections.abc import Callable, Sequence
from datetime import date
from hashlib import sha256
from typing import Literal, NamedTuple, TypeAlias, TypeVar, get_args

from edge.access.rules import Account
from edge.admin.actors import Actor
from edge.admin.changes import Progress, account_of, no_progress, require_editor, revoking
from edge.admin.people import accounts
from edge.admin.people.access_summary import AccessSummary
from edge.admin.people.accounts import Issued
from edge.admin.people.terms import Terms, apply_terms, group_named
from edge.errors import InputError
from edge.store.store import Store

Condition: TypeAlias = Literal["no_face", "no_way_in", "lapsed"]
CONDITIONS: tuple[Condition, ...] = get_args(Condition)
Key = TypeVar("Key")
_SHEET = "sheet_of_pins"


class Search(NamedTuple):
    text: str = ""  # parts of a name, or a number, an id or a card
    group: str = ""
    conditions: tuple[Condition, ...] = ()


def search(
    store: Store,
    summarise: Callable[[Account], AccessSummary],
    wanted: Search,
    limit: int = -1,
    offset: int = 0,
) -> tuple[list[Account], int]:
    """Gives a page of those who fit every part of the search, and how many do in all."""
    if not (wanted.group or wanted.conditions):
        return accounts.search(store, wanted.text, limit, offset)
    group = group_named(store, wanted.group) if wanted.group else None
    tests: dict[Condition, Callable[[Account], object]] = {
        "no_face": lambda account: not account.faces,
        "no_way_in": lambda account: summarise(account).obstacle,
        "lapsed": lambda account: account.rules.lapsed,
    }
    found = [
        each
        for each in store.people.search(wanted.text, -1)
        if not wanted.group or (group in each.groups if group else not each.groups)
        if all(tests[condition](each) for condition in wanted.conditions)
    ]
    return found[offset : None if limit < 0 else offset + limit], len(found)


def set_terms(
    store: Store, actor: Actor, tokens: Sequence[str], terms: Terms, erases_before: date | None
) -> list[Account]:
    """Changes all of them, or none."""

    def change() -> list[Account]:
        for token in dict.fromkeys(tokens):
            account = account_of(store, token)
            try:
                apply_terms(store, actor, account, terms, erases_before)
            except InputError as error:
                raise type(error)(f"{account.person.name}: {error}") from None
        return store.people.among(tokens)

    return revoking(store, actor, change)


def new_pins(
    store: Store,
    actor: Actor,
    tokens: Sequence[str],
    once: bool | None = None,
    progress: Progress = no_progress,
) -> list[Issued]:
    """Makes a sheet of PINs. Without `once`, each is of the same kind as the one it replaces."""
    require_editor(store, actor)  # before the slow part
    pins = make_pins(list(dict.fromkeys(tokens)), progress)

    def change() -> list[Issued]:
        issued = [
            Issued(accounts.write_pin(store, actor, token, pin_hash, once), pin)
            for token, (pin, pin_hash) in pins.items()
        ]
        keep_sheet(store, issued)
        return issued

    return revoking(store, actor, change) if pins else []


def make_pins(keys: list[Key], progress: Progress) -> dict[Key, tuple[str, str]]:
    """Gives a PIN and its hash for each key. It is slow, so call it before a transaction."""
    from edge.recognition.workers import on_every_core

    made = on_every_core(lambda key: (key, accounts.make_pin()), keys)
    return dict(progress(made, "PINs", len(keys)))


def keep_sheet(store: Store, issued: list[Issued]) -> None:
    """Notes who is on the latest sheet, though not their PINs, in case the sheet is lost."""
    if issued:
        owners = {account.person.token: _pin_digest(account) for account, _ in issued}
        store.settings.set_local(_SHEET, owners)


def on_last_sheet(store: Store) -> list[str]:
    """Gives the tokens of those who still have the PIN that the latest sheet showed."""
    owners = store.settings.get(_SHEET, {})
    found = store.people.among(owners)
    return [each.person.token for each in found if owners[each.person.token] == _pin_digest(each)]


def _pin_digest(account: Account) -> str:
    return sha256(str(account.pin_hash).encode()).hexdigest()[:16]
