"""OSDP readers on RS-485, over the secure channel only."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

import osdp
from osdp.events import CardRead as CardEvent
from osdp.events import Event, KeyPress

from edge.access.cards import MAX_CARD, with_bytes_reversed
from edge.access.keypad import CLEAR, ENTER
from edge.config import ReaderConfig
from edge.errors import HardwareError
from edge.hardware.keypads import unless_late
from edge.hardware.readers import CONNECT_SECONDS, CardRead, Misreads
from edge.hardware.readers.wiegand import PARITY_SPANS, TOLERATED_MISREADS, card_of

GAP_SECONDS = 0.5  # between two polls, which are otherwise about 60 ms apart
RETRY_SECONDS = 5.0  # between attempts at the secure channel
PAIRING_SECONDS = 10.0
_DEFAULT_KEY = bytes(range(0x30, 0x40))  # printed in the standard
_KEYS = {ord(digit): digit for digit in "0123456789"}
_KEYS |= {0x7F: CLEAR, ord("*"): CLEAR, 0x0D: ENTER, ord("#"): ENTER}


class OsdpReader:
    """A reader keeps what it could not deliver, and does not say how old that is. So a read is
    dated to the last moment at which the reader is known to have had nothing waiting.
    """

    def __init__(self, config: ReaderConfig) -> None:
        assert config.key_file
        self._config, self._key = config, read_key(config.key_file)
        self._reads: SimpleQueue[CardRead | str] = SimpleQueue()
        self.misreads = Misreads(TOLERATED_MISREADS)
        self._opened = self._tried = time.monotonic()
        self._polled = self._drained = self._backlog_until = 0.0
        self._port = _Port(config, self._on_poll)
        self._start_panel()

    def read(self, seconds: float) -> list[CardRead | str]:
        if error := self._port.error:
            raise _failure(self._config, error)
        if not self._is_secure() and time.monotonic() - self._tried > RETRY_SECONDS:
            self._panel.teardown()  # libosdp would leave the reader alone for five minutes
            self._start_panel()
        with suppress(Empty):
            return [self._reads.get(timeout=seconds)]
        return []

    def fault(self) -> str | None:
        if self._is_secure() or time.monotonic() - self._opened < CONNECT_SECONDS:
            return self.misreads.fault
        return (
            f"no OSDP reader answers over the secure channel on {self._config.device}; check its "
            "power and wires, and that its address, speed and key are those in the settings"
        )

    def close(self) -> None:
        self._panel.teardown()
        self._port.close()

    def _start_panel(self) -> None:
        config, flags = self._config, [osdp.LibFlag.EnforceSecure]
        info = osdp.PDInfo(
            config.address, self._port, self._key, flags=flags, baud_rate=config.baud
        )
        self._panel = osdp.ControlPanel([info], osdp.LogLevel.Emergency, self._on_event)
        self._panel.start()
        self._tried = time.monotonic()

    def _on_poll(self) -> None:
        now = time.monotonic()
        if now - self._polled > GAP_SECONDS or not self._is_secure():
            self._backlog_until = now + GAP_SECONDS
        elif now > self._backlog_until:
            self._drained = now
        self._polled = now

    def _on_event(self, address: int, event: Event) -> int:
        self._panel.get_event(address, 0)  # the library queues each one as well
        now = time.monotonic()
        if self._drained < self._polled:  # more of the backlog may follow
            self._backlog_until = now + GAP_SECONDS
        if isinstance(event, CardEvent) and (card := _card(event, self._config.reverse_bytes)):
            self._reads.put(CardRead(card, self._drained))
            self.misreads.clear()
        elif isinstance(event, CardEvent):
            self.misreads.add(
                f"the reader sent {event.bits} bits that are not a card; set it to send a standard "
                "format of 26, 34, 35 or 37 bits, or a serial number of up to 80"
            )
        elif isinstance(event, KeyPress) and self._config.keypad:
            for key in filter(None, map(_KEYS.get, event.data)):
                self._reads.put(unless_late(key, now - self._drained))
        return 0

    def _is_secure(self) -> bool:
        return self._panel.is_sc_active(self._config.address)


class _Port(osdp.SerialChannel):  # type: ignore[misc]
    """Keeps an error for the caller, since the library would swallow it."""

    def __init__(self, config: ReaderConfig, on_poll: Callable[[], None]) -> None:
        try:
            super().__init__(str(config.device), config.baud)
        except OSError as error:
            raise _failure(config, error) from None
        self.error: OSError | None = None
        self._on_poll, self._sent = on_poll, b""

    def read(self, max_bytes: int) -> bytes:
        try:
            return super().read(max_bytes)
        except OSError as error:
            self.error = error
            return b""

    def write(self, buf: bytes) -> int:
        if buf != self._sent:  # a packet that got no answer is sent again unchanged
            self._sent = buf
            self._on_poll()
        try:
            return super().write(buf)
        except OSError as error:
            self.error = error
            return 0

    def flush(self) -> None:
        self.read(1 << 12)


def pair_reader(config: ReaderConfig) -> None:
    """Gives the key to a reader that is in its install mode. Unless security is enforced, libosdp
    does that by itself over the default key; no read is taken meanwhile.
    """
    assert config.key_file
    key = read_key(config.key_file)
    with _Port(config, lambda: None) as port:
        for flags in [], [osdp.LibFlag.EnforceSecure]:  # the second proves that it has the key
            info = osdp.PDInfo(config.address, port, key, flags=flags, baud_rate=config.baud)
            panel = osdp.ControlPanel([info], osdp.LogLevel.Emergency)
            panel.start()
            try:
                is_online = panel.online_wait(config.address, PAIRING_SECONDS)
                is_secure = is_online and panel.sc_wait(config.address, PAIRING_SECONDS)
            finally:
                panel.teardown()
    if not is_secure:
        raise HardwareError(
            f"the reader on {config.device} did not take the key; put it in its install mode, and "
            "check its wires, address and speed"
        )


def read_key(path: Path) -> bytes:
    try:
        key = bytes.fromhex(path.read_text("utf-8-sig"))
    except OSError as error:
        raise HardwareError(
            f"the reader's key, {path}, cannot be read ({error.strerror})"
        ) from None
    except ValueError:
        key = b""
    if len(key) != 16 or not any(key):
        raise HardwareError(f"{path} must hold the reader's key, as 32 hexadecimal digits")
    if key == _DEFAULT_KEY:
        raise HardwareError(f"{path} holds OSDP's default key, which everybody knows")
    return key


def _card(event: CardEvent, reverse_bytes: bool) -> str | None:
    """Gives the same number as a Wiegand reader does. Other lengths are taken whole."""
    bits = "".join(f"{byte:08b}" for byte in event.data)[: event.bits]
    if len(bits) in PARITY_SPANS:
        return card_of(bits, reverse_bytes)
    card = str(int(bits or "0", 2))
    card = with_bytes_reversed(card, len(bits)) if reverse_bytes else card
    return card if 0 < int(card) <= MAX_CARD else None


def _failure(config: ReaderConfig, error: OSError) -> HardwareError:
    return HardwareError(f"the OSDP adapter {config.device} cannot be used ({error})")
