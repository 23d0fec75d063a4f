"""The command line's grammar. It imports nothing heavy, so that --help is quick."""

from argparse import ArgumentParser
from pathlib import Path

from edge.cli.parser import backup, bridge, door, people, upkeep, workplace
from edge.cli.parser.arguments import commands_of
from edge.paths import SYSTEM_CONFIG, SYSTEM_STATE


def build_parser() -> ArgumentParser:
    parser = ArgumentParser("foveagate", description="An offline face-recognition door.")
    parser.add_argument(
        "--state",
        type=Path,
        metavar="DIR",
        help=f"where people are stored (default: {SYSTEM_STATE} if present, else your data folder)",
    )
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help=f"(default: {SYSTEM_CONFIG} if present)"
    )
    command = commands_of(parser, "COMMAND", required=True)
    for group in door, people, workplace, upkeep, backup, bridge:
        group.add_commands(command)
    return parser
