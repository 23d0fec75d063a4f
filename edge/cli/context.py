"""What --state and --config stand for."""

import getpass
import os
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date
from pathlib import Path

import platformdirs

from edge.access.rules import Account
from edge.admin.reports import COMMAND_LINE
from edge.admin.standing import Standing, standing
from edge.config import Config, config_text, read_config
from edge.errors import UsageError
from edge.hardware.clock import Clock, WallClock, local_now
from edge.hardware.sockets import Ask, asker
from edge.paths import SYSTEM_CONFIG, SYSTEM_STATE
from edge.store.store import Store


def actor() -> str:
    """Who gave the command, for the audit trail. Under sudo, it is not root."""
    try:
        user = os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):  # an account without a name, as in a container
        user = f"user {os.getuid()}"
    return user + COMMAND_LINE


def config_path(arguments: Namespace) -> Path | None:
    return arguments.config or (SYSTEM_CONFIG if SYSTEM_CONFIG.exists() else None)


def config_of(arguments: Namespace, only: str | None = None) -> Config:
    return read_config(path, only) if (path := config_path(arguments)) else Config()


def usable_config(arguments: Namespace) -> Config:
    """For remarks alone: a mistake in the file must not stop a suspension."""
    with suppress(UsageError):
        return config_of(arguments)
    return Config()


def today(arguments: Namespace) -> date:
    return local_now(usable_config(arguments).clock.zone).date()


def erases_before(arguments: Namespace) -> date:
    return config_of(arguments, "retention").retention.erases_before(today(arguments))


def clock_of(arguments: Namespace) -> WallClock:
    """Without a door's configuration, this is not the door, and its clock is believed."""
    return Clock(usable_config(arguments).clock) if config_path(arguments) else local_now


def standing_of(store: Store, arguments: Namespace) -> Callable[[Account], Standing]:
    return standing(store, usable_config(arguments), clock_of(arguments)())


def config_text_of(arguments: Namespace) -> str | None:
    return config_text(path) if (path := config_path(arguments)) else None


def state_of(arguments: Namespace) -> Path:
    default = SYSTEM_STATE if SYSTEM_STATE.exists() else platformdirs.user_data_path("foveagate")
    return arguments.state or default


def running_door(arguments: Namespace) -> Ask:
    return asker(state_of(arguments), "admin")


def require_outside(output: Path, arguments: Namespace) -> None:
    if state_of(arguments).resolve() in output.resolve().parents:
        raise UsageError(f"{output}: write it outside the state folder, where nothing may be lost")


@contextmanager
def store_of(arguments: Namespace, *, create: bool) -> Iterator[Store]:
    with handed_back(state_of(arguments)) as folder, closing(Store(folder, create=create)) as store:
        yield store


@contextmanager
def handed_back(folder: Path) -> Iterator[Path]:
    """What root writes in the state folder goes to the folder's owner, who must go on using it."""
    try:
        yield folder
    finally:
        if os.name == "posix" and os.geteuid() == 0 and folder.is_dir():
            owner = folder.stat()
            for _, folders, files, handle in os.fwalk(folder) if owner.st_uid else ():
                for name in folders + files:
                    with suppress(OSError):
                        os.chown(
                            name, owner.st_uid, owner.st_gid, dir_fd=handle, follow_symlinks=False
                        )
