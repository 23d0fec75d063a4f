"""The keys, and what an entry is made of: a PIN, perhaps with a person's number before it."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

PIN_DIGITS = 6
MAX_DIGITS = PIN_DIGITS + 9  # of a number with a PIN
CODE_DIGITS = 16  # of an invitation, which is longer than any number with a PIN
ENTER, DELETE, CLEAR = "enter", "delete", "clear"
CANCEL = "cancel"  # ends the session, as CLEAR does when there is nothing to clear
NUMBER = "number"  # opens the screen's pad for a number and a PIN
KEYS = {*"0123456789", ENTER, DELETE, CLEAR, CANCEL, NUMBER}
IDLE_SECONDS = 15.0  # without a key, after which a visitor is taken to have left
DIGITS_SECONDS = 20.0  # the same in the middle of an entry
TEST_DIGITS, TEST_SECONDS = "1234567890", 60.0

_PATTERNS = r"(...)\1|(.)(.)(.)\4\3\2|(.)\5(.)\6(.)\7|.0.0.0"  # 481481, 481184, 448811, 102030
_LINES = "123", "456", "789", "147", "258", "369", "159", "357"  # on a keypad


@dataclass
class Pad:
    """This is the state of one visitor's use of the keys."""

    digits: str = ""
    by_number: bool = False  # nobody asked for a PIN, so the digits should begin with a number
    checking: bool = False  # an entry has been sent, and its answer has not come
    tried: bool = False  # an entry has been sent, whose answer is logged in place of the prompt
    last_key: float = -math.inf
    paused_until: float = -math.inf  # after too many wrong PINs

    @property
    def in_use(self) -> bool:
        return bool(self.digits or self.by_number)

    def is_attended(self, now: float) -> bool:
        """The time that a visitor is made to wait does not count as idleness."""
        patience = DIGITS_SECONDS if self.digits else IDLE_SECONDS
        return now - max(self.last_key, self.paused_until) < patience

    def pause(self, seconds: float, now: float) -> None:
        self.paused_until = now + seconds if seconds else -math.inf

    def edit(self, key: str) -> None:
        if key.isdigit():
            self.digits = (self.digits + key)[:CODE_DIGITS]
        elif key in (DELETE, CLEAR):
            self.digits = self.digits[:-1] if key == DELETE else ""


class KeyTestResult(NamedTuple):
    """The result holds no digits, because somebody may type their PIN during the test."""

    running: bool
    passed: bool
    typed: int  # digits since the last Enter
    wrong_length: int | None  # of the last entry that was not TEST_DIGITS


class KeyTest:
    """While an admin tries the keypad, its keys come here, and none is taken for a PIN."""

    def __init__(self, began: float) -> None:
        self._pad, self._until = Pad(), began + TEST_SECONDS
        self._passed = False
        self._wrong_length: int | None = None

    def is_running(self, now: float) -> bool:
        """An entry that has begun may be finished, or its tail would count as a wrong PIN."""
        return not self._passed and now < self._until + DIGITS_SECONDS * bool(self._pad.digits)

    def press(self, key: str) -> None:
        self._pad.edit(key)
        if key == ENTER:
            digits, self._pad.digits = self._pad.digits, ""
            self._passed, self._wrong_length = digits == TEST_DIGITS, len(digits)

    def result(self, now: float) -> KeyTestResult:
        typed = len(self._pad.digits)
        return KeyTestResult(self.is_running(now), self._passed, typed, self._wrong_length)


def split_entry(digits: str) -> tuple[int | None, str]:
    number, pin = digits[:-PIN_DIGITS], digits[-PIN_DIGITS:]
    return int(number) if number else None, pin


def is_trivial(pin: str) -> bool:
    """Says whether a PIN is among the first that a guesser would try."""
    steps = {(int(after) - int(before)) % 10 for before, after in pairwise(pin)}
    is_drawn = all(half in _LINES or half[::-1] in _LINES for half in (pin[:3], pin[3:]))
    return len(set(pin)) <= 2 or len(steps) == 1 or is_drawn or bool(re.fullmatch(_PATTERNS, pin))
