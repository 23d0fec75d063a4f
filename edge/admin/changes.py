"""The transactions in which people, groups and holidays are changed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from edge.access.rules import Account
from edge.errors import FoveagateError, InputError
from edge.store.store import Store

Result = TypeVar("Result")


def require_primary(store: Store) -> None:
    """A follower's list is a copy, and a change to it would be overwritten."""
    if primary := store.doors.primary_name():
        raise FoveagateError(f'this door takes its people from "{primary}", so change them there')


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


def account_of(store: Store, token: str) -> Account:
    if account := store.people.get(token):
        return account
    raise InputError("that person has been removed meanwhile")
