"""Errors whose message tells a user the cause and what to do."""

from collections.abc import Iterator
from contextlib import contextmanager


def in_words(error: Exception) -> str:
    """Python puts a number before the system's own words, which tells a user nothing."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


class FoveagateError(Exception):
    """Something could not be done."""

    field: str | None = None  # of the input that is at fault


class UsageError(FoveagateError):
    """The command line or the configuration is wrong."""


class InputError(FoveagateError):
    """One file or name cannot be used; the others may still be."""


class MistypedError(InputError, UsageError):
    """A date, a time or the like is not written as it should be."""


class ConflictError(InputError):
    """The input is well formed, and clashes with what the door has."""


class HardwareError(FoveagateError):
    """The camera or the relay failed."""


class DoorDownError(FoveagateError):
    """The running door cannot be reached."""


class NotInstalledError(FoveagateError):
    """This needs a door that the installer has set up."""


class DamagedStoreError(FoveagateError):
    """The store is past reading; only a backup brings its people back."""


@contextmanager
def about(field: str) -> Iterator[None]:
    """Names the field at fault in any error that does not have one yet."""
    try:
        yield
    except FoveagateError as error:
        error.field = error.field or field
        raise
