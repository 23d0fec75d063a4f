"""`foveagate pair-reader`."""

from argparse import Namespace

from edge.admin.modes import health
from edge.cli.context import config_of, running_door
from edge.errors import FoveagateError, UsageError
from edge.terminal import say


def pair(arguments: Namespace) -> int:
    config = config_of(arguments, "reader").reader
    if config.kind != "osdp":
        raise UsageError('only an OSDP reader is paired; set kind = "osdp" under [reader]')
    if health(running_door(arguments)):
        raise FoveagateError(
            "the door is using the reader; run `sudo systemctl stop foveagate` first"
        )
    from edge.hardware.readers.osdp import pair_reader

    pair_reader(config)
    say(f"The reader has the key in {config.key_file}.")
    return 0
