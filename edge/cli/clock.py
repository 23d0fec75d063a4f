"""`foveagate clock`."""

from argparse import Namespace
from datetime import timedelta

from edge.admin import clock, diagnostics
from edge.cli.context import actor, config_of, handed_back, state_of
from edge.errors import UsageError
from edge.hardware.clock import local_now, parse_moment
from edge.terminal import say

MAX_LEAP = timedelta(days=30)


def show(arguments: Namespace) -> int:
    say(diagnostics.of_clock(config_of(arguments, "clock")).text)
    return 0


def set_(arguments: Namespace) -> int:
    zone = config_of(arguments, "clock").clock.zone
    moment = parse_moment(" ".join(arguments.time), zone)
    if (leap := moment - local_now(zone)) > MAX_LEAP and not arguments.sure:
        raise UsageError(
            f"that is {leap.days} days ahead of the clock, and a date too late erases old events "
            "and the faces of people whose access has ended; if it is right, add --sure"
        )
    with handed_back(state_of(arguments)) as state:
        clock.set_time(state, actor(), moment)
    return show(arguments)
