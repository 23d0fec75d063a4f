"""How other processes reach the running door: one JSON question and answer for each connection."""

import hashlib
import json
import os
import socket
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

from edge.errors import DoorDownError, FoveagateError
from edge.paths import SYSTEM_RUNTIME, SYSTEM_STATE

TIMEOUT_SECONDS = 3.0
MAX_QUESTION = 4096  # bytes

Answer: TypeAlias = dict[str, Any]
Ask: TypeAlias = Callable[..., Answer]  # a verb, and its arguments by name


def runtime_folder(state: Path) -> Path:
    """Gives the folder for the sockets of the door that has this state folder."""
    if state.resolve() == SYSTEM_STATE.resolve():
        return SYSTEM_RUNTIME
    key = hashlib.sha256(os.fsencode(state.resolve())).hexdigest()[:16]
    return Path(tempfile.gettempdir(), f"foveagate-{key}")


@contextmanager
def claim(state: Path) -> Iterator[Path]:
    """Claims the runtime folder for one service alone."""
    import fcntl

    folder = runtime_folder(state)
    folder.mkdir(0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise FoveagateError(f"{folder} is another user's; if the unit is running, stop it first")
    folder.chmod(0o700)
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise FoveagateError(f"the door is running already, for {state}") from None
    else:
        yield folder
    finally:
        os.close(handle)


def serve(path: Path, answer: Ask, pause: Callable[[float], None]) -> None:
    """Answers one caller at a time, until `pause` raises."""
    path.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        listener.listen()
        listener.settimeout(0.2)
        while True:
            pause(0.005)  # so that a flood of questions takes little from the door
            with (
                suppress(OSError, ValueError, TypeError, KeyError, AttributeError),
                listener.accept()[0] as caller,
            ):
                caller.settimeout(TIMEOUT_SECONDS / 4)
                with caller.makefile("rb") as reader:
                    question = json.loads(reader.readline(MAX_QUESTION))
                # One that waited out a freeze of this process has been given up on.
                if time.monotonic() - question.pop("sent") < TIMEOUT_SECONDS / 2:
                    caller.sendall(json.dumps(answer(**question)).encode())


def asker(state: Path, name: str) -> Ask:
    """Asks the socket `name`, "screen", "admin" or "bridge"."""

    def ask(verb: str, **arguments: object) -> Answer:
        try:
            with socket.socket(socket.AF_UNIX) as door, door.makefile("rb") as reader:
                door.settimeout(TIMEOUT_SECONDS)
                door.connect(str(runtime_folder(state) / f"{name}.sock"))
                question = {"verb": verb, "sent": time.monotonic(), **arguments}
                door.sendall(json.dumps(question).encode() + b"\n")
                return json.load(reader)
        except (OSError, ValueError):
            raise DoorDownError("the door's service is not running or does not answer") from None

    return ask
