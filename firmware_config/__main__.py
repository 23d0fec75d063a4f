"""`python3 -m firmware_config`. Commands are imported once the machine is known to suit them."""

import os
import pkgutil
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from firmware_config.board import DEBIANS, identify
from firmware_config.options import build_parser
from firmware_config.system import SetupError, System


def main(argv: Sequence[str]) -> int:
    options = build_parser().parse_args(argv)
    try:
        if options.command == "bundle":
            from firmware_config.bundle import bundle

            debians = [options.release] if options.release else list(DEBIANS)
            bundle(options.folder, debians, options.architecture, options.networks_from)
        else:
            _on_the_door(options)
    except (SetupError, OSError) as error:
        print(f"foveagate-setup: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("foveagate-setup: interrupted; run it again to finish", file=sys.stderr)
        return 130
    return 0


def _on_the_door(options: Namespace) -> None:
    import fcntl

    system = System(options.root, options.dry_run)
    board = identify(system)
    if system.root == Path("/") and os.geteuid():
        raise SetupError("this needs root; run it with sudo")
    command = pkgutil.resolve_name(f"firmware_config.{options.command}:{options.command}")
    from firmware_config.services import REBOOT_DUE

    os.umask(0o022)  # the door's user has to read what is installed
    for number in signal.SIGHUP, signal.SIGTERM:  # a lost connection ends it as Ctrl-C does
        signal.signal(number, signal.default_int_handler)
    try:
        fcntl.flock(os.open(system / "/opt", os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise SetupError("the installer is already running; wait for it") from None
    command(system, board, options)
    if not system.steps:
        print("Nothing to change.")
    if system.has(REBOOT_DUE) and not system.dry:
        print("To finish: sudo reboot")


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
