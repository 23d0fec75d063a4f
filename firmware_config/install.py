"""`install`: sets a door up, upgrades it, or applies a changed configuration.

Each step looks at what is there, so a run that was cut off is finished by the next. Nothing that
the door uses changes before the checks have passed, and the door is never left stopped.
"""

import os
import re
import secrets
import shutil
import sys
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import fields, replace
from pathlib import Path

from firmware_config import accounts, boot, layout, packages, services, source, stores, versions
from firmware_config.board import Board
from firmware_config.choices import Choices
from firmware_config.settings import CONFIG, Settings
from firmware_config.system import SetupError, System
from firmware_config.trial import Trial, trial

READER_KEY = "/etc/foveagate/reader.key"
# These numbers move. A keypad that took a USB reader's would let anybody type a card's number.
_NUMBERED_DEVICE = r"/dev/(input/event|ttyUSB|ttyACM)\d+"


def install(system: System, board: Board, options: Namespace) -> None:
    settings, choices = _settings(system, board, options), _choices(system, board, options)
    originals = _originals(options.networks_from)
    version = versions.wanted(system, board)
    setup = version / versions.SETUP if source.is_installed() else source.HERE
    files = layout.files(system, board, setup, settings, choices)

    _prepare(system, board, settings, choices)
    versions.build(system, board, version)
    rebuilt = f"{versions.VERSIONS}/{version.name}/{versions.REBUILT}"
    is_new = version != versions.linked(system, versions.CURRENT)
    rebuild_due = is_new or (choices.networks and not system.has(rebuilt))
    has_changes = not all(system.holds(path, data) for path, data in files.items())
    networks = choices.networks
    with ExitStack() as stack:
        if (rebuild_due or has_changes) and system.step("check on a copy of the store"):
            tried = stack.enter_context(trial(system, versions.own(system, board), version))
            networks |= tried.uses_networks
            _check(tried, settings, networks, originals)
        if is_new:
            _switch(system, version)
        if not source.is_installed():
            system.write(layout.SETUP_COMMAND, layout.setup_command(version))
        system.link(layout.COMMAND, system / versions.CURRENT / "bin/foveagate")
        services.place(system, files)
        try:
            if rebuild_due and networks:
                _adopt_templates(system, version)
                system.flag(rebuilt)
        finally:
            _start(system, settings, is_new)
    system.remove(versions.FAILED)
    versions.prune(system)
    system.remove(stores.TRIAL)
    if warning := boot.pull_warning(settings):
        print(f"WARNING: {warning}")
    if not system.dry and version == versions.own(
        system, board
    ):  # an older one has no such command
        _welcome(system, version)


def _welcome(system: System, version: Path) -> None:
    """Shows the way into the console of a door that has no admin, except in the journal."""
    output = os.fstat(sys.stdout.fileno())
    if os.environ.get("JOURNAL_STREAM") == f"{output.st_dev}:{output.st_ino}":
        print("For a set-up code, run this in a terminal: sudo foveagate welcome")
        return
    door = "--state", system / stores.STATE, "--config", system / CONFIG
    words = version / "bin/foveagate", *door, "welcome", "--quiet"
    print(accounts.call_as_door(system, *words, capture=True), end="")


def _settings(system: System, board: Board, options: Namespace) -> Settings:
    """Only a key that an option names is changed."""
    settings, device, keypad = (
        Settings.of(system, board),
        options.reader_device,
        options.reader_keypad,
    )
    if (
        options.reader in ("usb", "osdp")
        and options.reader != settings["reader.kind"]
        and not device
    ):
        raise SetupError(f"--reader {options.reader} needs --reader-device PATH")
    if device and (not device.startswith("/dev/") or re.fullmatch(_NUMBERED_DEVICE, device)):
        raise SetupError(
            f"{device} may not be the reader after a reboot; give its whole path in "
            "/dev/input/by-id, /dev/input/by-path or /dev/serial/by-id"
        )
    if options.reader in ("none", "usb") and keypad is None and settings["reader.keypad"]:
        keypad = False  # it has gone with the former reader
    for key, value in {
        "web.lan": options.lan,
        "lock.pin": options.relay_pin,
        "lock.active_high": options.relay and options.relay == "active-high",
        "keypad.usb": options.keypad,
        "keypad.screen": options.screen,
        "clock.source": options.rtc and ("network" if options.rtc == "none" else "rtc"),
        "reader.kind": options.reader,
        "reader.device": device,
        "reader.keypad": keypad,
        "mqtt.broker": options.broker,
    }.items():
        if value is not None:
            settings = settings.having(key, value)
    if options.reader == "osdp" and not settings.get("reader.key_file"):
        settings = settings.having("reader.key_file", READER_KEY)
    return settings


def _choices(system: System, board: Board, options: Namespace) -> Choices:
    given = {field.name: getattr(options, field.name) for field in fields(Choices)}
    choices = replace(Choices.of(system), **{k: v for k, v in given.items() if v is not None})
    if options.screen_rotation and not choices.screen:
        raise SetupError("--screen-rotation goes with --screen")
    if not board.pi and (choices.rtc != "none" or options.relay or options.relay_pin):
        raise SetupError(
            "--rtc, --relay and --relay-pin are for a Pi 4 or 5 under Raspberry Pi OS; on this "
            "computer, choose the clock and the lock in the console"
        )
    if choices.screen and (system / f"{layout.UNIT_FOLDER}/display-manager.service").is_symlink():
        raise SetupError("a desktop has the screen; use a system without one, or --no-screen")
    return choices


def _originals(given: Path | None) -> Path | None:
    if given and not given.is_dir():
        raise SetupError(f"{given} is not a folder")
    bundled = source.HERE / source.NETWORKS
    return given or (bundled if source.is_bundle() and bundled.exists() else None)


def _prepare(system: System, board: Board, settings: Settings, choices: Choices) -> None:
    packages.install(system, board, choices.screen, is_first=not system.has(CONFIG))
    if settings["mqtt.broker"] and not system.dry:
        packages.require_broker(system)
    accounts.add_group(system, "gpio")  # the door's unit names it, and only a Pi comes with it
    for name in [accounts.DOOR] + [accounts.SCREEN] * choices.screen:
        accounts.add(system, name)
    stores.make_folder(system)
    if settings.get("reader.key_file") == READER_KEY and not system.has(READER_KEY):
        group = 0 if system.dry else accounts.door_ids(system)[1]
        system.write(READER_KEY, f"{secrets.token_hex(16)}\n".encode(), secret_of=group)
    # It is root's, so with no stick in, a backup fails instead of landing on the SD card.
    if not (system / layout.STICK_FOLDER).exists() and system.step(f"make {layout.STICK_FOLDER}"):
        (system / layout.STICK_FOLDER).mkdir(parents=True)


def _check(tried: Trial, settings: Settings, networks: bool, originals: Path | None) -> None:
    try:
        if networks:
            tried.install_networks(originals)
        tried.check(settings)
        tried.hand_over_networks()
    except SetupError as error:
        raise SetupError(f"{error}. The checks did not pass, so the door is as it was") from None


def _adopt_templates(system: System, version: Path) -> None:
    """The trial has rebuilt everyone, so the door stops only for a moment. It has to stop, since
    an old version cannot read the store once the new one has opened it.
    """
    services.stop(system)
    if system.step("give the store the templates for this version's networks"):
        stores.snapshot(system, version, stores.STATE, "adopt", stores.TRIAL)
        program, state = version / "bin/foveagate", system / stores.STATE
        accounts.call_as_door(system, program, "--state", state, "models", "install", capture=True)


def _start(system: System, settings: Settings, is_new: bool) -> None:
    try:
        services.start(system, settings)
    except SetupError:
        if is_new:
            system.write(versions.FAILED, b"")
        raise


def _switch(system: System, version: Path) -> None:
    old = versions.linked(system, versions.CURRENT)
    # A version that does not start is no way back: the one before it stays.
    has_failed = system.has(versions.FAILED) and not services.is_active(system, layout.DOOR)
    if old and not (has_failed and versions.linked(system, versions.PREVIOUS)):
        system.remove(versions.PREVIOUS)  # so that it never goes with another version's store
        if system.step(f"keep a copy of the store in {stores.KEPT}"):
            with accounts.as_door(system):
                shutil.rmtree(system / stores.KEPT, ignore_errors=True)
            stores.snapshot(system, version, stores.STATE, "take", stores.KEPT)
        system.link(versions.PREVIOUS, old)
    system.flag(services.RESTART_DUE)
    system.link(versions.CURRENT, version)
