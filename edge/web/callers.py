"""Keeps the screen, whose video and keys need no login, from this computer's other users."""

import os
import socket
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from cheroot.server import HTTPConnection
from cheroot.wsgi import Gateway_10, Server
from flask import Flask, abort, request

GROUPS = "foveagate-screen", "sudo"  # the first is that of the kiosk's browser
REFUSAL = (
    "Only this computer's administrators and the members of the group foveagate-screen may use "
    "the door's screen. The console is at /admin."
)
_CONNECTION = "foveagate.connection"


def guard_screen(server: Server, app: Flask) -> None:
    if sys.platform != "linux":  # elsewhere only the demo runs, and no caller can be told
        return
    server.ConnectionClass, server.gateway = _Connection, _Gateway

    @app.before_request
    def admit() -> None:
        if request.blueprint == "screen" and not request.environ[_CONNECTION].is_trusted:
            abort(403, REFUSAL)


class _Connection(HTTPConnection):
    @cached_property
    def is_trusted(self) -> bool:
        """Reading the kernel's table takes milliseconds, which is too long for every frame."""
        user = _user_behind(self.socket)
        return user is not None and (user in (0, os.getuid()) or _is_in_a_group(user))


class _Gateway(Gateway_10):
    def get_environ(self) -> dict[str, Any]:  # type: ignore[override]
        return super().get_environ() | {_CONNECTION: self.req.conn}  # type: ignore[no-untyped-call]


def _user_behind(connection: socket.socket) -> int | None:
    with suppress(OSError):
        ends = [_as_listed(*end) for end in (connection.getpeername(), connection.getsockname())]
        for row in map(str.split, Path("/proc/net/tcp").read_text().splitlines()):
            # A socket that its program has closed has no inode, and is listed as root's.
            if row[1:3] == ends and row[9] != "0":
                return int(row[7])
    return None


def _as_listed(address: str, port: int) -> str:
    return f"{int.from_bytes(socket.inet_aton(address), sys.byteorder):08X}:{port:04X}"


def _is_in_a_group(user: int) -> bool:
    import grp
    import pwd

    for name in GROUPS:
        with suppress(KeyError):
            account, group = pwd.getpwuid(user), grp.getgrnam(name)
            if account.pw_gid == group.gr_gid or account.pw_name in group.gr_mem:
                return True
    return False
