"""The far side of each kind of card reader. `config` is its section of the configuration."""

import os
import pty
import select
import time
import tty
from contextlib import suppress

import osdp
from fakes.evdev import ecodes

_DIGITS = "0123456789*#"


def wiegand_bits(card, length=26):
    data = f"{int(card):0{length - 2}b}"
    half = (length - 1) // 2
    return f"{data[:half].count('1') % 2}{data}{1 - data[-half:].count('1') % 2}"


def _fifo(path):
    with suppress(FileExistsError):
        os.mkfifo(path)
    return os.open(path, os.O_RDWR)


class Wiegand:
    """It needs the fixture `fakes`, and GPIO 20 and 21."""

    config = '[reader]\nkind = "wiegand"\nkeypad = true\n'

    def __init__(self):
        self._edges, self._last = _fifo(f"{os.environ['FAKE_GPIO']}.edges"), 0

    def send(self, *frames, age=0):
        """Strings of bits, 2 ms a bit and 30 ms apart. Each line's edges arrive by themselves."""
        length = sum(0.03 + 0.002 * len(bits) for bits in frames)
        time.sleep(max(0, self._last + length - time.monotonic()))
        self._last = time.monotonic()
        at, edges = self._last - age - length, []
        for bits in frames:
            at += 0.03
            edges += [(20 + int(bit), at := at + 0.002) for bit in bits]
        lines = (f"{pin} {round(at * 1e9)}\n" for pin, at in sorted(edges))
        os.write(self._edges, "".join(lines).encode())

    def tap(self, card, length=26, age=0):
        self.send(wiegand_bits(card, length), age=age)

    def type(self, keys):
        """Digits, * and #."""
        self.send(*(f"{_DIGITS.index(key):04b}" for key in keys))

    def close(self):
        os.close(self._edges)


class Usb:
    """It needs $FAKE_KEYPAD, and lies among the keypads there."""

    def __init__(self, folder):
        self.node = os.path.join(os.environ["FAKE_KEYPAD"], "event7")  # noqa: PTH118
        self._keys, self.device = _fifo(self.node), folder / "usb-reader-event-kbd"
        self.device.symlink_to(self.node)
        self.config = f'[reader]\nkind = "usb"\ndevice = "{self.device}"\n'

    def send(self, names, age=0):
        codes, at = [ecodes.ecodes[f"KEY_{name}"] for name in names], time.time() - age
        os.write(self._keys, "".join(f"{c} 1 {at}\n{c} 0 {at}\n" for c in codes).encode())

    def shift(self, is_down):
        os.write(self._keys, f"{ecodes.ecodes['KEY_LEFTSHIFT']} {int(is_down)}\n".encode())

    def overflow(self):
        os.write(self._keys, f"dropped 0 {time.time()}\n".encode())

    def tap(self, card, age=0):
        self.send([*str(card).zfill(10), "ENTER"], age)

    def close(self):
        os.close(self._keys)


class Osdp(osdp.Channel):
    """libosdp's own reader on a pseudo-terminal. While `cut`, its wire carries nothing."""

    KEY = bytes(range(16))

    def __init__(self, folder, key=KEY, flag=osdp.LibFlag.EnforceSecure):
        self._wire, self._port = pty.openpty()
        tty.setraw(self._port)
        self.cut = False
        (key_file := folder / "reader.key").write_text(f"{self.KEY.hex()}\n")
        self.config = (
            f'[reader]\nkind = "osdp"\nkeypad = true\ndevice = "{os.ttyname(self._port)}"\n'
            f'key_file = "{key_file}"\n'
        )
        info = osdp.PDInfo(0, self, scbk=key, flags=[flag] if flag else [])
        self.device = osdp.PeripheralDevice(info, osdp.PDCapabilities([]), osdp.LogLevel.Emergency)
        self.device.start()

    def read(self, max_bytes):
        data = os.read(self._wire, max_bytes) if select.select([self._wire], [], [], 0)[0] else b""
        return b"" if self.cut else data

    def write(self, buf):
        return len(buf) if self.cut else os.write(self._wire, buf)

    def flush(self):
        pass

    def connect(self):
        """Waits for the secure channel, and for the time in which reads count as old ones."""
        assert self.device.sc_wait(40)
        time.sleep(1)

    def send(self, bits):
        size = (len(bits) + 7) // 8
        data = int(bits.ljust(size * 8, "0"), 2).to_bytes(size)
        assert self.device.submit_event(osdp.events.CardRead(data=data, bits=len(bits)))

    def tap(self, card, length=26):
        self.send(wiegand_bits(card, length))

    def type(self, keys):
        data = keys.replace("*", "\x7f").replace("#", "\r").encode()
        assert self.device.submit_event(osdp.events.KeyPress(data=data))

    def close(self):
        if self.device.thread:
            self.device.teardown()
            os.close(self._wire)
            os.close(self._port)
