"""The units run as these users."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from firmware_config.system import System, call

DOOR, SCREEN = "foveagate", "foveagate-screen"


def add(system: System, name: str) -> None:
    """The user joins no group: each unit names those it needs, so the web part gets no devices."""
    add_group(system, name)
    if not _entry(system, "/etc/passwd", name):
        nowhere = "--home-dir", "/nonexistent", "--shell", "/usr/sbin/nologin"
        system.run("useradd", "--system", "--gid", name, *nowhere, name)


def add_group(system: System, name: str) -> None:
    if not _entry(system, "/etc/group", name):
        system.run("groupadd", "--system", name)


def delete(system: System, name: str) -> None:
    if _entry(system, "/etc/passwd", name):
        system.run("userdel", name)
    if _entry(system, "/etc/group", name):
        system.run("groupdel", name)


def door_ids(system: System) -> tuple[int, int]:
    user, group = _entry(system, "/etc/passwd", DOOR)[2:4]
    return int(user), int(group)


@contextmanager
def as_door(system: System) -> Iterator[None]:
    """Works as the door's user, so that no link in the state folder misleads root."""
    own, (user, group) = (os.geteuid(), os.getegid()), door_ids(system)
    mask = os.umask(0o077)
    os.setegid(group)
    os.seteuid(user)
    try:
        yield
    finally:
        os.seteuid(own[0])
        os.setegid(own[1])
        os.umask(mask)


def call_as_door(system: System, *command: str | Path, capture: bool = False) -> str:
    user, group = door_ids(system)
    groups: list[int] | None = None if os.geteuid() else []
    return call(
        *command, capture=capture, user=user, group=group, extra_groups=groups, umask=0o077, cwd="/"
    )


def _entry(system: System, table: str, name: str) -> list[str]:
    rows = (line.split(":") for line in (system / table).read_text().splitlines())
    return next((row for row in rows if row[0] == name), [])
