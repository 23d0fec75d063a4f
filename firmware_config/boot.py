"""The installer's part of the boot partition's two files."""

import re

from firmware_config.board import CONFIG_TXT, Board
from firmware_config.choices import Choices
from firmware_config.settings import Settings
from firmware_config.system import SetupError, System

CMDLINE_TXT = "/boot/firmware/cmdline.txt"
LED = "foveagate-door"
_BEGIN, _END = "# Foveagate begins. Its installer rewrites these lines.", "# Foveagate ends."
_MEMORY = b"cgroup_enable=memory"  # a Pi's kernel ignores MemoryMax= without it


def files(system: System, board: Board, settings: Settings, choices: Choices) -> dict[str, bytes]:
    if not board.pi:
        return {}
    ours = _lines(board, settings, choices)
    return {CONFIG_TXT: config_txt(system, ours), CMDLINE_TXT: _cmdline_txt(system)}


def _lines(board: Board, settings: Settings, choices: Choices) -> list[str]:
    # A pin whose program has died becomes an input again, instead of keeping its level.
    return ["dtparam=strict_gpiod", *_clock(board, settings, choices.rtc), *_relay(settings)]


def _relay(settings: Settings) -> list[str]:
    kind, pin, high = settings["lock.kind"], settings["lock.pin"], settings["lock.active_high"]
    idle = f"gpio={pin}=op,{'dl' if high else 'dh'}"
    overlay = f"dtoverlay=gpio-led,gpio={pin},label={LED}{'' if high else ',active_low=1'}"
    return {"kernel": [idle, overlay], "gpio": [idle]}.get(kind, [])


def _clock(board: Board, settings: Settings, rtc: str) -> list[str]:
    if rtc == "ds3231":
        if 2 in settings.pins or 3 in settings.pins:
            raise SetupError("a DS3231 needs GPIO 2 and 3, and the configuration uses one of them")
        # Only rtc0 sets the time at boot, and a Pi 5's own clock would take that name.
        return ["dtparam=rtc=off"] * (board.pi == 5) + ["dtoverlay=i2c-rtc,ds3231"]
    if rtc != "none" and board.pi != 5:
        raise SetupError("a Pi 4 has no clock of its own; fit a DS3231, and use --rtc ds3231")
    return ["dtparam=rtc_bbat_vchg=3000000"] * (rtc == "pi5-rechargeable")


def pull_warning(settings: Settings) -> str | None:
    """Until the firmware reads config.txt, GPIO 2 to 8 are pulled high and the others low."""
    pin, high = settings["lock.pin"], settings["lock.active_high"]
    if not settings.has_wired_lock or (high != (pin <= 8) and pin not in (14, 15)):
        return None
    better = "17, 22 to 25 or 27" if high else "5 or 6"
    return f"GPIO {pin} can switch this relay on while the Pi starts. Move it to GPIO {better}."


def config_txt(system: System, ours: list[str]) -> bytes:
    """The file with `ours` as the installer's lines, which come last and so override others."""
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
