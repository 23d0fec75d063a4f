"""How long wrong guesses, and anything else that can flood the door, make the next one wait."""

from typing import NamedTuple

FREE_GUESSES = 3
FIRST_DELAY, MAX_DELAY = 5.0, 900.0  # seconds
FORGET_SECONDS = 24 * 3600.0  # of quiet, for one wrong guess
BUDGET, REFILL_SECONDS = 20, 300.0  # guesses for everybody together, and the time that earns one


class Misses(NamedTuple):
    """This counts the wrong guesses so far."""

    number: float = 0
    last: float = 0  # on the monotonic clock

    def delay(self, now: float) -> float:
        """Gives the seconds left to wait for one secret.

        The delay doubles with each miss, up to a cap.
        """
        if self.number < FREE_GUESSES:
            return 0
        full = FIRST_DELAY * 2 ** min(self.number - FREE_GUESSES, 20)
        return max(0, self.last + min(full, MAX_DELAY) - now)

    def one_more(self, now: float) -> "Misses":
        return Misses(max(0, self.number - (now - self.last) // FORGET_SECONDS) + 1, now)

    def budget_delay(self, now: float) -> float:
        """Gives the seconds that everybody must wait, when these are everybody's misses."""
        return max(0, self._spent(now) + 1 - BUDGET) * REFILL_SECONDS

    def drawn(self, now: float) -> "Misses":
        """Gives everybody's misses after one more has drawn on the budget."""
        return Misses(min(self._spent(now) + 1, BUDGET), now)

    def _spent(self, now: float) -> float:
        return max(0, self.number - (now - self.last) / REFILL_SECONDS)


class TokenBucket:
    """Allows `size` of something at once, and then one for each `refill_seconds`."""

    def __init__(self, size: int, refill_seconds: float) -> None:
        self._size, self._refill = size, refill_seconds
        self._full_at = float("-inf")

    def wait(self, now: float) -> float:
        return max(0, self._full_at - now - (self._size - 1) * self._refill)

    def take(self, now: float) -> bool:
        if allowed := not self.wait(now):
            self._full_at = max(self._full_at, now) + self._refill
        return allowed
