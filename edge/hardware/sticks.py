"""USB sticks for backups. The system mounts only the one whose label says that it is ours."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from edge.errors import HardwareError, InputError
from edge.hardware.board import system_path

LABEL = "FOVEAGATE"  # as in the udev rule and the mount unit
MOUNT_POINT = "/media/foveagate"
_LABELLERS = {"vfat": "fatlabel", "exfat": "exfatlabel"}
_COLUMNS = "NAME,PATH,TRAN,VENDOR,MODEL,SIZE,FSTYPE,LABEL,UUID,MOUNTPOINTS"


class Stick(NamedTuple):
    """This is the largest volume of a USB disk."""

    device: str
    uuid: str
    label: str
    filesystem: str
    description: str

    @property
    def is_usable(self) -> bool:
        return self.filesystem in _LABELLERS and bool(self.uuid)

    @property
    def is_ours(self) -> bool:
        return self.is_usable and self.label == LABEL


def backup_folder(configured: Path | None) -> Path:
    return configured or system_path(MOUNT_POINT)


def plugged_in() -> list[Stick]:
    """Lists the USB disks, except any that the system runs from or has mounted elsewhere."""
    found = []
    for disk in json.loads(_run("lsblk", "--json", "--bytes", "-o", _COLUMNS))["blockdevices"]:
        mounts = {point for volume in _volumes(disk) for point in volume["mountpoints"]}
        if disk["tran"] == "usb" and disk["size"] and mounts <= {None, MOUNT_POINT}:
            volume = max(disk.get("children", [disk]), key=lambda each: each["size"])
            make = " ".join(f"{disk['vendor'] or ''} {disk['model'] or 'USB disk'}".split())
            name = f', named "{volume["label"]}"' if volume["label"] else ""
            facts = [volume[key] or "" for key in ("path", "uuid", "label", "fstype")]
            found.append(Stick._make([*facts, f"{make}, {disk['size'] / 1e9:.1f} GB{name}"]))
    return found


def adopt(uuid: str) -> None:
    """Gives a stick our label, and leaves its files as they are. This takes root."""
    sticks = plugged_in()
    match [stick for stick in sticks if stick.uuid == uuid and stick.is_usable]:
        case [stick] if stick.is_ours:
            pass
        case _ if any(stick.is_ours for stick in sticks):
            raise InputError("another stick takes the backups; unplug that one first")
        case [stick]:  # udev sees the write, reads the new label, and has the stick mounted
            _run(_LABELLERS[stick.filesystem], stick.device, LABEL)
        case _:
            raise InputError("that stick is not plugged in; plug it in alone, and choose it again")


def _volumes(device: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield device
    for child in device.get("children", []):
        yield from _volumes(child)


def _run(*command: str) -> str:
    try:
        done = subprocess.run(command, capture_output=True, errors="replace", timeout=30)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise HardwareError(f"{command[0]} could not be run: {error}") from None
    if done.returncode:
        raise HardwareError(f"{command[0]} failed: {(done.stderr or done.stdout).strip()}")
    return done.stdout
