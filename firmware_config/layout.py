"""The installer writes these files outside its own folder."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

from firmware_config import boot, network, versions
from firmware_config.board import Board
from firmware_config.choices import CHOICES, Choices
from firmware_config.system import CONFIG, System

if TYPE_CHECKING:  # `uninstall` runs without the model
    from firmware_config.settings import Settings

UNIT_FOLDER = "/etc/systemd/system"
DOOR, WEB, SCREEN = "foveagate.service", "foveagate-web.service", "foveagate-screen.service"
BRIDGE, REBOOT = "foveagate-bridge.service", "foveagate-reboot.path"
BROKER, BROKER_WATCH = "foveagate-broker.service", "foveagate-broker.path"
ROOT, SETTLE = "foveagate-root.socket", "foveagate-settle.service"
STICK, STICK_FOLDER = "media-foveagate.mount", "/media/foveagate"
COMMAND, SETUP_COMMAND = "/usr/local/bin/foveagate", "/usr/local/sbin/foveagate-setup"
READER_KEY = "/etc/foveagate/reader.key"
CHANGES = "/var/lib/foveagate-root"  # what became of the console's latest change, and its way back
AT_BOOT = {
    "/etc/modules-load.d/foveagate.conf": "modules.conf",
    "/etc/systemd/journald.conf.d/foveagate.conf": "journald.conf",
    "/etc/systemd/system.conf.d/foveagate.conf": "watchdog.conf",
    "/etc/udev/rules.d/90-foveagate.rules": "devices.rules",
}
TOUCH_RULES = "/etc/udev/rules.d/90-foveagate-screen.rules"
SCREEN_ARGUMENTS = "/etc/foveagate/screen.env"
POLICY = "/etc/chromium/policies/managed/foveagate.json"
SERIAL = f"{UNIT_FOLDER}/{DOOR}.d/serial.conf"
BROKER_CONFIG = "/etc/foveagate/mosquitto.conf"
_BROKER_FILES = {BROKER_CONFIG: "mosquitto.conf", "/etc/foveagate/mosquitto.acl": "mosquitto.acl"}
_BROKER_UNITS = (BROKER_WATCH, BROKER, "foveagate-broker-restart.service")
_ROOTS_UNITS = (ROOT, "foveagate-root@.service", SETTLE, REBOOT, "foveagate-reboot.service")
_EVERY_DOORS_UNITS = (*_ROOTS_UNITS, DOOR, WEB, BRIDGE, STICK)
UNITS = {f"{UNIT_FOLDER}/{name}": name for name in (*_EVERY_DOORS_UNITS, SCREEN, *_BROKER_UNITS)}
# Those that are the installer's alone.
PATHS = [*UNITS, *AT_BOOT, *_BROKER_FILES, SERIAL, TOUCH_RULES, SCREEN_ARGUMENTS, POLICY]
PATHS += [network.DROP_IN, network.HOSTS]

_FILES = Path(__file__).with_name("files")
# cage turns the picture but not the touches, so libinput gets a matrix for each rotation.
_TOUCH = {0: "1 0 0 0 1 0", 90: "0 -1 1 1 0 0", 180: "-1 0 1 0 -1 1", 270: "0 1 0 -1 0 1"}


def files(
    system: System, board: Board, setup: Path, settings: Settings, choices: Choices
) -> dict[str, bytes | None]:
    """Gives each file's contents, or None for one that must not be there. The units and the files
    that go with them come from the folder `setup`, which after a rollback is an older version's.
    """
    config = settings.config
    broker = config.mqtt.broker
    names = _EVERY_DOORS_UNITS + (SCREEN,) * choices.screen + _BROKER_UNITS * broker
    units = {f"{UNIT_FOLDER}/{name}": setup / "systemd" / name for name in names}
    copied = AT_BOOT | (_BROKER_FILES if broker else {})
    if config.reader.kind == "osdp":
        copied[SERIAL] = "serial.conf"
    sources = units | {path: setup / "firmware_config/files" / copied[path] for path in copied}
    wanted = {path: _read(file) for path, file in sources.items() if file.exists()}
    wanted |= network.files(system, config)
    if broker:
        listener = f"listener {config.mqtt.primary_port}"
        wanted[BROKER_CONFIG] = wanted[BROKER_CONFIG].replace("listener 8883", listener)
    if choices.screen:
        wanted |= _screen(config.web.port, choices.screen_rotation)
    return {
        CONFIG: settings.data,
        CHOICES: choices.data,
        **boot.files(system, board, config, choices),
        **{path: wanted[path].encode() if path in wanted else None for path in PATHS},
    }


def setup_command(version: Path) -> bytes:
    """Gives a script that starts the installer, for when the folder that it came in is gone."""
    folder = f"{versions.VERSIONS}/{version.name}/{versions.SETUP}"
    script = f'#!/bin/sh\nPYTHONPATH={folder} exec /usr/bin/python3 -BPm firmware_config "$@"\n'
    return script.encode()


def _screen(port: int, rotation: int) -> dict[str, str]:
    address = f"http://127.0.0.1:{port}/"
    policy = json.loads(_read(_FILES / "chromium.json"))
    policy |= {"URLAllowlist": [address], "URLBlocklist": ["*", f"{address}admin"]}  # longest wins
    return {
        TOUCH_RULES: _read(_FILES / "screen.rules").replace("@MATRIX@", _TOUCH[rotation]),
        SCREEN_ARGUMENTS: f"ADDRESS={address}\nROTATION={rotation}\n",
        POLICY: f"{json.dumps(policy, indent=2)}\n",
    }


def _read(path: Path) -> str:
    return path.read_text("utf-8")  # which also mends the line ends of a checkout on Windows
