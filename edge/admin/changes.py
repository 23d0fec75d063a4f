"""What changes to people, groups and holidays share: a transaction, an undo copy, progress."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from edge.access.rules import Account
from edge.errors import FoveagateError, InputError
from edge.store.store import Store

Result = TypeVar("Result")
Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]  # is given a noun and their number


def no_progress(items: Iterable[Any], noun: str, total: int) -> Iterable[Any]:
    return items


def require_primary(store: Store, remedy: str = "change them there") -> None:
    """A follower's list is a copy, and a change to it would be overwritten."""
    if primary := store.doors.primary_name():
        raise FoveagateError(f'this door takes its people from "{primary}", so {remedy}')


@contextmanager
def editing(store: Store) -> Iterator[None]:
    with store.transaction():
        require_primary(store)
        yield


def revoking(store: Store, change: Callable[[], Result]) -> Result:
    """For a change that may take access away, which a full disk must not stop."""

    def checked() -> Result:
        require_primary(store)
        return change()

    return store.with_disk_reserve(checked)


def undo_copy(store: Store, occasion: str) -> Path | None:
    """The folder from which a restore undoes what follows, unless nobody is enrolled yet."""
    return store.snapshots.take(occasion) if store.people.count() else None


def account_of(store: Store, token: str) -> Account:
    if account := store.people.get(token):
        return account
    raise InputError("that person has been removed meanwhile")
