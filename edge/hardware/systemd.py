"""Readiness and watchdog messages for a Type=notify unit."""

import os
import socket
from contextlib import suppress


def notify(message: str) -> None:
    """Tells systemd, if it started this process. Never waits: the caller may hold the door open."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        if address.startswith("@"):
            address = "\0" + address[1:]
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel, suppress(BlockingIOError):
            channel.sendto(message.encode(), socket.MSG_DONTWAIT, address)


def watchdog_seconds() -> float:
    """How long systemd waits for a sign of life; without a watchdog, the shipped unit's time."""
    return int(os.environ.get("WATCHDOG_USEC", 15_000_000)) / 1e6
