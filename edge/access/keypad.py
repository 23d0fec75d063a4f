"""From keys to attempts: a PIN after a face, or a person's number and then their PIN."""

from typing import NamedTuple

from edge.access.decision import Decision, Person

PIN_DIGITS = 6
MAX_DIGITS = PIN_DIGITS + 9
CLAIM_SECONDS = 15.0  # that a recognised face waits for its PIN
TYPING_SECONDS = 10.0  # after which abandoned digits are dropped
ENTER, DELETE, CLEAR = "enter", "delete", "clear"
KEYS = {*"0123456789", ENTER, DELETE, CLEAR}


class Attempt(NamedTuple):
    time: float
    number: int | None
    pin: str
    claimants: tuple[Person, ...]  # whose face was just recognised


class Keypad:
    def __init__(self) -> None:
        self.digits = ""
        self.claim: Decision | None = None
        self._last_key = 0.0

    def expect(self, claim: Decision) -> None:
        """Somebody who steps up behind does not take over a PIN that is half typed."""
        if not (self.digits and self.claim) or self.claim.claimants == claim.claimants:
            self.claim = claim

    def press(self, key: str, now: float) -> Attempt | None:
        self._last_key = now
        if key == DELETE:
            self.digits = self.digits[:-1]
        elif key == CLEAR:
            self.digits = ""
        elif key != ENTER:
            self.digits = (self.digits + key)[:MAX_DIGITS]
        elif len(self.digits) >= PIN_DIGITS:
            number, pin = self.digits[:-PIN_DIGITS], self.digits[-PIN_DIGITS:]
            self.digits = ""
            claimants = self.claim.claimants if self.claim else ()
            return Attempt(now, int(number) if number else None, pin, claimants)
        return None  # Enter after a number alone is harmless

    def advance(self, now: float) -> Decision | None:
        """The claim that has just run out, if one has."""
        if now - self._last_key > TYPING_SECONDS:
            self.digits = ""
        claim = self.claim
        if claim and now - claim.time > CLAIM_SECONDS * (2 if self.digits else 1):
            self.claim = None
            return claim
        return None
