"""What the commands' grammars have in common."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable

Command = Callable[..., ArgumentParser]  # is given its name, its handler, a summary and aliases


def commands_of(parser: ArgumentParser, metavar: str, required: bool) -> Command:
    commands = parser.add_subparsers(metavar=metavar, required=required)

    def command(name: str, handler: str, summary: str, *aliases: str) -> ArgumentParser:
        added = commands.add_parser(name, aliases=aliases, help=summary, description=summary)
        added.set_defaults(handler=f"edge.cli.{handler}")
        return added

    return command


def flag(parser: ArgumentParser, name: str, summary: str) -> None:
    parser.add_argument(name, action="store_true", help=summary)


def with_json(parser: ArgumentParser) -> ArgumentParser:
    flag(parser, "--json", "one line of JSON for each result")
    return parser


def named(parser: ArgumentParser) -> ArgumentParser:
    parser.add_argument("name", metavar="NAME")
    return parser


def between(least: int, most: int) -> Callable[[str], int]:
    def number(typed: str) -> int:
        if not least <= int(typed) <= most:
            raise ArgumentTypeError(f"not between {least} and {most}")
        return int(typed)

    return number
