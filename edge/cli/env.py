"""The environment of the running command: what --state and --config stand for, and the user."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from edge.errors import UsageError
from edge.paths import SYSTEM_CONFIG, SYSTEM_STATE

if TYPE_CHECKING:
    from edge.admin.actors import Actor
    from edge.admin.people.terms import Terms
    from edge.cli.options import TypedTerms
    from edge.config import Config
    from edge.hardware.clock import WallClock
    from edge.hardware.frames import Frames
    from edge.hardware.sockets import Ask
    from edge.store.store import Store


def state() -> Path:
    import platformdirs

    default = SYSTEM_STATE if SYSTEM_STATE.exists() else platformdirs.user_data_path("foveagate")
    return _given("state") or default


def config_path() -> Path | None:
    return _given("config") or (SYSTEM_CONFIG if SYSTEM_CONFIG.exists() else None)


def _given(option: str) -> Path | None:
    return click.get_current_context().find_root().params[option]


def actor() -> Actor:
    """The audit trail has this name for the user. Under sudo, it is not root."""
    import getpass

    from edge.admin.actors import full_admin
    from edge.admin.reports.event_log import COMMAND_LINE

    try:
        user = os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):  # an account without a name, as in a container
        user = f"user {os.getuid()}"
    return full_admin(user + COMMAND_LINE)


def config(only: str | None = None) -> Config:
    from edge.config import Config, read_config

    return read_config(path, only) if (path := config_path()) else Config()


def usable_config() -> Config:
    """A mistake in the file must not stop a suspension, so remarks use the defaults then."""
    from edge.config import Config

    with suppress(UsageError):
        return config()
    return Config()


def config_text() -> str | None:
    from edge.config import config_text

    return config_text(path) if (path := config_path()) else None


def today() -> date:
    from edge.hardware.clock import local_now

    return local_now(usable_config().clock.zone).date()


def erases_before() -> date:
    return config("retention").retention.erases_before(today())


def clock() -> WallClock:
    """Without a door's configuration, this is not the door, and its clock is believed."""
    from edge.hardware.clock import Clock, local_now

    return Clock(usable_config().clock) if config_path() else local_now


def terms(typed: TypedTerms) -> Terms:
    from edge.admin.people.terms import parse_terms

    given: dict[str, Any] = {**typed, "groups": list(typed["groups"]) or None}
    with store() as opened:  # none is made, in case this is a slip
        return parse_terms(opened, today(), **given)


def running_door() -> Ask:
    from edge.hardware.sockets import asker

    return asker(state(), "admin")


def door_frames(prompt: Callable[[], str | None]) -> Frames:
    """A camera has one owner, so the frames come through the service if that runs."""
    from edge.admin.site.modes import health
    from edge.hardware.cameras import camera_frames
    from edge.training.capture import borrowed_frames

    if health(ask := running_door()):
        return borrowed_frames(ask, prompt)
    return camera_frames(config().camera)


def require_outside(output: Path) -> None:
    if state().resolve() in output.resolve().parents:
        raise UsageError(f"{output}: write it outside the state folder, where nothing may be lost")


@contextmanager
def store(*, create: bool = False) -> Iterator[Store]:
    from edge.store.store import Store

    with (
        handed_back() as folder,
        closing(Store(folder, create=create, clock=lambda: clock()())) as opened,
    ):
        yield opened


@contextmanager
def handed_back() -> Iterator[Path]:
    """What root writes in the state folder goes to the folder's owner, who must go on using it."""
    folder = state()
    try:
        yield folder
    finally:
        if os.name == "posix" and os.geteuid() == 0 and folder.is_dir():
            owner = folder.stat().st_uid, folder.stat().st_gid
            for _, folders, files, handle in os.fwalk(folder) if owner[0] else ():
                for name in folders + files:
                    with suppress(OSError):
                        if os.lstat(name, dir_fd=handle).st_uid == 0:
                            os.chown(name, *owner, dir_fd=handle, follow_symlinks=False)
