"""Both halves of the installer begin and end here."""

from __future__ import annotations  # an old release gets far enough to be told that it is old

import os
import signal
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

from firmware_config.board import DEBIANS, Board, identify
from firmware_config.options import build_parser
from firmware_config.system import CONFIG, REBOOT_DUE, SetupError, System


def run(argv: Sequence[str], on_the_door: Callable[[System, Board, Namespace], None]) -> int:
    options = build_parser().parse_args(argv)
    try:
        if options.command == "bundle":
            from firmware_config.bundle import bundle

            debians = [options.release] if options.release else list(DEBIANS)
            bundle(options.folder, debians, options.architecture, options.networks_from)
            return 0
        system = System(options.root, options.dry_run)
        board = identify(system)
        if system.root == Path("/") and os.geteuid():
            raise SetupError("this needs root; run it with sudo")
        os.umask(0o022)  # the door's user has to read what is installed
        for number in signal.SIGHUP, signal.SIGTERM:  # a lost connection ends it as Ctrl-C does
            signal.signal(number, signal.default_int_handler)
        is_first = options.command == "install" and not system.has(CONFIG)
        with system.locked():
            on_the_door(system, board, options)
        _finish(system, offer_reboot=is_first and os.isatty(0))
    except (SetupError, OSError) as error:
        print(f"foveagate-setup: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("foveagate-setup: interrupted; run it again to finish", file=sys.stderr)
        return 130
    return 0


def _finish(system: System, offer_reboot: bool) -> None:
    if not system.steps:
        print("Nothing to change.")
    if system.dry or not system.has(REBOOT_DUE):
        return
    if offer_reboot:
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)  # a key from the long wait is no answer
        try:
            input(
                "\nScan or note the above, and press Enter to reboot. Ctrl-C leaves that to you. "
            )
        except (EOFError, KeyboardInterrupt):
            print()
        else:
            system.run("systemctl", "reboot")
            return
    print("To finish: sudo reboot")
