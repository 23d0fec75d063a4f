"""`install` begins with these steps, which need no configuration and leave a running door alone."""

from argparse import Namespace

from firmware_config import accounts, layout, packages, stores, versions
from firmware_config.board import Board
from firmware_config.choices import Choices
from firmware_config.system import SetupError, System


def prepare(system: System, board: Board, options: Namespace) -> bool:
    """Says whether the version's venv is there, which after a dry run it may not be."""
    choices = Choices.of(system).having(options)
    _check(system, board, options, choices)
    version = versions.wanted(system, board)
    packages.install(system, board, choices.screen)
    accounts.add_group(system, "gpio")  # the door's unit names it, and only a Pi comes with it
    accounts.add(system, accounts.DOOR)
    if choices.screen:
        accounts.add(system, accounts.SCREEN)
    else:
        accounts.add_group(system, accounts.SCREEN)  # for whoever shows it in their own browser
    stores.make_folder(system)
    # It is root's, so with no stick in, a backup fails instead of landing on the SD card.
    if not (system / layout.STICK_FOLDER).exists() and system.step(f"make {layout.STICK_FOLDER}"):
        (system / layout.STICK_FOLDER).mkdir(parents=True)
    return versions.build(system, board, version)


def _check(system: System, board: Board, options: Namespace, choices: Choices) -> None:
    if options.screen_rotation and not choices.screen:
        raise SetupError("--screen-rotation goes with --screen")
    if choices.screen and (system / f"{layout.UNIT_FOLDER}/display-manager.service").is_symlink():
        raise SetupError("a desktop has the screen; use a system without one, or --no-screen")
    if options.networks_from and not options.networks_from.is_dir():
        raise SetupError(f"{options.networks_from} is not a folder")
    if not board.pi and (choices.rtc != "none" or options.relay or options.relay_pin):
        raise SetupError(
            "--rtc, --relay and --relay-pin are for a Pi 4 or 5 under Raspberry Pi OS; on this "
            "computer, choose the clock and the lock in the console"
        )
