"""What --state and --config stand for."""

import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import platformdirs

from edge.config import Config, config_text, read_config
from edge.errors import UsageError
from edge.paths import SYSTEM_CONFIG, SYSTEM_STATE
from edge.store.people import Store


def config_path(arguments: Namespace) -> Path | None:
    return arguments.config or (SYSTEM_CONFIG if SYSTEM_CONFIG.exists() else None)


def config_of(arguments: Namespace, only: str | None = None) -> Config:
    return read_config(path, only) if (path := config_path(arguments)) else Config()


def config_text_of(arguments: Namespace) -> str | None:
    return config_text(path) if (path := config_path(arguments)) else None


def state_of(arguments: Namespace) -> Path:
    default = SYSTEM_STATE if SYSTEM_STATE.exists() else platformdirs.user_data_path("foveagate")
    return arguments.state or default


def require_outside(output: Path, arguments: Namespace) -> None:
    if state_of(arguments).resolve() in output.resolve().parents:
        raise UsageError(f"{output}: write it outside the state folder, where nothing may be lost")


@contextmanager
def store_of(arguments: Namespace, *, create: bool) -> Iterator[Store]:
    with handed_back(state_of(arguments)) as folder, closing(Store(folder, create=create)) as store:
        yield store


@contextmanager
def handed_back(folder: Path) -> Iterator[Path]:
    """What root writes in the state folder goes to the folder's owner, who must go on using it."""
    try:
        yield folder
    finally:
        if os.name == "posix" and os.geteuid() == 0 and folder.is_dir():
            owner = folder.stat()
            for _, folders, files, handle in os.fwalk(folder) if owner.st_uid else ():
                for name in folders + files:
                    with suppress(OSError):
                        os.chown(
                            name, owner.st_uid, owner.st_gid, dir_fd=handle, follow_symlinks=False
                        )
