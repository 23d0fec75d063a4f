"""`foveagate lock`. It runs after a crash, so it needs as little as possible to be right."""

from argparse import Namespace

from edge.cli.context import config_of
from edge.hardware.locks import open_lock


def lock(arguments: Namespace) -> int:
    open_lock(config_of(arguments, only="lock").lock).close()
    return 0
