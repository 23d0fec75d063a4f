"""USB keypads, read directly, so that their keys reach neither a login prompt nor the browser."""

import select
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from edge.access.keypad import CLEAR, DELETE, ENTER
from edge.errors import HardwareError

MAX_KEY_AGE = 3.0  # seconds; after a freeze, whoever pressed it may have left
_KEYS = {
    **{f"KEY_{row}{digit}": digit for row in ("", "KP") for digit in "0123456789"},
    **dict.fromkeys(("KEY_ENTER", "KEY_KPENTER"), ENTER),
    **dict.fromkeys(("KEY_BACKSPACE", "KEY_KPDOT"), DELETE),
    **dict.fromkeys(("KEY_ESC", "KEY_KPASTERISK"), CLEAR),
}
_SHIFTED = {"3": ENTER, "8": CLEAR}  # how a telephone-style pad sends # and *


def load_evdev() -> Any:
    try:
        import evdev
    except ImportError:
        raise HardwareError("evdev is missing; install python3-evdev with apt") from None
    return evdev


def unless_late(key: str, age: float) -> str:
    return CLEAR if age > MAX_KEY_AGE else key


class Keypads:
    ABSENT = "no USB keypad is plugged in, or this user is not in group input"

    def __init__(self, reader: Path | None = None) -> None:
        """`reader` is the device of a card reader, which looks like a keypad and is left alone."""
        self._evdev, self._reader = load_evdev(), reader
        codes = self._evdev.ecodes.ecodes
        self._keys = {codes[name]: key for name, key in _KEYS.items()}
        self._shift_keys = {codes["KEY_LEFTSHIFT"], codes["KEY_RIGHTSHIFT"]}
        self._shifted = False
        self._devices: dict[str, Any] = {}
        self._others: set[str] = set()

    def connect(self) -> int:
        """Takes each keypad that has been plugged in, and says how many there are."""
        ecodes, paths = self._evdev.ecodes, set(self._evdev.list_devices())
        if self._reader:
            paths.discard(reader := str(self._reader.resolve()))
            if taken := self._devices.pop(reader, None):  # before udev had named it
                taken.close()
        self._others &= paths
        for path in paths - self._devices.keys() - self._others:
            with suppress(OSError):
                device = self._evdev.InputDevice(path)
                keys = device.capabilities().get(ecodes.EV_KEY, [])
                # An HDMI socket has number keys too, for a television's remote control.
                if device.info.bustype == ecodes.BUS_USB and self._keys.keys() & keys:
                    device.grab()
                    self._devices[path] = device
                else:
                    self._others.add(path)
                    device.close()
        return len(self._devices)

    def keys(self, seconds: float) -> Iterator[str]:
        """Gives the keys that have been pressed by now, or else within `seconds`."""
        for device in select.select(list(self._devices.values()), [], [], seconds)[0]:
            try:
                events = [each for each in device.read() if each.type == self._evdev.ecodes.EV_KEY]
            except BlockingIOError:
                continue
            except OSError:  # unplugged
                self._devices.pop(device.path).close()
                self._shifted = False
                continue
            for event in events:
                if event.code in self._shift_keys:
                    self._shifted = event.value > 0
                elif event.value == 1 and (key := self._keys.get(event.code)):  # 2 is a repeat
                    key = _SHIFTED.get(key, key) if self._shifted else key
                    yield unless_late(key, time.time() - event.timestamp())

    def close(self) -> None:
        for device in self._devices.values():
            device.close()
