"""The installer copies the store of people, but only `foveagate` knows what is inside it."""

import os
from pathlib import Path

from firmware_config.accounts import call_as_door, door_ids
from firmware_config.system import System

STATE = "/var/lib/foveagate"
# Each erasure deletes every store under kept/, even one that a power cut left there.
KEPT, TRIAL = f"{STATE}/kept/before-upgrade", f"{STATE}/kept/trial"


def make_folder(system: System) -> None:
    folder = system / STATE
    is_ready = folder.exists() and (system.dry or folder.stat().st_uid == door_ids(system)[0])
    if not is_ready and system.step(f"make {STATE}"):
        folder.parent.mkdir(parents=True, exist_ok=True)
        folder.mkdir(0o700, exist_ok=True)
        os.chown(folder, *door_ids(system))


def snapshot(system: System, version: Path, store: str, step: str, folder: str) -> list[str]:
    """Has `version` run one step of `foveagate snapshot`, and returns the lines that it prints."""
    words = "--state", system / store, "snapshot", step, system / folder
    return call_as_door(system, version / "bin/foveagate", *words, capture=True).splitlines()
