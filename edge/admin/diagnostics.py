"""The state of the door's parts, as the doctor and the console tell it."""

import shutil
from pathlib import Path
from typing import NamedTuple

from edge.config import Config
from edge.hardware.board import temperature
from edge.hardware.clock import Clock, local_now
from edge.hardware.sockets import Answer

MIN_FREE = 200 << 20  # bytes
HOTTEST = 80  # degrees Celsius, where a Pi begins to slow down


class Finding(NamedTuple):
    part: str
    ok: bool
    text: str  # of a fault, what to do about it too


def of_clock(config: Config) -> Finding:
    now = f"{local_now(config.clock.zone):%Y-%m-%d %H:%M %Z}"
    if authority := Clock(config.clock).authority():
        return Finding("clock", True, f"{now}, set by {authority}")
    return Finding(
        "clock",
        False,
        f"{now}, but nothing has set it since boot, so whoever has hours or dates is refused; "
        'connect a network, fit a battery clock, or run `sudo foveagate clock set "DATE TIME"`',
    )


def of_disk(state: Path) -> Finding:
    free = shutil.disk_usage(next(p for p in (state, *state.resolve().parents) if p.exists())).free
    if free < MIN_FREE:
        return Finding("disk", False, f"only {free >> 20} MB free; delete what is not needed")
    return Finding("disk", True, f"{free / (1 << 30):.1f} GB free")


def of_temperature() -> Finding:
    if (degrees := temperature()) is None:
        return Finding("temperature", True, "no sensor")
    advice = "; shade the case, or fit a heat sink" * (degrees >= HOTTEST)
    return Finding("temperature", not advice, f"{degrees:.0f} °C{advice}")


def of_service(health: Answer) -> list[Finding]:
    """From the running door's own answer."""
    contact = {True: ", open", False: ", shut", None: ""}[health["open"]]
    findings = [Finding("door", True, health["lock"] + contact)]
    if "camera" not in health["faults"]:
        rate = health["frame_rate"]
        findings.append(Finding("camera", rate > 0, f"{rate:.0f} frames a second are looked at"))
    return findings + [Finding(part, False, fault) for part, fault in health["faults"].items()]
