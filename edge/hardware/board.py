"""Reads the board's temperature and power, and asks for a reboot, through the system's files."""

import os
import time
from contextlib import suppress
from pathlib import Path

from edge.paths import SYSTEM_RUNTIME

MIN_UPTIME_SECONDS = 3600


def system_path(path: str) -> Path:
    """Finds a file of the kernel or the system.

    $FOVEAGATE_ROOT stands for / where there is no board.
    """
    return Path(os.environ.get("FOVEAGATE_ROOT", "/"), path.lstrip("/"))


def power_fault() -> str | None:
    """Reads the firmware's under-voltage alarm, which the kernel shows for 2 s after each dip."""
    for sensor in system_path("/sys/class/hwmon").glob("*"):
        with suppress(OSError):
            is_supply = (sensor / "name").read_text().strip() == "rpi_volt"
            if is_supply and (sensor / "in0_lcrit_alarm").read_text().strip() == "1":
                return (
                    "under-voltage; use Raspberry Pi's own power supply, and another for the strike"
                )
    return None


def ask_for_reboot() -> None:
    """The door has no privileges, so foveagate-reboot.path watches for this file. In a boot's
    first hour nothing happens, which limits the rate without a clock that could be wrong.
    """
    if time.monotonic() >= MIN_UPTIME_SECONDS:
        with suppress(FileNotFoundError, PermissionError):  # the door was started by hand
            system_path(f"{SYSTEM_RUNTIME}/reboot").touch()


def temperature() -> float | None:
    """Gives the processor's temperature in degrees Celsius, if it has a sensor."""
    try:
        return int(system_path("/sys/class/thermal/thermal_zone0/temp").read_text()) / 1000
    except OSError:
        return None
