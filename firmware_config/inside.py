"""The installer goes on here, in a venv that has the configuration's model."""

import pkgutil
import sys
from argparse import Namespace

from edge.errors import FoveagateError
from firmware_config import command
from firmware_config.board import Board
from firmware_config.system import SetupError, System


def _go_on(system: System, board: Board, options: Namespace) -> None:
    act = pkgutil.resolve_name(f"firmware_config.{options.command}:{options.command}")
    try:
        act(system, board, options)
    except FoveagateError as error:
        raise SetupError(str(error)) from None


if __name__ == "__main__":
    sys.exit(command.run(sys.argv[1:], _go_on))
