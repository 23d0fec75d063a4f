"""USB readers, which act as a keyboard that types the card's number and then Enter."""

import select
import time
from contextlib import suppress
from typing import Any

from edge.access.cards import parse_card
from edge.config import ReaderConfig
from edge.errors import HardwareError, MistypedError
from edge.hardware.keypads import load_evdev
from edge.hardware.readers import CardRead

GAP_SECONDS = 0.5  # after which the characters so far are not part of the next card
MAX_CHARACTERS = 40  # more than any card has
_LOST = "?"  # no card's number has this
_CHARACTERS = {
    **{f"KEY_{row}{digit}": digit for row in ("", "KP") for digit in "0123456789"},
    **{f"KEY_{letter}": letter for letter in "ABCDEF"},
    "KEY_COMMA": ",",
    **dict.fromkeys(("KEY_ENTER", "KEY_KPENTER"), "\n"),
}


class UsbReader:
    def __init__(self, config: ReaderConfig) -> None:
        self._evdev, self._path = load_evdev(), config.device
        codes = self._evdev.ecodes.ecodes
        self._characters = {codes[name]: character for name, character in _CHARACTERS.items()}
        self._typed, self._last_key = "", 0.0
        try:
            self._device = self._evdev.InputDevice(str(self._path))
            self._device.grab()
        except OSError as error:
            raise self._failure(error) from None

    def read(self, seconds: float) -> list[CardRead | str]:
        if not select.select([self._device], [], [], seconds)[0]:
            return []
        try:
            events = list(self._device.read())
        except BlockingIOError:
            return []
        except OSError as error:
            raise self._failure(error) from None
        return [read for event in events if (read := self._take(event))]

    def fault(self) -> str | None:
        return None

    def close(self) -> None:
        self._device.close()

    def _take(self, event: Any) -> CardRead | None:
        """The end of one card's number could be another's, so a read with a gap is dropped."""
        ecodes = self._evdev.ecodes
        at = time.monotonic() - (time.time() - event.timestamp())
        if (event.type, event.code) == (ecodes.EV_SYN, ecodes.SYN_DROPPED):
            character = _LOST  # the kernel's queue holds only about ten keys
        elif (event.type, event.value) == (ecodes.EV_KEY, 1) and event.code in self._characters:
            character = self._characters[event.code]
        else:
            return None
        typed = self._typed if at - self._last_key < GAP_SECONDS else ""
        self._typed, self._last_key = (typed + character)[:MAX_CHARACTERS], at
        if character == "\n":
            self._typed = ""
            with suppress(MistypedError):
                return CardRead(parse_card(typed), at)
        return None

    def _failure(self, error: OSError) -> HardwareError:
        return HardwareError(
            f"the USB reader {self._path} cannot be read ({error.strerror}); check its cable"
        )
