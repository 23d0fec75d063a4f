"""python-evdev. Each FIFO in $FAKE_KEYPAD is a device, whose lines are "code value [time]".

The code "dropped" is the kernel's sign that its queue has overflowed.
"""

import os
import time
from pathlib import Path
from types import SimpleNamespace

_CODES = {f"KEY_{digit}": code for code, digit in enumerate("1234567890", 2)}
_CODES |= {f"KEY_KP{d}": c for c, d in enumerate("789-456+1230", 71) if d.isdigit()}
_CODES |= {"KEY_ESC": 1, "KEY_BACKSPACE": 14, "KEY_ENTER": 28, "KEY_LEFTSHIFT": 42}
_CODES |= {"KEY_RIGHTSHIFT": 54, "KEY_KPASTERISK": 55, "KEY_KPDOT": 83, "KEY_KPENTER": 96}
_CODES |= {"KEY_A": 30, "KEY_B": 48, "KEY_C": 46, "KEY_D": 32, "KEY_E": 18, "KEY_F": 33}
_CODES |= {"KEY_COMMA": 51, "KEY_Q": 16, "KEY_SEMICOLON": 39}
ecodes = SimpleNamespace(ecodes=_CODES, EV_SYN=0, SYN_DROPPED=3, EV_KEY=1, BUS_USB=3)
grabbed = set()


def list_devices():
    return [str(path) for path in Path(os.environ["FAKE_KEYPAD"]).iterdir()]


class InputDevice:
    def __init__(self, path):
        self.path, self._handle = path, os.open(path, os.O_RDWR | os.O_NONBLOCK)
        self.info = SimpleNamespace(bustype=30 if "hdmi" in Path(path).name else 3)

    def capabilities(self):
        return {1: list(_CODES.values())}

    def grab(self):
        grabbed.add(Path(self.path).resolve().name)

    def fileno(self):
        return self._handle

    def read(self):
        lines = os.read(self._handle, 1 << 16).decode().splitlines()
        if not Path(self.path).exists():
            raise OSError(19, "No such device")
        for code, value, *at in map(str.split, lines):
            stamp = float(*at or [time.time()]).__float__
            kind, code = (0, 3) if code == "dropped" else (1, int(code))
            yield SimpleNamespace(type=kind, code=code, value=int(value), timestamp=stamp)

    def close(self):
        os.close(self._handle)
