"""Puts the files in place, and brings the running units into line with them."""

from firmware_config import boot, layout
from firmware_config.board import CONFIG_TXT
from firmware_config.settings import Settings
from firmware_config.system import SetupError, System

SERVICES = (
    layout.DOOR,
    layout.WEB,
    layout.SCREEN,
    layout.REBOOT,
    layout.BROKER_WATCH,
    layout.BROKER,
    layout.BRIDGE,
)
# What is still owed after a run that was cut off. A reboot settles both, and clears /run.
RESTART_DUE, REBOOT_DUE = "/run/foveagate-restart-due", "/run/foveagate-reboot-due"
_READ_AT_BOOT = {CONFIG_TXT, boot.CMDLINE_TXT, layout.TOUCH_RULES, *layout.AT_BOOT}


def place(system: System, files: dict[str, bytes | None]) -> None:
    for path, data in files.items():
        if system.holds(path, data):
            continue
        system.flag(RESTART_DUE)
        if path in _READ_AT_BOOT:
            system.flag(REBOOT_DUE)
        if data is not None:
            system.write(path, data)
            continue
        if unit := layout.UNITS.get(path):
            system.run("systemctl", "disable", "--now", unit)
        system.remove(path)
    if system.has(RESTART_DUE):
        system.run("systemctl", "daemon-reload")


def present(system: System) -> list[str]:
    return [unit for unit in SERVICES if system.has(f"{layout.UNIT_FOLDER}/{unit}")]


def stop(system: System) -> None:
    """The units that have the store open."""
    system.flag(RESTART_DUE)
    users = layout.DOOR, layout.WEB, layout.BRIDGE
    system.run("systemctl", "stop", *(unit for unit in present(system) if unit in users))


def is_active(system: System, unit: str) -> bool:
    return system.ask("systemctl", "is-active", unit) == "active"


def start(system: System, settings: Settings) -> None:
    units = [unit for unit in present(system) if _is_wanted(system, settings, unit)]
    for unit in units:
        if not _is_enabled(system, unit):
            system.run("systemctl", "enable", unit)
    for unit in units:
        if system.has(REBOOT_DUE) and _waits_for_reboot(system, settings, unit):
            continue
        if system.has(RESTART_DUE) or not is_active(system, unit):
            try:
                system.run("systemctl", "restart", unit)
            except SetupError:
                raise SetupError(
                    f"{unit} did not start, and `journalctl -eu {unit}` says why. "
                    "After an upgrade, `sudo foveagate-setup rollback` goes back"
                ) from None
    system.flag(RESTART_DUE, raised=False)


def _is_wanted(system: System, settings: Settings, unit: str) -> bool:
    """The bridge is off until the configuration has a broker, or `doors join` has enabled it."""
    if unit != layout.BRIDGE:
        return True
    return bool(settings["mqtt.broker"] or settings.get("mqtt.host") or _is_enabled(system, unit))


def _is_enabled(system: System, unit: str) -> bool:
    return system.ask("systemctl", "is-enabled", unit) == "enabled"


def _waits_for_reboot(system: System, settings: Settings, unit: str) -> bool:
    """Until then the screen would take keys from a keyboard. A wired lock needs a running kernel
    that has the relay's pin exactly when it should.
    """
    if unit == layout.DOOR and settings.has_wired_lock:
        return system.has(f"/sys/class/leds/{boot.LED}") != (settings["lock.kind"] == "kernel")
    return unit == layout.SCREEN
