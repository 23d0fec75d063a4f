"""Card readers. Each kind is imported only by a door that has one."""

from contextlib import closing
from typing import NamedTuple, Protocol

from edge.config import ReaderConfig
from edge.errors import HardwareError

CONNECT_SECONDS = 3.0  # in which an OSDP reader brings up its secure channel


class CardRead(NamedTuple):
    card: str
    time: float  # on the monotonic clock: when it was shown, not when the read arrived


class Misread(NamedTuple):
    """Something was shown to the reader, and gave no card."""

    cause: str  # what was seen, and what to do about it


class Misreads:
    """Keeps each misread for an admin who waits for a card. Too many in a row are a fault."""

    def __init__(self, tolerated: int) -> None:
        self._tolerated, self._in_a_row = tolerated, 0
        self._untold: Misread | None = None
        self.fault: str | None = None

    def add(self, cause: str) -> None:
        self._untold, self._in_a_row = Misread(cause), self._in_a_row + 1
        if self._in_a_row > self._tolerated:
            self.fault = cause

    def clear(self) -> None:
        self._in_a_row, self._untold, self.fault = 0, None, None

    def take(self) -> Misread | None:
        """Gives the latest misread, once."""
        untold, self._untold = self._untold, None
        return untold


class Reader(Protocol):
    misreads: Misreads

    def read(self, seconds: float) -> list[CardRead | str]:
        """Waits up to `seconds` for cards and keys. After an error, open the reader again."""

    def fault(self) -> str | None: ...

    def close(self) -> None: ...


def open_reader(config: ReaderConfig) -> Reader:
    match config.kind:
        case "wiegand":
            from edge.hardware.readers.wiegand import WiegandReader

            return WiegandReader(config)
        case "usb":
            from edge.hardware.readers.usb import UsbReader

            return UsbReader(config)
        case "osdp":
            from edge.hardware.readers.osdp import OsdpReader

            return OsdpReader(config)
        case "none":
            raise HardwareError("no card reader is set under [reader] in the configuration")


def check_reader(config: ReaderConfig) -> str:
    """Says what was found, or raises. It needs the reader, so the door must not be running."""
    with closing(open_reader(config)) as reader:
        if config.kind == "osdp":
            reader.read(CONNECT_SECONDS)
        if fault := reader.fault():
            raise HardwareError(fault)
    return {
        "wiegand": f"GPIO {config.d0} and {config.d1} are ready; only a card can test the reader",
        "usb": f"{config.device} is plugged in",
        "osdp": f"the reader on {config.device} answers over the secure channel",
    }[config.kind]
