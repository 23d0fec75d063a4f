"""USB readers, which act as a keyboard that types the card's number and then Enter."""

import select
import time
from contextlib import suppress

from edge.access.cards import parse_card
from edge.config import ReaderConfig
from edge.errors import HardwareError, MistypedError
from edge.hardware.keypads import load_evdev
from edge.hardware.readers import CardRead

GAP_SECONDS = 0.5  # after which the characters so far are not part of the next card
MAX_CHARACTERS = 40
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
        reads: list[CardRead | str] = []
        for event in events:
            pressed = event.type == self._evdev.ecodes.EV_KEY and event.value == 1
            if not pressed or not (character := self._characters.get(event.code)):
                continue
            at = time.monotonic() - (time.time() - event.timestamp())
            typed = self._typed if at - self._last_key < GAP_SECONDS else ""
            self._typed, self._last_key = (typed + character)[-MAX_CHARACTERS:], at
            if character == "\n":
                self._typed = ""
                with suppress(MistypedError):
                    reads.append(CardRead(parse_card(typed), at))
        return reads

    def fault(self) -> str | None:
        return None

    def close(self) -> None:
        self._device.close()

    def _failure(self, error: OSError) -> HardwareError:
        return HardwareError(
            f"the USB reader {self._path} cannot be read ({error.strerror}); check its cable"
        )
