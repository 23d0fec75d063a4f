"""The installer keeps some lines of its own in two files of a Pi's boot partition."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from firmware_config.board import CONFIG_TXT, Board
from firmware_config.choices import Choices
from firmware_config.system import SetupError, System

if TYPE_CHECKING:  # `uninstall` runs without the model
    from edge.config import Config, LockConfig

CMDLINE_TXT = "/boot/firmware/cmdline.txt"
LED = "foveagate-door"
_BEGIN, _END = "# Foveagate begins. Its installer rewrites these lines.", "# Foveagate ends."
_MEMORY = b"cgroup_enable=memory"  # a Pi's kernel ignores MemoryMax= without it


def files(system: System, board: Board, config: Config, choices: Choices) -> dict[str, bytes]:
    if not board.pi:
        return {}
    ours = [
        "dtparam=strict_gpiod",  # a pin whose program has died becomes an input again
        *_clock(board, config, choices.rtc),
        *_former_relays(system, config),
        *_relay(config.lock),
    ]
    return {CONFIG_TXT: config_txt(system, ours), CMDLINE_TXT: _cmdline_txt(system)}


def _relay(lock: LockConfig) -> list[str]:
    idle = f"gpio={lock.pin}=op,{'dl' if lock.active_high else 'dh'}"
    overlay = f"dtoverlay=gpio-led,gpio={lock.pin},label={LED}"
    overlay += ",active_low=1" * (not lock.active_high)
    return {"kernel": [idle, overlay], "gpio": [idle]}.get(lock.kind, [])


def _former_relays(system: System, config: Config) -> list[str]:
    """A relay may still be wired to its former pin. If that pin would switch it on when left to
    itself, it is held at rest until it has a new job.
    """
    ours = _read(system, CONFIG_TXT).decode("latin-1").partition(_BEGIN)[2].partition(_END)[0]
    lines = []
    for held in re.finditer(r"(?m)^gpio=(\d+)=op,d([lh])", ours):
        wiring = {"kind": "gpio", "pin": int(held[1]), "active_high": held[2] == "l"}
        former = config.lock.model_copy(update=wiring)
        if former.power_on_hazard and former.pin not in config.pins:
            lines.append(held[0])
    return lines


def _clock(board: Board, config: Config, rtc: str) -> list[str]:
    if rtc == "ds3231":
        if {2, 3} & config.pins.keys():
            raise SetupError("a DS3231 needs GPIO 2 and 3, and the configuration uses one of them")
        # Only rtc0 sets the time at boot, and a Pi 5's own clock would take that name.
        return ["dtparam=rtc=off"] * (board.pi == 5) + ["dtoverlay=i2c-rtc,ds3231"]
    if rtc != "none" and board.pi != 5:
        raise SetupError("a Pi 4 has no clock of its own; fit a DS3231, and use --rtc ds3231")
    return ["dtparam=rtc_bbat_vchg=3000000"] * (rtc == "pi5-rechargeable")


def config_txt(system: System, ours: list[str]) -> bytes:
    """Gives the file with `ours` as the installer's lines, which come last and override others."""
    text = _read(system, CONFIG_TXT).decode("latin-1")  # whatever the owner's bytes are, they stay
    end = "\r\n" if "\r\n" in text else "\n"
    before, *rest = re.split(
        rf"(?ms)^{re.escape(_BEGIN)}\r?$.*?^{re.escape(_END)}(?:\r?\n|\Z)", text
    )
    after = "".join(rest)
    if (_BEGIN in before + after) or (_END in before + after) or text.count(_BEGIN) > 1:
        raise SetupError(
            f'{CONFIG_TXT}: "{_BEGIN}" and "{_END}" must each be there once; '
            "delete what is left of the installer's lines"
        )
    if ours:
        # A bare dtoverlay= ends the last overlay's scope. With none before it, it drops a HAT's.
        scope = ["dtoverlay="] * bool(re.search(r"(?m)^dtoverlay=", before))
        block = [_BEGIN, "[all]", *scope, *ours, _END]
        before += end * (not before.endswith("\n") and bool(before))
    else:
        block = ["[all]"] * bool(after.strip())  # what follows was written under it
    return (before + "".join(line + end for line in block) + after).encode("latin-1")


def _cmdline_txt(system: System) -> bytes:
    data = _read(system, CMDLINE_TXT)
    if _MEMORY in data.split():
        return data
    return re.sub(rb"[^\r\n]+", rb"\g<0> " + _MEMORY, data, count=1)  # only the first line is read


def _read(system: System, path: str) -> bytes:
    if not (system / path).exists():
        raise SetupError(f"{path} is missing; is the boot partition mounted?")
    data = (system / path).read_bytes()
    if b"\0" in data:
        raise SetupError(f"{path}: the Pi cannot read UTF-16; save it as UTF-8")
    return data
