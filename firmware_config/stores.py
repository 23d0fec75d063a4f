"""The store of people and its copies. What is inside one is known to `foveagate` alone."""

import os
from pathlib import Path

from firmware_config.accounts import call_as_door, door_ids
from firmware_config.system import System

STATE = "/var/lib/foveagate"
# `foveagate remove` reaches every store under kept/, even one that a power cut left there.
KEPT, TRIAL = f"{STATE}/kept/before-upgrade", f"{STATE}/kept/trial"
GIVEN_UP = f"{STATE}/kept/before-rollback"
FILE = "foveagate.db"


def make_folder(system: System) -> None:
    folder = system / STATE
    is_ready = folder.exists() and (system.dry or folder.stat().st_uid == door_ids(system)[0])
    if not is_ready and system.step(f"make {STATE}"):
        folder.parent.mkdir(parents=True, exist_ok=True)
        folder.mkdir(0o700, exist_ok=True)
        os.chown(folder, *door_ids(system))


def snapshot(system: System, version: Path, store: str, step: str, *folders: str) -> list[str]:
    """The lines that one step of `foveagate snapshot` prints, as `version` runs it."""
    program, places = version / "bin/foveagate", [system / folder for folder in folders]
    output = call_as_door(
        system, program, "--state", system / store, "snapshot", step, *places, capture=True
    )
    return output.splitlines()
