"""`rollback`: goes back to the version before, with today's store if that version can read it."""

from argparse import Namespace
from pathlib import Path

from firmware_config import layout, services, stores, versions
from firmware_config.board import Board
from firmware_config.choices import Choices
from firmware_config.settings import Settings
from firmware_config.system import SetupError, System
from firmware_config.trial import trial


def rollback(system: System, board: Board, options: Namespace) -> None:
    version = versions.linked(system, versions.PREVIOUS)
    if not version:
        raise SetupError("there is no earlier version to go back to")
    own, settings = versions.own(system, board), Settings.of(system)
    files = layout.files(system, board, version / versions.SETUP, settings, Choices.of(system))
    is_checked = system.step("check on a copy of the store")
    can_read = not is_checked or _reads(system, own, version, settings)
    if not can_read:
        _require_consent(system, own, version, options.old_store)
    try:
        if not can_read:
            _put_back(system, own, version, settings)
        system.flag(services.RESTART_DUE)
        system.link(versions.CURRENT, version)
        services.place(system, files)
    finally:
        services.start(system, settings)
    system.remove(stores.KEPT)
    system.remove(versions.PREVIOUS)


def _reads(system: System, own: Path, version: Path, settings: Settings) -> bool:
    with trial(system, own, version) as tried:
        if not tried.opens_store():
            return False
        tried.check(settings)
        return True


def _require_consent(system: System, own: Path, version: Path, given: bool) -> None:
    if not (system / stores.KEPT / stores.FILE).exists():
        raise SetupError("the earlier version cannot read the store, and no copy was kept for it")
    if given:
        return
    with trial(system, own, version, stores.KEPT):
        suspended = _catch_up(system, own)
    raise SetupError(
        "the earlier version cannot read the store, so nothing was changed. --old-store gives it "
        "today's people, faces, PINs and admins. Groups, cards, operators, the audit trail and "
        "the events since the upgrade are lost, and those whose limits it cannot keep are "
        f"suspended ({suspended}). Run `sudo foveagate backup FILE` first"
    )


def _put_back(system: System, own: Path, version: Path, settings: Settings) -> None:
    services.stop(system)
    with trial(system, own, version, stores.KEPT) as tried:
        suspended = _catch_up(system, own)
        tried.check(settings)
        system.step(f"keep a copy of today's store in {stores.GIVEN_UP}")
        system.step(f"put back the old store with today's people, suspending {suspended}")
        stores.snapshot(system, own, stores.STATE, "put-back", stores.TRIAL, stores.GIVEN_UP)


def _catch_up(system: System, own: Path) -> str:
    """Brings the trial's people up to date, and names those whom that suspends."""
    names = stores.snapshot(system, own, stores.STATE, "catch-up", stores.TRIAL)
    return ", ".join(names) or "nobody"
