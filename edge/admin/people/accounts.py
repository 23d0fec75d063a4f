"""Changing people, in every way that needs no recogniser."""

from datetime import date
from typing import Any, NamedTuple

from edge.access.keypad import PIN_DIGITS, is_trivial
from edge.access.person import Person
from edge.access.rules import Account, Rules
from edge.admin.actors import Actor
from edge.admin.changes import NoSuchPersonError, account_of, editing, require_admin, revoking
from edge.admin.people.terms import (
    Terms,
    apply_terms,
    audit_terms,
    membership,
    rules_in_words,
    rules_under,
)
from edge.admin.people.terms import shown as terms_shown
from edge.errors import InputError
from edge.store import hashing
from edge.store.audit import Action
from edge.store.credentials import random_pin
from edge.store.faces import StoredFace
from edge.store.names import clean_name
from edge.store.records import marks
from edge.store.store import Store

_ONCE = "works once"
UNLEARNED = "Any faces that the door had learned of them are erased too. Their enrolled faces stay."


class Issued(NamedTuple):
    account: Account
    pin: str  # this is the only time that it can be read

    @property
    def entry(self) -> str:
        """Gives all that they type before Enter, if no face or card says who they are."""
        return f"{self.account.person.number} {self.pin}"


def find(store: Store, typed: str) -> Account:
    """Finds a person by their name, by `id:MEMBER_ID` or by `number:N`, and never guesses."""
    kind, key = _reference(typed)
    if kind == "id" and key:
        found = store.people.with_member_id(key)
    elif kind == "number" and key.isdecimal() and len(key) < 10:
        found = list(filter(None, [store.people.numbered(int(key))]))
    else:
        found = []
    match found or named(store, typed):
        case []:
            raise NoSuchPersonError(f"{typed}: nobody of that {kind} is enrolled in {store.folder}")
        case [account]:
            return account
        case several:
            choices = " or ".join(map(_choice, several))
            raise InputError(f"{typed}: that fits {len(several)} people, so give {choices}")


def _reference(typed: str) -> tuple[str, str]:
    kind, colon, key = (part.strip() for part in typed.partition(":"))
    return (kind.lower(), key) if colon and kind.lower() in ("id", "number") else ("name", typed)


def with_number(person: Person) -> str:
    return f"{person.name} (number {person.number})"


def namesake_titles(store: Store) -> dict[str, str]:
    """Gives, by token, what to call those whom their name does not tell apart."""
    return {each.person.token: with_number(each.person) for each in store.people.namesakes()}


def named(store: Store, name: str) -> list[Account]:
    return store.people.named(name)


def _choice(account: Account) -> str:
    return f"number:{account.person.number}" + f" (id:{account.member_id})" * bool(
        account.member_id
    )


def find_or_none(store: Store, typed: str) -> Account | None:
    """Only a name may be unknown, or a mistyped id would be taken for a newcomer's name."""
    try:
        return find(store, typed)
    except NoSuchPersonError:
        if _reference(typed)[0] != "name":
            raise
        return None


def count(store: Store, text: str = "") -> int:
    return store.people.count(text)


def guests(store: Store, after: int, limit: int) -> list[Account]:
    """Gives the guests whose numbers follow `after`, in that order."""
    return store.people.guests_after(after, limit)


def faces_of(store: Store, token: str) -> list[StoredFace]:
    return store.faces.of(token)


def face_of(store: Store, token: str, face_id: int | None) -> StoredFace | None:
    """Gives a face by its id, or else their first enrolled one, which is their portrait."""
    if face_id is None:
        return next(iter(store.faces.enrolled(token)), None)
    return store.faces.get(token, face_id)


def erasure_is_pending(store: Store) -> bool:
    """Erased data stays on the disk for as long as another program is reading the store."""
    return bool(store.erasures.pending())


def search(store: Store, text: str, limit: int, offset: int = 0) -> tuple[list[Account], int]:
    """Gives a page of the people who match, and how many do in all."""
    with store.snapshot():
        return store.people.search(text, limit, offset), store.people.count(text)


def add(store: Store, actor: Actor, name: str, terms: Terms, once: bool = False) -> Issued:
    """Adds a guest, who enters by number and PIN alone unless `terms` say otherwise."""
    pin, pin_hash = make_pin()
    with editing(store, actor):
        token = write_person(store, actor, name, Terms(pin_alone=True) | terms)
        return Issued(write_pin(store, actor, token, pin_hash, once), pin)


def write_person(
    store: Store, actor: Actor, name: str, terms: Terms, member_id: str | None = None
) -> str:
    """Adds them with their limits, in the caller's transaction, and gives their token."""
    rules, groups = rules_under(terms, Rules()), terms.get("groups", ())
    more: dict[str, Any] = {
        "groups": sorted(group.token for group in groups),
        "consent": terms.get("consent_day"),
    }
    more |= membership(store, Rules(), rules) if "lapsed" in terms else {}
    person = store.people.add(name, rules, member_id, **more)
    account = Account(person, rules)
    store.audit.add(actor.name, Action.ADDED, person.token, rules_in_words(account, rules))
    audit_terms(store, actor, account, rules, terms)
    return person.token


def set_terms(
    store: Store,
    actor: Actor,
    token: str,
    terms: Terms,
    erases_before: date | None,
    shown: str | None = None,
) -> Account:
    """Changes a person's terms, unless they have changed since the admin saw them.

    `shown` is `terms.shown` of the account as the admin saw it.
    """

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


def make_pin(chosen: str | None = None) -> tuple[str, str]:
    """Gives a PIN and its hash. It is slow, so call it before a transaction."""
    pin = random_pin() if chosen is None else "".join(chosen.split())
    if not (len(pin) == PIN_DIGITS and pin.isascii() and pin.isdecimal()):
        raise InputError(f"a PIN has exactly {PIN_DIGITS} digits")
    if is_trivial(pin):
        raise InputError("that PIN is too easy to guess; avoid runs, repeats and lines of keys")
    return pin, hashing.slow_hash(pin)


def new_pin(
    store: Store, actor: Actor, token: str, once: bool | None = None, chosen: str | None = None
) -> Issued:
    """Gives a person a new PIN. Without `once`, it is of the same kind as the old one."""
    pin, pin_hash = make_pin(chosen)
    return Issued(
        revoking(store, actor, lambda: write_pin(store, actor, token, pin_hash, once)), pin
    )


def awaiting_pins(store: Store) -> list[Account]:
    """Gives those who have no PIN, but not the guests who have used up a one-time PIN."""
    return store.people.without_pin()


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
        if (old := account_of(store, token).person.name) != clean_name(name):
            store.people.rename(token, name)
            # The old name is kept in their record and not in the row, so that it goes with them.
            mark = store.audit.add(actor.name, Action.RENAMED, token)
            former_names = store.people.values(token).former_names | {mark: old}
            store.people.set(token, former_names=former_names)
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
    """Erases whoever has this name, even if only the logs still have it."""

    def change() -> None:
        former = [] if find_or_none(store, name) else store.people.marked(marks.of_name(name))
        former = [
            t for t in former if (values := store.people.values(t)).name and not values.number
        ]
        for token in former:
            store.people.remove(token)
            store.audit.add(actor.name, Action.REMOVED, token, "from the logs")
        if not former:
            remove(store, actor, find(store, name).person.token)

    revoking(store, actor, change)


def erase_faces(store: Store, actor: Actor, token: str) -> Account:
    """Erases their faces and their consent, and keeps their rules and their PIN."""

    def change() -> Account:
        account_of(store, token)
        store.faces.erase(token, store.records.today() or date.today())
        store.audit.add(actor.name, Action.FACES_ERASED, token)
        return account_of(store, token)

    return revoking(store, actor, change)
