"""These packages come from apt."""

import os
from contextlib import suppress

from firmware_config.board import Board
from firmware_config.system import CONFIG, SetupError, System

DOOR = ["python3-evdev", "python3-numpy", "python3-venv"]
PI = ["python3-lgpio", "python3-picamera2"]  # pip's do not match the system's libraries
SCREEN = ["cage", "chromium", "libgl1-mesa-dri", "seatd", "wlr-randr"]
SCREEN += ["xwayland"]  # Bookworm's cage only recommends it, but does not start without it
FONTS = ["fonts-dejavu-core", "fonts-noto-cjk", "fonts-noto-core"]  # for names in any script
BROKER = "mosquitto"
TIME, NAMES = "systemd-timesyncd", ["avahi-daemon", "libnss-mdns"]
# Only a new door gets those, since they speak on the network. This is there until it has them.
_NEW_DOOR = "/etc/foveagate/packages-due"
_AGAIN = "Run `sudo foveagate-setup install` when this computer has the internet."


def install(system: System, board: Board, screen: bool) -> None:
    """What the console may need later is fetched now, since the door may be offline by then. The
    door works without those, so they do not stop an upgrade that has no internet.
    """
    is_first = not system.has(CONFIG) or system.has(_NEW_DOOR)
    present = _installed(system)
    needed = sorted({*DOOR, *PI * bool(board.pi), *SCREEN * screen} - present)
    adds_time = is_first and "time-daemon" not in _installed(system, "Provides")  # apt allows one
    wanted = {
        "this door cannot run a broker for other doors": [BROKER],
        "the console cannot set the clock": ["dbus"],
        "the network does not set the clock": [TIME] * adds_time,
        "the console cannot prepare a backup stick": ["dosfstools", "exfatprogs"],
        "names that end in .local do not work": NAMES * is_first,
        "the screen may show boxes for names in some scripts": FONTS * screen,
    }
    lacking = {loss: missing for loss in wanted if (missing := sorted({*wanted[loss]} - present))}
    left = _fetch(system, needed, lacking) if needed or lacking else set()
    if left & {TIME, *NAMES}:
        system.write(_NEW_DOOR, b"")
    else:
        system.remove(_NEW_DOOR)


def _fetch(system: System, needed: list[str], lacking: dict[str, list[str]]) -> set[str]:
    """Gives those of the lacking packages that it could not get."""
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    with suppress(SetupError):  # installing then says what is wrong, if anything is
        system.run("dpkg", "--configure", "--pending")  # what an earlier run was cut off in
        system.run("apt-get", "update")
    if needed and not _add(system, needed):
        raise SetupError(f"this computer needs the internet once, for {', '.join(needed)}")
    left: set[str] = set()
    for loss, missing in lacking.items():
        if not _add(system, missing):
            left.update(missing)
            print(f"WARNING: without {', '.join(missing)}, {loss}. {_AGAIN}")
        elif BROKER in missing:  # apt has started a broker with Debian's own settings
            system.run("systemctl", "disable", "--now", "mosquitto.service")
    return left


def require_broker(system: System) -> None:
    if BROKER not in _installed(system):
        raise SetupError(f"Mosquitto is not installed. {_AGAIN}")


def _installed(system: System, field: str = "Package") -> set[str]:
    """Gives the names that the installed packages have in this field."""
    listing = system.ask("dpkg-query", "-W", "-f", "${" + field + "} ${db:Status-Status}\n")
    rows = (line.replace(",", " ").split() for line in listing.splitlines())
    return {name for row in rows if row[-1:] == ["installed"] for name in row[:-1]}


def _add(system: System, names: list[str]) -> bool:
    try:
        system.run("apt-get", "install", "--yes", "--no-install-recommends", *names)
    except SetupError:
        return False
    return True
