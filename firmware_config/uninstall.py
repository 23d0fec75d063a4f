"""`uninstall` takes the door out, and leaves its people and configuration unless told to purge."""

from argparse import Namespace

from firmware_config import accounts, boot, layout, services, stores, versions
from firmware_config.board import CONFIG_TXT, Board
from firmware_config.system import RESTART_DUE, System


def uninstall(system: System, board: Board, options: Namespace) -> None:
    files: dict[str, bytes | None] = dict.fromkeys(layout.PATHS)
    if board.pi:
        files[CONFIG_TXT] = boot.config_txt(system, [])
    services.place(system, files)
    system.flag(RESTART_DUE, raised=False)
    accounts.delete(system, accounts.SCREEN)
    stick = system / layout.STICK_FOLDER
    if stick.exists() and not stick.is_mount() and not any(stick.iterdir()):
        system.remove(layout.STICK_FOLDER)
    for path in stores.KEPT, stores.TRIAL, layout.CHANGES, layout.COMMAND:
        system.remove(path)
    if options.purge:
        system.remove(stores.STATE)
        system.remove("/etc/foveagate")
        accounts.delete(system, accounts.DOOR)
    elif (system / stores.STATE).exists():
        print(f"The people in {stores.STATE} and the configuration stay; --purge erases them.")
    versions.remove_all(system)
    system.remove(layout.SETUP_COMMAND)
