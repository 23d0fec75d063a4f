"""The installer knows these computers and releases."""

from __future__ import annotations  # an old release gets far enough to be told that it is old

import re
from typing import NamedTuple

from firmware_config.system import SetupError, System


class Debian(NamedTuple):
    python: str
    numpy: str
    glibc: int  # its minor version


DEBIANS = {"bookworm": Debian("3.11", "1.24.2", 36), "trixie": Debian("3.13", "2.2.4", 41)}
ARCHITECTURES = {"arm64": "aarch64", "amd64": "x86_64"}  # Debian's name, and that of a wheel
CONFIG_TXT = "/boot/firmware/config.txt"


class Board(NamedTuple):
    pi: int | None  # 4 or 5 under Raspberry Pi OS, and None for any other computer
    debian: str
    architecture: str


def identify(system: System) -> Board:
    found = re.search(r'^VERSION_CODENAME="?(\w+)', _text(system, "/etc/os-release"), re.M)
    debian = found[1] if found else "an unknown release"
    if debian not in DEBIANS:
        raise SetupError(
            f"this is {debian}, and the door needs Raspberry Pi OS or Debian, in the release "
            "Bookworm (12) or Trixie (13)"
        )
    # Not uname: the 32-bit system boots a 64-bit kernel on a Pi.
    if (architecture := system.ask("dpkg", "--print-architecture")) not in ARCHITECTURES:
        raise SetupError(f"this system is {architecture}; install a 64-bit one, arm64 or amd64")
    name = _text(system, "/proc/device-tree/model")
    model = re.match(r"Raspberry Pi (?:Compute Module )?([45])", name)
    # Debian's own kernel for a Pi has neither the overlays nor the camera's packages.
    is_debians = re.search(r"^upstream_kernel=1", _text(system, CONFIG_TXT), re.M)
    return Board(int(model[1]) if model and not is_debians else None, debian, architecture)


def _text(system: System, path: str) -> str:
    return (system / path).read_text(errors="replace") if (system / path).exists() else ""
