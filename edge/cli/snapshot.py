"""`foveagate snapshot`, by which the installer tries a version out and rolls back.

Only `adopt` upgrades the store. During the other steps, an older version may be reading it.
"""

from argparse import Namespace
from contextlib import closing

from edge.cli.context import handed_back, state_of, store_of
from edge.store import database, upgrading
from edge.store.snapshots import copy_store
from edge.store.store import Store
from edge.terminal import say


def take(arguments: Namespace) -> int:
    with handed_back(state_of(arguments)) as folder:
        arguments.copy.mkdir(0o700, parents=True, exist_ok=True)
        if database.exists(folder):
            copy_store(folder, arguments.copy)
            say(upgrading.setup_of(arguments.copy))
    return 0


def adopt(arguments: Namespace) -> int:
    with (
        store_of(arguments, create=True) as store,
        closing(Store(arguments.copy, read_only=True)) as copy,
    ):
        upgrading.adopt_templates(store, copy)
    return 0


def catch_up(arguments: Namespace) -> int:
    with handed_back(state_of(arguments)) as folder:
        for name in upgrading.catch_up(arguments.copy, folder):
            say(name)
    return 0


def put_back(arguments: Namespace) -> int:
    with handed_back(state_of(arguments)) as folder:
        upgrading.put_back(arguments.copy, folder, arguments.keep)
    return 0
