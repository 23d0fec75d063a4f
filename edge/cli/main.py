"""The entry point, which gathers the commands and runs one."""

import sys
from collections.abc import Sequence

import click

# Importing a subject adds its commands.
from edge.cli import (  # noqa: F401
    access,
    adding,
    backup,
    bridge,
    door,
    groups,
    integrations,
    invitations,
    logs,
    people,
    settings,
    trying,
    undo,
    upkeep,
    welcome,
)
from edge.cli.options import foveagate
from edge.terminal import exit_status


def main(argv: Sequence[str] | None = None) -> int:
    return exit_status(lambda: _run(list(sys.argv[1:] if argv is None else argv)))


def _run(words: list[str]) -> int:
    """Click's own `main` is not used, because it takes any EOFError for Ctrl+C."""
    try:
        with foveagate.make_context("foveagate", words) as context:
            return foveagate.invoke(context) or 0
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        raise KeyboardInterrupt from None
