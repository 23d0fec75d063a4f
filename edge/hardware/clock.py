"""The time of day, and whether to believe it: after an offline boot, a Pi's is wrong."""

import os
import subprocess
import time
from collections.abc import Callable
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import TypeAlias

from edge.config import ClockConfig
from edge.errors import HardwareError, MistypedError
from edge.hardware.board import system_path

RTC_TOLERANCE_SECONDS = 300
MIN_TIME = datetime(2026, 1, 1, tzinfo=UTC).timestamp()  # this program is younger
_SYNCHRONISED = "/run/systemd/timesync/synchronized"
_SAVED_TIME = "/var/lib/systemd/timesync/clock"
_SET_BY_HAND = "/run/foveagate-clock-set"  # like the above, it is gone after a reboot

WallClock: TypeAlias = Callable[[], datetime | None]  # None while the time is not trusted


class Clock:
    def __init__(self, config: ClockConfig) -> None:
        self.zone, self._source = config.zone, config.source

    def __call__(self) -> datetime | None:
        return local_now(self.zone) if self.authority() else None

    def authority(self) -> str | None:
        """Says what vouches for the time, if anything does."""
        if time.time() < MIN_TIME:
            return None
        if system_path(_SYNCHRONISED).exists():
            return "the network"
        if system_path(_SET_BY_HAND).exists():
            return "hand"
        if self._source == "rtc" and _rtc_agrees():
            return "the battery clock"
        return "the system" if self._source == "system" else None


def local_now(zone: tzinfo | None = None) -> datetime:
    return local_time(time.time(), zone)


def local_time(seconds: float, zone: tzinfo | None) -> datetime:
    return datetime.fromtimestamp(seconds, zone).astimezone(zone)


def system_zone() -> str | None:
    """Names the time zone that a door goes by if its configuration has none."""
    path = os.environ.get("TZ", "").lstrip(":") or os.path.realpath("/etc/localtime")
    name = path.rpartition("zoneinfo/")[2].removeprefix("Etc/")
    return None if Path(name).is_absolute() else name


def parse_moment(typed: str, zone: tzinfo | None) -> datetime:
    """Reads a time, which is in `zone` unless it has an offset.

    A date alone means its midnight, and far years are drawn in.
    """
    if typed == "now":
        return local_now(zone)
    try:
        moment = datetime.fromisoformat(typed.strip())
        moment = min(max(moment, moment.replace(1971, 1, 1)), moment.replace(9000, 1, 1))
        return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(zone)
    except (ValueError, OverflowError, OSError):
        raise MistypedError(f'"{typed}" is not a time; write it like "2027-03-31 18:00"') from None


def set_clock(moment: datetime) -> None:
    """Sets the system's clock and any battery clock. It takes root."""
    networked = _timedatectl("show", "--property=NTP", "--value") == "yes"
    if networked:
        _timedatectl("set-ntp", "false")  # or it refuses
    try:
        _timedatectl("set-time", f"@{moment.timestamp():.0f}")
        if (saved := system_path(_SAVED_TIME)).exists():
            saved.touch()  # or timesyncd, as it starts, undoes a step back
    finally:
        if networked:
            _timedatectl("set-ntp", "true")
    if abs(time.time() - moment.timestamp()) > RTC_TOLERANCE_SECONDS:
        raise HardwareError("the clock did not keep that time; the network may have set it")
    system_path(_SET_BY_HAND).touch()


def _timedatectl(*arguments: str) -> str:
    for _ in range(20):
        done = subprocess.run(["timedatectl", *arguments], capture_output=True, text=True)
        if "not finished" not in done.stderr:  # with the last request, that is
            break
        time.sleep(0.25)
    if done.returncode:
        raise HardwareError(f"the clock was not set ({done.stderr.strip()}); it takes sudo")
    return done.stdout.strip()


def _rtc_agrees() -> bool:
    """Says whether the battery clock can be trusted.

    One with a flat battery cannot be read, or lags the time that was saved before this boot. It may
    have set the system's clock itself, so agreeing with that is not enough.
    """
    saved = system_path(_SAVED_TIME)
    try:
        seconds = int(system_path("/sys/class/rtc/rtc0/since_epoch").read_text())
        lag = saved.stat().st_mtime - seconds if saved.exists() else 0
    except OSError:
        return False
    return max(lag, abs(seconds - time.time())) < RTC_TOLERANCE_SECONDS
