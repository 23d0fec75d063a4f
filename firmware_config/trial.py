"""A version is checked on a throw-away copy of the store, while the door goes on working."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from firmware_config import stores
from firmware_config.accounts import as_door, call_as_door
from firmware_config.settings import Settings
from firmware_config.system import SetupError, System

_NETWORKS = "networks*/"  # in a state folder; each version has its own


class Trial:
    def __init__(self, system: System, version: Path, uses_networks: bool) -> None:
        self._system, self._version, self.uses_networks = system, version, uses_networks
        self._folder, self._state = system / stores.TRIAL, system / stores.STATE

    def opens_store(self) -> bool:
        try:
            self._foveagate("people", capture=True)
        except SetupError:
            return False
        return True

    def install_networks(self, originals: Path | None) -> None:
        if not originals:
            self._foveagate("models", "install", capture=True)
            return
        readable = self._folder / "originals"  # the door's user cannot read a home folder
        for file in filter(Path.is_file, originals.iterdir()):
            with file.open("rb") as original, as_door(self._system):
                readable.mkdir(exist_ok=True)
                with (readable / file.name).open("wb") as copy:
                    shutil.copyfileobj(original, copy)
        self._foveagate("models", "install", "--from", readable, capture=True)

    def check(self, settings: Settings) -> None:
        config = self._folder / "foveagate.toml"
        with as_door(self._system):
            config.write_bytes(settings.data)
        self._foveagate("--config", config, "doctor", "--offline")

    def hand_over_networks(self) -> None:
        """Gives the door the networks that passed, unless it has the same."""
        with as_door(self._system):
            for tried in list(self._folder.glob(_NETWORKS)):
                if _contents(tried) != _contents(own := self._state / tried.name):
                    shutil.rmtree(own, ignore_errors=True)
                    tried.rename(own)

    def _foveagate(self, *arguments: str | Path, capture: bool = False) -> None:
        program = self._version / "bin/foveagate"
        call_as_door(self._system, program, "--state", self._folder, *arguments, capture=capture)


@contextmanager
def trial(system: System, own: Path, version: Path) -> Iterator[Trial]:
    """Tries `version` on a copy made by `own`, the version that this installer came with."""
    folder = system / stores.TRIAL
    try:
        with as_door(system):
            shutil.rmtree(folder, ignore_errors=True)
            folder.parent.mkdir(exist_ok=True)
        setup = stores.snapshot(system, own, stores.STATE, "take", stores.TRIAL)
        with as_door(system):
            for networks in (system / stores.STATE).glob(_NETWORKS):
                shutil.copytree(networks, folder / networks.name)
        yield Trial(system, version, setup == ["networks"])
    finally:
        with as_door(system):
            shutil.rmtree(folder, ignore_errors=True)


def _contents(folder: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in folder.glob("*")}
