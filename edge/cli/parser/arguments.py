"""What the commands' grammars have in common."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from typing import Any

Command = Callable[..., ArgumentParser]  # is given its name, its handler, a summary and aliases


class _CommandParser(ArgumentParser):
    """Takes options between positional arguments, which argparse otherwise leaves unread."""

    _mixing = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        parsed, unread = super().parse_known_args(args, namespace)
        if not unread or self._mixing or self._subparsers:
            return parsed, unread
        self._mixing = True  # since the method below calls this one
        try:
            return self.parse_known_intermixed_args(args, namespace)
        finally:
            self._mixing = False


def commands_of(parser: ArgumentParser, metavar: str, required: bool) -> Command:
    commands = parser.add_subparsers(
        metavar=metavar, required=required, parser_class=_CommandParser
    )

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


def between(minimum: int, maximum: int) -> Callable[[str], int]:
    def number(typed: str) -> int:
        if not minimum <= int(typed) <= maximum:
            raise ArgumentTypeError(f"not between {minimum} and {maximum}")
        return int(typed)

    return number
