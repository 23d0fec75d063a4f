"""The keys, and what an entry is made of: a PIN, perhaps with a person's number before it."""

PIN_DIGITS = 6
MAX_DIGITS = PIN_DIGITS + 9
ENTER, DELETE, CLEAR = "enter", "delete", "clear"
CANCEL = "cancel"  # ends the session, as CLEAR does when there is nothing to clear
NUMBER = "number"  # opens the screen's pad for a number and a PIN
KEYS = {*"0123456789", ENTER, DELETE, CLEAR, CANCEL, NUMBER}


def split_entry(digits: str) -> tuple[int | None, str]:
    number, pin = digits[:-PIN_DIGITS], digits[-PIN_DIGITS:]
    return int(number) if number else None, pin
