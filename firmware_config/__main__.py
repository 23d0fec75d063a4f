"""`python3 -m firmware_config` starts under Debian's bare Python, which lacks the configuration's
model. So it builds the version's venv, and goes on inside that.
"""

from __future__ import annotations  # an old release gets far enough to be told that it is old

import os
import subprocess
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from firmware_config import command
from firmware_config.board import Board
from firmware_config.system import SetupError, System


def main(argv: Sequence[str]) -> int:
    return command.run(argv, _begin)


def _begin(system: System, board: Board, options: Namespace) -> None:
    """Does what needs no model. The imports wait until the machine is known to suit them."""
    from firmware_config import versions
    from firmware_config.prepare import prepare
    from firmware_config.uninstall import uninstall

    if options.command == "uninstall":  # which must work even if no venv does
        uninstall(system, board, options)
        return
    if options.command == "rollback" and not versions.linked(system, versions.PREVIOUS):
        raise SetupError("there is no earlier version to go back to")
    if options.command == "install" and not prepare(system, board, options):
        with TemporaryDirectory() as scratch:
            sys.exit(_finish_dry_run(system, board, Path(scratch)))
    words, environment = _inside(versions.own(system, board))
    sys.stdout.flush()
    os.execve(words[0], words, environment)


def _finish_dry_run(system: System, board: Board, scratch: Path) -> int:
    from firmware_config import versions

    try:
        versions.build_for_dry_run(system, board, scratch)
    except SetupError:
        print("would check the configuration, write the door's files, and start its units")
        print("To list those steps, a dry run needs python3-venv, and the internet or a bundle.")
        return 0
    words, environment = _inside(scratch)
    return subprocess.run(words, env=environment).returncode


def _inside(venv: Path) -> tuple[list[str], dict[str, str]]:
    from firmware_config.source import HERE

    words = [str(venv / "bin/python"), "-BPsm", "firmware_config.inside", *sys.argv[1:]]
    return words, os.environ | {"PYTHONPATH": str(HERE)}


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
