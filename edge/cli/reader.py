"""`foveagate pair-reader`."""

from argparse import Namespace

from edge.cli.context import config_of, state_of
from edge.cli.output import say
from edge.errors import DoorDownError, FoveagateError, UsageError
from edge.hardware.sockets import asker


def pair(arguments: Namespace) -> int:
    config = config_of(arguments, "reader").reader
    if config.kind != "osdp":
        raise UsageError('only an OSDP reader is paired; set kind = "osdp" under [reader]')
    try:
        asker(state_of(arguments), "admin")("health")
    except DoorDownError:
        from edge.hardware.readers.osdp import pair_reader

        pair_reader(config)
        say(f"The reader has the key in {config.key_file}.")
        return 0
    raise FoveagateError("the door is using the reader; run `sudo systemctl stop foveagate` first")
