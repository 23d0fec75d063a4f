"""What every kind of card reader has in common."""

from typing import NamedTuple, Protocol

CONNECT_SECONDS = 3.0  # in which an OSDP reader brings up its secure channel


class CardRead(NamedTuple):
    card: str
    time: float  # on the monotonic clock: when it was shown, not when the read arrived


class Misread(NamedTuple):
    """Something was shown to the reader, and gave no card."""

    cause: str  # what was seen, and what to do about it


class Misreads:
    """Keeps each misread for an admin who waits for a card. Too many in a row are a fault."""

    def __init__(self, tolerated: int) -> None:
        self._tolerated, self._in_a_row = tolerated, 0
        self._untold: Misread | None = None
        self.fault: str | None = None

    def add(self, cause: str) -> None:
        self._untold, self._in_a_row = Misread(cause), self._in_a_row + 1
        if self._in_a_row > self._tolerated:
            self.fault = cause

    def clear(self) -> None:
        self._in_a_row, self._untold, self.fault = 0, None, None

    def take(self) -> Misread | None:
        """Gives the latest misread, once."""
        untold, self._untold = self._untold, None
        return untold


class Reader(Protocol):
    misreads: Misreads

    def read(self, seconds: float) -> list[CardRead | str]:
        """Waits up to `seconds` for cards and keys. After an error, open the reader again."""

    def fault(self) -> str | None: ...

    def close(self) -> None: ...
