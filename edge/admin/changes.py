"""Every change goes through these helpers, which check the actor's role and open a transaction."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from edge.access.rules import Account
from edge.admin.actors import Actor, NotAllowedError
from edge.errors import FoveagateError, InputError
from edge.store.admins import Role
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
def editing(store: Store, actor: Actor) -> Iterator[None]:
    with store.transaction():
        require_editor(store, actor)
        yield


def revoking(store: Store, actor: Actor, change: Callable[[], Result]) -> Result:
    """A change that may take access away is made even when the disk is full."""

    def checked() -> Result:
        require_primary(store)
        return change()

    return changing_here(store, actor, checked)


def changing_here(store: Store, actor: Actor, change: Callable[[], Result]) -> Result:
    """A follower too may change what is its own, such as its admins, even when the disk is full."""
    require_admin(actor)
    return store.with_disk_reserve(change)


def undo_copy(store: Store, occasion: str) -> Path | None:
    """The folder from which a restore undoes what follows, unless nobody is enrolled yet."""
    return store.snapshots.take(occasion) if store.people.count() else None


def account_of(store: Store, token: str) -> Account:
    if account := store.people.get(token):
        return account
    raise NoSuchPersonError("that person has been removed meanwhile")
