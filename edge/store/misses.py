"""Wrong guesses at PINs and passwords. They are kept, so that a restart forgives nothing."""

from edge.access.decision import Person
from edge.access.throttling import Misses
from edge.store.people import Store

KEYPAD, LOGINS = "keypad", "login"  # the budgets


class Throttle:
    """Of one secret, whose guesses also draw on a budget that it shares with others."""

    def __init__(self, store: Store, secret: str, budget: str, exempt: bool) -> None:
        """`exempt` guesses draw on the budget, but never wait for it."""
        self._store, self._secret, self._budget, self._exempt = store, secret, budget, exempt

    def admit(self, now: float) -> float:
        """The seconds still to wait. At 0, the guess is already counted as wrong.

        Counting first means that cutting the power during the check refunds nothing.
        """

        def count() -> float:
            self._before = own, shared = (
                self._read(self._secret, now),
                self._read(self._budget, now),
            )
            wait = max(own.delay(now), 0 if self._exempt else shared.budget_delay(now))
            if not wait:
                self._write(self._secret, own.one_more(now))
                self._write(self._budget, shared.drawn(now))
            return wait

        return self._store.with_disk_reserve(count)

    def was_right(self, clear: bool = True) -> None:
        """Takes the guess back, and with `clear` the secret's earlier misses too."""

        def refund() -> None:
            own, shared = self._before
            self._write(self._secret, Misses() if clear else own)
            self._write(self._budget, shared)
            self._store.sql.execute("DELETE FROM misses WHERE number = 0")

        self._store.with_disk_reserve(refund)

    def _read(self, secret: str, now: float) -> Misses:
        query = "SELECT number, last FROM misses WHERE secret = ?"
        misses = Misses(*self._store.sql.execute(query, [secret]).fetchone() or ())
        if misses.last > now:  # of an earlier boot: only the time since this one surely counts
            self._write(secret, misses := misses._replace(last=0))
        return misses

    def _write(self, secret: str, misses: Misses) -> None:
        self._store.sql.execute("INSERT OR REPLACE INTO misses VALUES (?, ?, ?)", [secret, *misses])


def rebase(store: Store, now: float) -> None:
    """After a boot, so that an old miss does not come due when the new clock reaches its time."""
    store.sql.execute("UPDATE misses SET last = 0 WHERE last > ?", [now])


def pin_secret(person: Person, with_face: bool) -> str:
    """Counted apart, so that guessing at somebody's number never delays them at the camera."""
    return f"face {person.twin or person.id}" if with_face else f"number {person.id}"
