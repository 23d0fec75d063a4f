"""`install` sets a door up, upgrades it, or applies a changed configuration.

Each step looks at what is there, so a run that was cut off is finished by the next. Nothing that
the door uses changes before the checks have passed, and the door is never left stopped.
"""

import os
import shutil
import sys
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

from edge.admin.system.safe_changes import require_place
from edge.config import parse_config
from edge.config.editing import edit_config
from edge.config.reading import decode_config
from edge.paths import SYSTEM_CONFIG
from firmware_config import accounts, layout, packages, services, source, stores, versions
from firmware_config.board import Board
from firmware_config.choices import Choices
from firmware_config.settings import Settings
from firmware_config.system import CONFIG, RESTART_DUE, SetupError, System
from firmware_config.trial import Trial, trial

SAMPLE = Path(__file__).with_name("foveagate.toml")


def install(system: System, board: Board, options: Namespace) -> None:
    settings, choices = _settings(system, board, options), Choices.of(system).having(options)
    settings.config.require_inputs()
    if settings.config.mqtt.broker and not system.dry:
        packages.require_broker(system)
    version = versions.wanted(system, board)
    setup = version / versions.SETUP if source.is_installed() else source.HERE
    files = {
        **settings.new_reader_key(system),
        **layout.files(system, board, setup, settings, choices),
    }
    rebuilt = f"{versions.VERSIONS}/{version.name}/{versions.REBUILT}"
    is_new = version != versions.linked(system, versions.CURRENT)
    rebuild_due = is_new or (choices.networks and not system.has(rebuilt))
    has_changes = not all(system.holds(path, data) for path, data in files.items())
    networks = choices.networks
    with ExitStack() as stack:
        if (rebuild_due or has_changes) and system.step("check on a copy of the store"):
            tried = stack.enter_context(trial(system, versions.own(system, board), version))
            networks |= tried.uses_networks
            _check(tried, settings, networks, options.networks_from or _bundled_networks())
        if is_new or has_changes:  # so that no change of the console's is taken back over this
            system.remove(layout.CHANGES)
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
    if warning := settings.config.lock.power_on_hazard:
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
    """Of a configuration that is there, only a key that an option names is changed."""
    changes: dict[str, object] = {}
    if (data := system.read(CONFIG)) is None:
        data = SAMPLE.read_bytes()
        changes = {"keypad.usb": True, "web.lan": True}  # the default policy needs a keypad
        changes |= {} if board.pi else {"camera.kind": "none", "lock.kind": "none"}
    given = {
        "web.lan": options.lan,
        "lock.pin": options.relay_pin,
        "lock.active_high": options.relay and options.relay == "active-high",
        "keypad.usb": options.keypad,
        "keypad.screen": options.screen,
        "clock.source": options.rtc and ("network" if options.rtc == "none" else "rtc"),
        "reader.keypad": options.reader_keypad,
        "mqtt.broker": options.broker,
    }
    changes |= _reader(data, options.reader, options.reader_device)
    changes |= {key: value for key, value in given.items() if value is not None}
    return Settings.parse(edit_config(data, changes, CONFIG) if changes else data)


def _reader(data: bytes, kind: str | None, device: str | None) -> dict[str, object]:
    changes: dict[str, object] = {}
    if device:
        require_place("reader.device", device, SYSTEM_CONFIG.parent)
        changes["reader.device"] = device
    if not kind:
        return changes
    old = parse_config(decode_config(data, CONFIG), CONFIG, only="reader").reader
    if kind in ("usb", "osdp") and kind != old.kind and not device:
        raise SetupError(f"--reader {kind} needs --reader-device PATH")
    if kind in ("none", "usb") and old.keypad:
        changes["reader.keypad"] = False  # it has gone with the former reader
    if kind == "osdp" and not old.key_file:
        changes["reader.key_file"] = layout.READER_KEY
    return changes | {"reader.kind": kind}


def _bundled_networks() -> Path | None:
    bundled = source.HERE / source.NETWORKS
    return bundled if source.is_bundle() and bundled.exists() else None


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
        services.start(system, settings.config)
    except SetupError as error:
        if not is_new:
            raise
        system.write(versions.FAILED, b"")
        way_back = ". After an upgrade, `sudo foveagate-setup rollback` goes back"
        raise SetupError(f"{error}{way_back}") from None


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
    system.flag(RESTART_DUE)
    system.link(versions.CURRENT, version)
