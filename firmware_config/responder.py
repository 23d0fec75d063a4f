"""Root answers one request of the console's here. It trusts nothing that it is given.

With the argument `settle`, it ends the trial of a change after a boot instead.
"""

import os
import socket
import sys
import time
from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from edge.admin.system.privileged import AdoptStick, Apply, Plain, Reply, Request, SetClock
from edge.errors import FoveagateError, in_words
from edge.hardware import sticks
from edge.hardware.board import system_path
from edge.hardware.clock import MIN_TIME, set_clock
from firmware_config import changes, layout
from firmware_config.system import SetupError, System

MAX_REQUEST, JOURNAL_LINES = 1 << 20, 5000
MAX_YEAR = 2099
_UNKNOWN = "that is not one of the requests"
READ_SECONDS = 10
PAGE_SECONDS = 2  # in which the console sends its page, before it is stopped


class _Caller:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        connection.settimeout(READ_SECONDS)

    def request(self) -> Request:
        with self._connection.makefile("rb") as reader:
            line = reader.readline(MAX_REQUEST)
        try:
            return TypeAdapter[Request](Request).validate_json(line)
        except ValidationError:
            raise SetupError(_UNKNOWN) from None

    def reply(self, reply: Reply) -> None:
        with suppress(OSError):  # the work goes on without whoever has asked for it
            self._connection.sendall(reply.model_dump_json().encode() + b"\n")

    def accept(self) -> None:
        self.reply(Reply())
        time.sleep(PAGE_SECONDS)


def respond(system: System, connection: socket.socket) -> None:
    caller = _Caller(connection)
    try:
        _carry_out(system, caller.request(), caller)
    except (SetupError, FoveagateError, OSError) as error:
        caller.reply(Reply(error=in_words(error), field=getattr(error, "field", None)))
    else:
        caller.reply(Reply())  # only the first reply is read


def _carry_out(system: System, request: Request, caller: _Caller) -> None:
    match request:
        case Apply():
            with system.locked():
                changes.apply(system, request, caller.accept)
        case SetClock(moment=moment):
            if moment.year > MAX_YEAR or moment.timestamp() < MIN_TIME:
                raise SetupError(f"the year cannot be {moment.year}")
            set_clock(moment)
        case AdoptStick(uuid=uuid):
            sticks.adopt(uuid)
        case Plain(verb="reboot"):
            with system.locked():
                caller.accept()
                system.run("systemctl", "--no-block", "reboot")
        case Plain(verb="bridge"):
            system.run("systemctl", "enable", layout.BRIDGE)
            system.run("systemctl", "start", layout.BRIDGE)
        case Plain(verb="journal"):
            latest = f"--lines={JOURNAL_LINES}", "--output=short-iso", "--no-hostname"
            caller.reply(Reply(text=system.ask("journalctl", "--unit=foveagate*", *latest)))
        case _:
            raise SetupError(_UNKNOWN)


def main(arguments: list[str]) -> None:
    system = System(system_path("/"), dry=False)
    os.environ["PATH"] = system.search_path
    if arguments == ["settle"]:
        with system.locked(wait=True):
            changes.settle(system)
    else:
        respond(system, socket.socket(fileno=0))


if __name__ == "__main__":
    main(sys.argv[1:])
