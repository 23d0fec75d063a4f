"""Every change goes through these functions, which check the role and open a transaction."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from edge.access.rules import Account
from edge.admin.actors import Actor, NotAllowedError
from edge.errors import FoveagateError, InputError
from edge.store.admins import Role
from edge.store.audit import Action
from edge.store.records.subjects import token_of
from edge.store.store import Store

Result = TypeVar("Result")
Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]  # is given a noun and their number


class NoSuchPersonError(InputError):
    """Nobody who is enrolled has that name or token."""


def no_progress(items: Iterable[Any], noun: str, total: int) -> Iterable[Any]:
    return items


def require_admin(actor: Actor) -> None:
    """Only a full admin may change anything, download anything, or see how the door is managed."""
    if actor.role != Role.ADMIN:
        raise NotAllowedError("An operator may only look and unlock. Ask an admin to do this.")


def require_editor(store: Store, actor: Actor) -> None:
    """People, groups and holidays are changed by a full admin, and only at the primary."""
    require_admin(actor)
    require_primary(store)


def require_primary(store: Store, remedy: str = "change them there") -> None:
    """A follower's list is a copy, and a change to it would be overwritten."""
    if primary := store.doors.primary_name():
        raise FoveagateError(f'this door takes its people from "{primary}", so {remedy}')


@contextmanager
def editing(store: Store, actor: Actor, part_of: int | None = None) -> Iterator[None]:
    """Makes a change that can be undone, or a further part of an earlier one."""
    with store.transaction():
        require_editor(store, actor)
        store.history.begin(part_of)
        yield


def revoking(store: Store, actor: Actor, change: Callable[[], Result]) -> Result:
    """A change that may take access away is made even when the disk is full."""

    def checked() -> Result:
        require_primary(store)
        return change()

    return changing_here(store, actor, checked, undoable=True)


def changing_here(
    store: Store, actor: Actor, change: Callable[[], Result], undoable: bool = False
) -> Result:
    """A follower too may change what is its own, such as its admins, even when the disk is full."""
    require_admin(actor)

    def recorded() -> Result:
        store.history.begin()
        return change()

    return store.with_disk_reserve(recorded if undoable else change)


def settle_doubles(store: Store, actor: Actor, arrived: Iterable[str]) -> list[str]:
    """Two stores may have given out one number or one group's name. The arrival gets another.

    Call it inside the transaction that has merged these subjects. It gives notes for the admin.
    """
    store.people.finish_removals()
    notes = []
    for person in store.people.renumber_doubles():
        store.audit.add(actor.name, Action.RENUMBERED, person.token, f"now {person.number}")
        notes.append(f"{person.name} now has the number {person.number}, because theirs was taken.")
    for group in store.groups.rename_doubles(set(map(token_of, arrived))):
        store.audit.add(actor.name, Action.GROUP_SAVED, detail=f"now called {group.name}")
        notes.append(f"A group is now called {group.name}, because its name was taken.")
    return notes


def account_of(store: Store, token: str) -> Account:
    if account := store.people.get(token):
        return account
    raise NoSuchPersonError("that person has been removed meanwhile")
