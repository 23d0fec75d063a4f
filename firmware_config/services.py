"""Puts the files in place, and brings the running units into line with them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from firmware_config import accounts, boot, layout
from firmware_config.board import CONFIG_TXT
from firmware_config.choices import CHOICES
from firmware_config.system import CONFIG, REBOOT_DUE, RESTART_DUE, SetupError, System

if TYPE_CHECKING:  # `uninstall` runs without the model
    from edge.config import Config

# They start in this order. The console comes late, since it shows how a change is going.
SERVICES = (
    layout.ROOT,
    layout.DOOR,
    layout.REBOOT,
    layout.BROKER_WATCH,
    layout.BROKER,
    layout.BRIDGE,
    layout.WEB,
    layout.SCREEN,
    layout.SETTLE,
)
WATCHERS = layout.ROOT, layout.REBOOT, layout.BROKER_WATCH  # these read no configuration
_READ_AT_BOOT = {CONFIG_TXT, boot.CMDLINE_TXT, layout.TOUCH_RULES, *layout.AT_BOOT}
_OPEN = {CONFIG, CHOICES, *_READ_AT_BOOT, *layout.PATHS}


class StartError(SetupError):
    def __init__(self, unit: str) -> None:
        self.unit = unit
        super().__init__(f"{unit} did not start, and `journalctl -eu {unit}` says why")


def place(system: System, files: Mapping[str, bytes | None]) -> None:
    """Any file but the installer's own and the configuration is taken to hold a secret."""
    for path, data in files.items():
        if system.holds(path, data):
            continue
        system.flag(RESTART_DUE)
        if path in _READ_AT_BOOT:
            system.flag(REBOOT_DUE)
        if data is not None:
            is_open = path in _OPEN or system.dry
            system.write(path, data, None if is_open else accounts.door_ids(system)[1])
            continue
        if (unit := layout.UNITS.get(path)) and "@" not in unit:  # a template cannot be stopped
            system.run("systemctl", "disable", "--now", unit)
        system.remove(path)
    if system.has(RESTART_DUE):
        system.run("systemctl", "daemon-reload")


def present(system: System) -> list[str]:
    return [unit for unit in SERVICES if system.has(f"{layout.UNIT_FOLDER}/{unit}")]


def stop(system: System) -> None:
    """Stops the units that have the store open."""
    system.flag(RESTART_DUE)
    users = layout.DOOR, layout.WEB, layout.BRIDGE
    system.run("systemctl", "stop", *(unit for unit in present(system) if unit in users))


def is_active(system: System, unit: str) -> bool:
    return system.ask("systemctl", "is-active", unit) == "active"


def start(system: System, config: Config, unaffected: Collection[str] = ()) -> bool:
    """Says whether the door runs with this configuration, or else has to wait for a reboot."""
    units = [unit for unit in present(system) if _is_wanted(system, config, unit)]
    for unit in units:
        if not _is_enabled(system, unit):
            system.run("systemctl", "enable", unit)
    waiting = [unit for unit in units if _waits_for_reboot(system, config, unit)]
    for unit in units:
        is_due = system.has(RESTART_DUE) and unit not in unaffected
        if unit not in waiting and (is_due or not is_active(system, unit)):
            try:
                system.run("systemctl", "restart", unit)
            except SetupError:
                raise StartError(unit) from None
    system.flag(RESTART_DUE, raised=False)
    return layout.DOOR not in waiting


def _is_wanted(system: System, config: Config, unit: str) -> bool:
    """The bridge is off until the configuration has a broker, or joining has enabled it."""
    if unit != layout.BRIDGE:
        return True
    return bool(config.mqtt.broker or config.mqtt.host or _is_enabled(system, unit))


def _is_enabled(system: System, unit: str) -> bool:
    return system.ask("systemctl", "is-enabled", unit) == "enabled"


def _waits_for_reboot(system: System, config: Config, unit: str) -> bool:
    """A wired lock needs a running kernel that has the relay's pin exactly when it should, and the
    screen needs udev to have taken the keyboards from it.
    """
    if unit == layout.DOOR and config.lock.is_wired:
        is_ready = system.has(f"/sys/class/leds/{boot.LED}") == (config.lock.kind == "kernel")
        return system.has(REBOOT_DUE) and not is_ready
    return unit == layout.SETTLE or (unit == layout.SCREEN and system.has(REBOOT_DUE))
