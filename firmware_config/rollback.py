"""`rollback` goes back to the version before, if that version can read today's store."""

from argparse import Namespace

from firmware_config import layout, services, stores, versions
from firmware_config.board import Board
from firmware_config.choices import Choices
from firmware_config.settings import Settings
from firmware_config.system import RESTART_DUE, SetupError, System
from firmware_config.trial import trial

_UNREADABLE = (
    "the earlier version cannot read today's store, so nothing was changed. To go back all the "
    "same, uninstall this version, install the earlier one with an empty store, and restore the "
    'backup that you made before the upgrade. The commands are under "Going back" in '
    "docs/reference/upgrading.md"
)


def rollback(system: System, board: Board, _: Namespace) -> None:
    version = versions.linked(system, versions.PREVIOUS)
    assert version  # or the installer would not have got here
    settings = Settings.of(system)
    files = layout.files(system, board, version / versions.SETUP, settings, Choices.of(system))
    if system.step("check on a copy of the store"):
        with trial(system, versions.own(system, board), version) as tried:
            if not tried.opens_store():
                raise SetupError(_UNREADABLE)
            tried.check(settings)
    try:
        system.remove(layout.CHANGES)
        system.flag(RESTART_DUE)
        system.link(versions.CURRENT, version)
        services.place(system, files)
    finally:
        services.start(system, settings.config)
    system.remove(stores.KEPT)
    system.remove(versions.PREVIOUS)
