"""Changing people, in every way that needs no recogniser."""

import secrets
from datetime import date
from typing import NamedTuple

from edge.access.keypad import PIN_DIGITS
from edge.access.rules import Account, Rules
from edge.admin.actors import Actor
from edge.admin.changes import NoSuchPersonError, account_of, editing, require_admin, revoking
from edge.admin.people.terms import Terms, apply_terms, rules_in_words, rules_under
from edge.admin.people.terms import shown as terms_shown
from edge.errors import InputError
from edge.store import hashing
from edge.store.audit import Action, AuditFilter
from edge.store.faces import StoredFace
from edge.store.names import clean_name
from edge.store.store import Store

_ONCE = "works once"


class Issued(NamedTuple):
    account: Account
    pin: str  # this is the only time that it can be read

    @property
    def entry(self) -> str:
        """All that they type before Enter, if they have no face or card to say who they are."""
        return f"{self.account.person.number} {self.pin}"


def find(store: Store, typed: str) -> Account:
    """Every command and form that takes a person's name finds them here."""
    if account := store.people.named(typed):
        return account
    raise NoSuchPersonError(f"{typed}: nobody of that name is enrolled in {store.folder}")


def find_or_none(store: Store, typed: str) -> Account | None:
    try:
        return find(store, typed)
    except NoSuchPersonError:
        return None


def count(store: Store, text: str = "") -> int:
    return store.people.count(text)


def faces_of(store: Store, token: str) -> list[StoredFace]:
    return store.faces.of(token)


def face_of(store: Store, token: str, face_id: int | None) -> StoredFace | None:
    """Without an id it gives their first enrolled face, which serves as their portrait."""
    if face_id is None:
        return next(iter(store.faces.enrolled(token)), None)
    return store.faces.get(token, face_id)


def erasure_is_pending(store: Store) -> bool:
    """Erased data stays on the disk for as long as another program is reading the store."""
    return bool(store.erasures.pending())


def search(store: Store, text: str, limit: int, offset: int = 0) -> tuple[list[Account], int]:
    """A page of those who match, and how many do in all."""
    with store.snapshot():
        return store.people.search(text, limit, offset), store.people.count(text)


def add(store: Store, actor: Actor, name: str, terms: Terms, once: bool = False) -> Issued:
    """A guest, who enters by number and PIN alone unless `terms` say otherwise."""
    pin, pin_hash = make_pin()
    with editing(store, actor):
        token = write_person(store, actor, name, Terms(pin_alone=True) | terms)
        return Issued(write_pin(store, actor, token, pin_hash, once), pin)


def write_person(
    store: Store, actor: Actor, name: str, terms: Terms, member_id: str | None = None
) -> str:
    """Adds them with their limits, in the caller's transaction, and gives their token."""
    person = store.people.add(name, rules_under(terms, Rules()), member_id)
    account = account_of(store, person.token)
    store.audit.add(
        actor.name, Action.ADDED, account.person.token, rules_in_words(account, account.rules)
    )
    apply_terms(store, actor, account, terms)
    return person.token


def set_terms(
    store: Store,
    actor: Actor,
    token: str,
    terms: Terms,
    erases_before: date | None,
    shown: str | None = None,
) -> Account:
    """`shown` is `terms.shown` of the account as the admin saw it."""

    def change() -> Account:
        account = account_of(store, token)
        if shown not in (None, terms_shown(account)):
            raise InputError("their access has changed since this page was opened; reload it")
        apply_terms(store, actor, account, terms, erases_before)
        return account_of(store, token)

    return revoking(store, actor, change)


def suspend(store: Store, actor: Actor, token: str) -> Account:
    return set_terms(store, actor, token, Terms(suspended=True), None)


def resume(store: Store, actor: Actor, token: str) -> Account:
    return set_terms(store, actor, token, Terms(suspended=False), None)


def make_pin() -> tuple[str, str]:
    """A PIN and its hash. It is slow, so call it before a transaction."""
    pin = f"{secrets.randbelow(10**PIN_DIGITS):0{PIN_DIGITS}}"
    return pin, hashing.slow_hash(pin)


def new_pin(store: Store, actor: Actor, token: str, once: bool | None = None) -> Issued:
    """Without `once`, it is of the same kind as the PIN that it replaces."""
    pin, pin_hash = make_pin()
    return Issued(
        revoking(store, actor, lambda: write_pin(store, actor, token, pin_hash, once)), pin
    )


def awaiting_pins(store: Store) -> list[Account]:
    """Those who have none, but not the guests who have used up a one-time PIN."""

    def had_one_time_pin(token: str) -> bool:
        rows = store.audit.all(AuditFilter(person=token))
        return [row.detail for row in rows if row.action == Action.NEW_PIN][-1:] == [_ONCE]

    return [
        account
        for account in store.people.without_pin()
        if not (account.rules.pin_alone and had_one_time_pin(account.person.token))
    ]


def still_valid(store: Store, actor: Actor, issued: list[Issued]) -> list[Issued]:
    """A PIN is left out once it has been spent or replaced, or its owner has been removed."""
    require_admin(actor)
    accounts = store.people.among(each.account.person.token for each in issued)
    current = {account.pin_hash for account in accounts}
    return [each for each in issued if each.account.pin_hash in current]


def write_pin(store: Store, actor: Actor, token: str, pin_hash: str, once: bool | None) -> Account:
    once = account_of(store, token).pin_once if once is None else once
    store.credentials.set_pin(token, pin_hash, once)
    store.audit.add(actor.name, Action.NEW_PIN, token, _ONCE * once)
    return account_of(store, token)


def rename(store: Store, actor: Actor, token: str, name: str) -> Account:
    with editing(store, actor):
        if account_of(store, token).person.name != clean_name(name):
            store.people.rename(token, name)
            store.audit.add(actor.name, Action.RENAMED, token)
        return account_of(store, token)


def clear_twin(store: Store, actor: Actor, token: str) -> Account:
    with editing(store, actor):
        twins = store.people.twins(account_of(store, token).person.twin)
        if twins:
            store.people.clear_twin(token)
        for twin in store.people.among(each.person.token for each in twins):
            if not twin.person.twin:
                store.audit.add(actor.name, Action.TWIN_CLEARED, twin.person.token)
        return account_of(store, token)


def remove(store: Store, actor: Actor, token: str) -> None:
    def change() -> None:
        account_of(store, token)
        store.audit.add(actor.name, Action.REMOVED, token)  # first, while their number is known
        store.people.remove(token)

    revoking(store, actor, change)


def remove_named(store: Store, actor: Actor, name: str) -> None:
    """Even somebody whom a restore has dropped, and whom only a kept copy or the logs have."""

    def change() -> None:
        if not find_or_none(store, name) and store.erasures.erase_named(name):
            store.audit.add(actor.name, Action.REMOVED, None, "from the kept copies and the logs")
        else:
            remove(store, actor, find(store, name).person.token)

    revoking(store, actor, change)


def erase_faces(store: Store, actor: Actor, token: str) -> Account:
    """And their consent. It keeps the person, their rules and their PIN."""

    def change() -> Account:
        account_of(store, token)
        store.faces.erase(token)
        store.audit.add(actor.name, Action.FACES_ERASED, token)
        return account_of(store, token)

    return revoking(store, actor, change)
