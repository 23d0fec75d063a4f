"""USB readers, which act as a keyboard that types the card's number and then Enter."""

import re
import select
import time
from typing import Any

from edge.access.cards import Notation, parse_card, with_bytes_reversed
from edge.config import ReaderConfig
from edge.errors import HardwareError, MistypedError
from edge.hardware.keypads import load_evdev
from edge.hardware.readers import CardRead, Misreads

GAP_SECONDS = 0.5  # after which the characters so far are no card
TAIL_SECONDS = 2.0  # in which more characters may be the rest of those, and are no card either
MAX_CHARACTERS = 40  # more than any card has
_UNKNOWN = "?"  # no card's number has this
_CHARACTERS = {
    **{f"KEY_{row}{digit}": digit for row in ("", "KP") for digit in "0123456789"},
    **{f"KEY_{letter}": letter for letter in "ABCDEF"},
    **{"KEY_COMMA": ",", "KEY_SEMICOLON": ":", "KEY_MINUS": "-", "KEY_SPACE": " "},
    **dict.fromkeys(("KEY_ENTER", "KEY_KPENTER"), "\n"),
    **dict.fromkeys(("KEY_CAPSLOCK", "KEY_NUMLOCK"), ""),
}


class UsbReader:
    """Takes a number whole or not at all, since a part of one could be somebody else's card."""

    def __init__(self, config: ReaderConfig) -> None:
        self._evdev, self._config = load_evdev(), config
        codes = self._evdev.ecodes.ecodes
        self._characters = {codes[n]: _CHARACTERS[n] for n in codes.keys() & _CHARACTERS.keys()}
        self._shift_keys = {codes["KEY_LEFTSHIFT"], codes["KEY_RIGHTSHIFT"]}
        self._typed, self._last_key, self._was_cut_off = "", 0.0, False
        self._is_shifted = self._digits_are_shifted = False
        self.misreads = Misreads(tolerated=0)
        try:
            self._device = self._evdev.InputDevice(str(config.device))
            self._device.grab()
        except OSError as error:
            raise self._failure(error) from None

    def read(self, seconds: float) -> list[CardRead | str]:
        if not select.select([self._device], [], [], seconds)[0]:
            self._drop_unfinished(time.monotonic())
            return []
        try:
            events = list(self._device.read())
        except BlockingIOError:
            return []
        except OSError as error:
            raise self._failure(error) from None
        return [read for event in events if (read := self._take(event))]

    def fault(self) -> str | None:
        return self.misreads.fault

    def close(self) -> None:
        self._device.close()

    def _take(self, event: Any) -> CardRead | None:
        ecodes = self._evdev.ecodes
        at = time.monotonic() - (time.time() - event.timestamp())
        if (event.type, event.code) == (ecodes.EV_SYN, ecodes.SYN_DROPPED):
            character = _UNKNOWN  # the kernel's queue holds only about ten keys
        elif event.type == ecodes.EV_KEY and event.code in self._shift_keys:
            self._is_shifted = event.value > 0
            return None
        elif (event.type, event.value) == (ecodes.EV_KEY, 1):
            character = self._character(event.code)
        else:
            return None
        self._drop_unfinished(at)
        is_tail = self._was_cut_off and at - self._last_key < TAIL_SECONDS
        typed = _UNKNOWN if is_tail else self._typed
        self._last_key, self._was_cut_off = at, False
        self._typed = "" if character == "\n" else (typed + character)[:MAX_CHARACTERS]
        card = character == "\n" and typed and self._card(typed.strip())
        return CardRead(card, at) if card else None

    def _character(self, code: int) -> str:
        # A French layout shifts every digit. One that alone is shifted is a sign such as #.
        character = self._characters.get(code, _UNKNOWN)
        if character.isdigit() and not re.search("[0-9]", self._typed):
            self._digits_are_shifted = self._is_shifted
        is_sign = character.isdigit() and self._is_shifted != self._digits_are_shifted
        return _UNKNOWN if is_sign else character

    def _drop_unfinished(self, now: float) -> None:
        if self._typed and now - self._last_key >= GAP_SECONDS:
            self.misreads.add(
                f"the USB reader typed {len(self._typed)} characters and no Enter; set it to end "
                "each number with Enter"
            )
            self._typed, self._was_cut_off = "", True

    def _card(self, typed: str) -> str | None:
        notation = Notation.HEXADECIMAL if self._config.hexadecimal else Notation.BITS_34
        try:
            card = parse_card(typed, notation)
        except MistypedError:
            # A fault is logged, and a number that is nearly whole would help to copy the card.
            shape = re.sub("[0-9A-F]", "x", typed)
            self.misreads.add(
                f'the USB reader typed "{shape}", where x is a digit and ? is a key that no card '
                "has; set it to the US keyboard layout, and to type only the number and Enter"
            )
            return None
        self.misreads.clear()
        if not self._config.reverse_bytes:
            return card
        digits = len(re.sub("[^0-9A-F]", "", typed))
        return with_bytes_reversed(card, 4 * digits if self._config.hexadecimal else None)

    def _failure(self, error: OSError) -> HardwareError:
        return HardwareError(
            f"the USB reader {self._config.device} cannot be read ({error.strerror}); check its "
            "cable"
        )
