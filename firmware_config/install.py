"""`install`: sets a door up, upgrades it, or applies a changed configuration.

Each step looks at what is there, so a run that was cut off is finished by the next. Nothing that
the door uses changes before the checks have passed, and the door is never left stopped.
"""

import secrets
import shutil
from argparse import Namespace
from dataclasses import fields, replace
from pathlib import Path

from firmware_config import accounts, boot, layout, packages, services, source, stores, versions
from firmware_config.board import Board
from firmware_config.choices import Choices
from firmware_config.settings import Settings
from firmware_config.system import SetupError, System
from firmware_config.trial import trial

READER_KEY = "/etc/foveagate/reader.key"


def install(system: System, board: Board, options: Namespace) -> None:
    settings, choices = _settings(system, options), _choices(system, options)
    originals = _originals(options.networks_from)
    version = versions.wanted(system, board)
    setup = version / versions.SETUP if source.is_installed() else source.HERE
    files = layout.files(system, board, setup, settings, choices)

    _prepare(system, settings, choices)
    versions.build(system, board, version)
    own, rebuilt = (
        versions.own(system, board),
        f"{versions.VERSIONS}/{version.name}/{versions.REBUILT}",
    )
    is_new = version != versions.linked(system, versions.CURRENT)
    rebuild_due = is_new or (choices.networks and not system.has(rebuilt))
    has_changes = not all(system.holds(path, data) for path, data in files.items())
    had_networks = False
    if (rebuild_due or has_changes) and system.step("check on a copy of the store"):
        had_networks = _check(system, own, version, settings, choices.networks, originals)
    if is_new:
        _switch(system, version)
    if not source.is_installed():
        system.write(layout.SETUP_COMMAND, layout.setup_command(version))
    system.link(layout.COMMAND, system / versions.CURRENT / "bin/foveagate")
    services.place(system, files)
    if rebuild_due and choices.networks and not had_networks:
        system.flag(services.RESTART_DUE)
        _rebuild(system, version, rebuilt)
    try:
        services.start(system, settings)
    except SetupError:
        if is_new:
            system.write(versions.FAILED, b"")
        raise
    if rebuild_due and had_networks:  # after the start, since the old version cannot share a store
        _rebuild(system, version, rebuilt)
    system.remove(versions.FAILED)
    versions.prune(system)
    system.remove(stores.TRIAL)
    if warning := boot.pull_warning(settings):
        print(f"WARNING: {warning}")


def _settings(system: System, options: Namespace) -> Settings:
    """Only a key that an option names is changed."""
    settings = Settings.of(system)
    for key, value in {
        "lock.pin": options.relay_pin,
        "lock.active_high": options.relay and options.relay == "active-high",
        "keypad.usb": options.keypad,
        "keypad.screen": options.screen,
        "clock.source": options.rtc and ("network" if options.rtc == "none" else "rtc"),
        "reader.kind": options.reader,
        "reader.device": options.reader_device,
        "reader.keypad": options.reader_keypad,
        "mqtt.broker": options.broker,
    }.items():
        if value is not None:
            settings = settings.having(key, value)
    if options.reader in ("usb", "osdp") and not settings.get("reader.device"):
        raise SetupError(f"--reader {options.reader} needs --reader-device PATH")
    if options.reader == "osdp" and not settings.get("reader.key_file"):
        settings = settings.having("reader.key_file", READER_KEY)
    return settings


def _choices(system: System, options: Namespace) -> Choices:
    given = {field.name: getattr(options, field.name) for field in fields(Choices)}
    choices = replace(Choices.of(system), **{k: v for k, v in given.items() if v is not None})
    if options.screen_rotation and not choices.screen:
        raise SetupError("--screen-rotation goes with --screen")
    if choices.screen and (system / f"{layout.UNIT_FOLDER}/display-manager.service").is_symlink():
        raise SetupError("a desktop has the screen; use Raspberry Pi OS Lite, or --no-screen")
    return choices


def _originals(given: Path | None) -> Path | None:
    if given and not given.is_dir():
        raise SetupError(f"{given} is not a folder")
    bundled = source.HERE / source.NETWORKS
    return given or (bundled if source.is_bundle() and bundled.exists() else None)


def _prepare(system: System, settings: Settings, choices: Choices) -> None:
    packages.install(system, choices.screen, settings["mqtt.broker"])
    for name in [accounts.DOOR] + [accounts.SCREEN] * choices.screen:
        accounts.add(system, name)
    stores.make_folder(system)
    if settings.get("reader.key_file") == READER_KEY and not system.has(READER_KEY):
        group = 0 if system.dry else accounts.door_ids(system)[1]
        system.write(READER_KEY, f"{secrets.token_hex(16)}\n".encode(), secret_of=group)
    # It is root's, so with no stick in, a backup fails instead of landing on the card.
    if not (system / layout.STICK_FOLDER).exists() and system.step(f"make {layout.STICK_FOLDER}"):
        (system / layout.STICK_FOLDER).mkdir(parents=True)


def _check(
    system: System,
    own: Path,
    version: Path,
    settings: Settings,
    networks: bool,
    originals: Path | None,
) -> bool:
    """Says whether the store uses the networks already."""
    try:
        with trial(system, own, version) as tried:
            if networks or tried.uses_networks:
                tried.install_networks(originals)
            tried.check(settings)
            tried.hand_over_networks()
            return tried.uses_networks
    except SetupError as error:
        raise SetupError(f"{error}. The checks did not pass, so the door is as it was") from None


def _rebuild(system: System, version: Path, done: str) -> None:
    if system.step("rebuild everyone for this version's networks"):
        program, state = version / "bin/foveagate", system / stores.STATE
        accounts.call_as_door(system, program, "--state", state, "models", "install")
        system.flag(done)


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
