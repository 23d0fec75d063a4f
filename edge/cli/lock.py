"""`foveagate lock`. It runs after a crash, so it needs little to be right."""

from argparse import Namespace

from edge.cli.context import config_of
from edge.hardware.locks import arm_kernel_timer, open_lock


def lock(arguments: Namespace) -> int:
    config = config_of(arguments, only=None if arguments.arm else "lock")
    if not arguments.arm:
        open_lock(config.lock).close()
    elif config.lock.kind == "kernel":
        arm_kernel_timer(config.door.unlock_seconds)
    return 0
