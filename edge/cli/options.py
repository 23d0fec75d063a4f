"""The group to which every command is added, and the options that several of them share."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypedDict, TypeVar

import click

from edge import __version__
from edge.errors import UsageError
from edge.paths import SYSTEM_CONFIG, SYSTEM_STATE

Function = TypeVar("Function", bound=Callable[..., Any])
_SERVICES = "run", "web", "bridge", "demo"
PATH = click.Path(path_type=Path, readable=False)  # an unreadable file is no error of usage


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option(
    "--state",
    type=PATH,
    metavar="DIR",
    help=f"Where people are stored: {SYSTEM_STATE} if it exists, or else your data folder.",
)
@click.option(
    "--config",
    type=PATH,
    metavar="FILE",
    help=f"The settings: {SYSTEM_CONFIG} if it exists, or else the defaults.",
)
@click.version_option(__version__, message="%(prog)s %(version)s")
def foveagate(**_: Path | None) -> None:
    """Run and look after an offline face-recognition door.

    On an installed door, put sudo in front of each command. Write dates as 2027-03-31 and times as
    "2027-03-31 18:00", in the door's time zone.

    In place of a person's name you can write id:1041 for their id on the members' list, or
    number:17. A name that fits two people is refused. A command with several names changes all of
    them or none.

    A command asks questions only on a terminal. In a script, give a password or a passphrase as the
    first line of standard input.
    """
    import gc
    import logging

    if click.get_current_context().invoked_subcommand not in _SERVICES:
        gc.set_threshold(100_000)  # collecting is a fifth of a long import, and frees nothing
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # on our small products, threads only spin
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")  # and so on our small pictures
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")  # its failures are reported in our words
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("edge").setLevel(logging.INFO)


class TypedTerms(TypedDict, total=False):
    """These are a person's limits and consent, as they were typed."""

    hours: str | None
    start: str | None
    end: str | None
    groups: tuple[str, ...]
    consent: str | None
    pin_alone: bool | None


class TypedLayout(TypedDict):
    """These say how a members' list is to be read."""

    sheet: str | None
    columns: tuple[str, ...]
    ignored: tuple[str, ...]
    values: tuple[tuple[str, str, str], ...]
    notations: tuple[tuple[str, str], ...]
    date_order: str | None
    hidden_rows: str | None
    encoding: str | None


flag = partial(click.option, is_flag=True)
namesake_option = flag("--namesake", help="Add a new person, although somebody else has that name.")
json_option = flag("--json", "as_json", help="Write one line of JSON for each result.")
csv_option = flag("--csv", "as_csv", help="Write CSV, for a spreadsheet.")
dry_run_option = flag("--dry-run", help="Only show what would change.")
same_person_option = flag("--same-person", help="Accept a face that is unlike their others.")


def _pairs(_context: click.Context, _option: object, typed: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in each for each in typed):
        raise click.BadParameter("write it like 12=same, 12=new or all=new")
    return {key.strip(): value.strip() for key, _, value in (each.partition("=") for each in typed)}


answer_option = click.option(
    "--answer",
    "answers",
    multiple=True,
    callback=_pairs,
    metavar="KEY=ANSWER",
    help="Answer the door's question about who somebody is, such as 12=same, 12=new or "
    "all=new. Without an answer they are left out.",
)


def together(*options: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


terms_options = together(
    click.option(
        "--hours", help='Their hours, such as "Mon-Fri 08:00-18:00, Sat 22:00-06:00", or always.'
    ),
    click.option(
        "--from",
        "start",
        help='Their first day, such as 2027-03-01 or "2027-03-01 09:00", or none.',
    ),
    click.option(
        "--until",
        "end",
        help="Their last day, which counts to its end unless you add a time, or none.",
    ),
    click.option(
        "--group",
        "groups",
        multiple=True,
        help="Their group, in place of those that they have, or none. Repeat it for several.",
    ),
)


def either(*names: str, required: bool = False) -> None:
    """Refuses a command line that gives more than one of these parameters."""
    context = click.get_current_context()
    sources = [context.get_parameter_source(name) for name in names]
    if not required <= sources.count(click.core.ParameterSource.COMMANDLINE) <= 1:
        labels = [
            each.opts[0] if isinstance(each, click.Option) else each.human_readable_name
            for each in context.command.params
            if each.name in names
        ]
        raise UsageError(f"{context.info_name} takes either {' or '.join(labels)}")
