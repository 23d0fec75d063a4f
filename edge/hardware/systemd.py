"""Readiness and watchdog messages for a Type=notify unit."""

import os
import socket
from contextlib import suppress


def notify(message: str) -> None:
    """Tells systemd, if it started this process.

    It never waits, since the caller may hold the door open.
    """
    if address := os.environ.get("NOTIFY_SOCKET"):
        if address.startswith("@"):
            address = "\0" + address[1:]
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel, suppress(BlockingIOError):
            channel.sendto(message.encode(errors="replace"), socket.MSG_DONTWAIT, address)


class Watchdog:
    def __init__(self) -> None:
        # How long systemd waits for a sign of life; without a watchdog, the shipped unit's time.
        self.timeout = int(os.environ.get("WATCHDOG_USEC", 15_000_000)) / 1e6
        self._fed: float | None = None
        self._status = ""

    def feed(self, now: float, status: str) -> None:
        """Feeds systemd's watchdog. The first call says that the service is ready."""
        if self._fed is None or now - self._fed > self.timeout / 4:
            notify("READY=1" if self._fed is None else "WATCHDOG=1")
            self._fed = now
        if status != self._status:
            self._status = status
            notify(f"STATUS={' '.join(status.split())}")
