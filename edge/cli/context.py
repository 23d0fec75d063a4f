"""What --state and --config stand for."""

from argparse import Namespace
from contextlib import closing

import platformdirs

from edge.cli.parser import SYSTEM_CONFIG, SYSTEM_STATE
from edge.config import Config, read_config
from edge.store.people import Store


def config_of(arguments: Namespace, only: str | None = None) -> Config:
    if arguments.config or SYSTEM_CONFIG.exists():
        return read_config(arguments.config or SYSTEM_CONFIG, only)
    return Config()


def store_of(arguments: Namespace, *, create: bool) -> closing[Store]:
    default = SYSTEM_STATE if SYSTEM_STATE.exists() else platformdirs.user_data_path("foveagate")
    return closing(Store(arguments.state or default, create=create))
