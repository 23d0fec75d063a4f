"""Opens the configured reader. Each kind is imported only by a door that has one."""

from contextlib import closing

from edge.config import ReaderConfig
from edge.errors import HardwareError
from edge.hardware.readers import CONNECT_SECONDS, Reader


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
            raise HardwareError("no card reader is chosen in the settings")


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
