"""The state of the door's parts that is quick to learn, as `doctor` and the console tell it."""

import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from edge import __version__
from edge.admin.integrations import webhooks
from edge.admin.system import stick_backups
from edge.config import Config
from edge.errors import DoorDownError, FoveagateError, in_words
from edge.hardware.board import power_fault, temperature
from edge.hardware.clock import Clock, local_now
from edge.hardware.sockets import Answer, Ask
from edge.store.database import cause
from edge.store.store import Store

MIN_FREE = 200 << 20  # bytes
MAX_TEMPERATURE = 80  # degrees Celsius, where a Pi begins to slow down
_MODES = {
    "hold_open": "kept unlocked by an admin",
    "unlock_hours": "within its unlock hours",
    "lockdown": "in lockdown",
}


class Finding(NamedTuple):
    part: str
    ok: bool
    text: str  # of a fault, what to do about it too
    warns: bool = False  # the door works, and yet there is something to do

    @property
    def line(self) -> str:
        state = "FAULT" if not self.ok else "note" if self.warns else "ok"
        return f"{state:5} {self.part}: {self.text}"


VERSION = Finding("version", True, __version__)


def overview(state: Path, config: Config, ask: Ask) -> list[Finding]:
    try:
        findings = of_service(ask("health"))
    except DoorDownError:
        findings = [Finding("door", False, "its service is not running, so it stays locked")]
    findings += [of_temperature(), of_clock(config), of_disk(state)]
    known = {finding.part for finding in findings}
    faults = [of_power(), tried("store", lambda: _opens(state))]
    findings += [each for each in faults if not each.ok and each.part not in known]
    findings += of_backup(state, config) * ("backup" not in known)
    return [*findings, *of_bridge(state, config), *of_webhooks(state, config), VERSION]


def tried(part: str, check: Callable[[], str]) -> Finding:
    """Makes a finding from `check`, which says what it found or else raises an error."""
    try:
        return Finding(part, True, check())
    except sqlite3.Error as error:
        return Finding(part, False, cause(error))
    except (FoveagateError, OSError) as error:
        return Finding(part, False, in_words(error))


def of_clock(config: Config) -> Finding:
    now = f"{local_now(config.clock.zone):%Y-%m-%d %H:%M %Z}"
    if authority := Clock(config.clock).authority():
        return Finding("clock", True, f"{now}, set by {authority}")
    return Finding(
        "clock",
        False,
        f"{now}, but nothing has set it since boot, so whoever has hours or dates is refused; "
        "set it in the console or with `sudo foveagate clock set`, or connect a network",
    )


def of_disk(state: Path) -> Finding:
    free = shutil.disk_usage(next(p for p in (state, *state.resolve().parents) if p.exists())).free
    if free < MIN_FREE:
        return Finding("disk", False, f"only {free >> 20} MB free; delete what is not needed")
    return Finding("disk", True, f"{free / (1 << 30):.1f} GB free")


def of_temperature() -> Finding:
    if (degrees := temperature()) is None:
        return Finding("temperature", True, "no sensor")
    advice = "; shade the case, or fit a heat sink" * (degrees >= MAX_TEMPERATURE)
    return Finding("temperature", not advice, f"{degrees:.0f} °C{advice}")


def of_power() -> Finding:
    fault = power_fault()
    return Finding("power", not fault, fault or "no under-voltage is reported")


def of_service(health: Answer) -> list[Finding]:
    """Reads the running door's own answer."""
    contact = {True: "open", False: "shut", None: None}[health["open"]]
    facts = health["lock"], contact, _MODES.get(health["mode"])
    findings = [Finding("door", True, ", ".join(filter(None, facts)))]
    if health["fire_alarm"]:
        findings.append(Finding("fire alarm", False, "it is on"))
    if health["uses_camera"] and "camera" not in health["faults"]:
        rate = health["frame_rate"]
        findings.append(Finding("camera", rate > 0, f"{rate:.0f} frames a second are looked at"))
    return findings + [Finding(part, False, fault) for part, fault in health["faults"].items()]


def of_backup(state: Path, config: Config) -> list[Finding]:
    """A follower needs none, since it gets its people back from its primary."""
    with suppress(FoveagateError, sqlite3.Error), closing(Store(state, create=False)) as store:
        status = stick_backups.status(store, config)
        if status.has_passphrase or not store.doors.primary_name():
            return [Finding("backup", True, status.text, bool(status.problem or not status.made))]
    return []


def of_bridge(state: Path, config: Config) -> list[Finding]:
    """A door that does not use it has no finding."""

    def check() -> str:
        with closing(Store(state, create=False)) as store:
            if not (config.mqtt.host or store.doors.primary_name() or len(store.doors.all()) > 1):
                return ""
            from edge.admin.site.doors import bridge_status  # it is slow to import

            status = bridge_status(store)
            if problems := status.problems(store, config.clock.zone) + status.followers_faults(
                store
            ):
                raise FoveagateError("; ".join(problems))
            return "connected"

    if not tried("store", lambda: _opens(state)).ok:
        return []
    return [finding] if (finding := tried("bridge", check)).text else []


def of_webhooks(state: Path, config: Config) -> list[Finding]:
    """Gives a finding for each webhook that is failing."""
    with suppress(FoveagateError, sqlite3.Error), closing(Store(state, create=False)) as store:
        problems = webhooks.problems(store, config.clock.zone)
        return [Finding("webhook", False, problem) for problem in problems]
    return []


def _opens(state: Path) -> str:
    Store(state, create=False).close()
    return "it opens"
