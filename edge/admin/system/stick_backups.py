"""Setting up the automatic backups, and saying how they stand."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from edge.admin.actors import Actor
from edge.admin.changes import require_admin
from edge.admin.system.privileged import Privileged
from edge.config import Config
from edge.files import replacing
from edge.formats.automatic_backup import STATUS
from edge.formats.encryption import new_key
from edge.hardware import sticks
from edge.hardware.clock import local_time
from edge.paths import BACKUP_KEY
from edge.store.audit import Action
from edge.store.store import Store


class Status(NamedTuple):
    has_passphrase: bool
    made: datetime | None  # when the last one was written and read back
    problem: str | None  # why none is being written
    is_current: bool  # the last one has every change

    @property
    def text(self) -> str:
        if not self.made:
            last = "there is no backup yet"
        else:
            last = f"the last was made at {self.made:%Y-%m-%d %H:%M}, and was read back whole"
        if self.is_current:
            return f"up to date; {last}"
        return f"{last}; {self.problem or 'the door writes the latest changes while it runs'}"


def status(store: Store, config: Config) -> Status:
    """Says how the running door last found them."""
    has_key, last = (store.folder / BACKUP_KEY).exists(), store.settings.get(STATUS, {})
    if last.get("folder") != str(sticks.backup_folder(config.backup.folder)):
        last = {}
    problem = last.get("error")
    if not has_key:
        stick = "" if config.backup.folder else "plug in a USB stick, and "
        problem = f"{stick}set a passphrase in the console under More, then Backup"
    made = local_time(last["made"], config.clock.zone) if "made" in last else None
    is_current = bool(made) and not problem and last["revision"] == store.revision()
    return Status(has_key, made, problem, is_current)


def set_passphrase(store: Store, actor: Actor, passphrase: str) -> None:
    require_admin(actor)
    key = new_key(passphrase)
    with store.transaction():
        store.audit.add(actor.name, Action.BACKUP_PASSPHRASE_SET)
        store.raise_revision()  # what is on the stick has the old one
        with replacing(store.folder / BACKUP_KEY) as file:
            file.write(key.salt + key.secret)


def offered_sticks(actor: Actor, config: Config, root: Privileged) -> list[sticks.Stick]:
    """There is nothing to choose on a door that backs up to another folder."""
    require_admin(actor)
    is_for_sticks = config.backup.folder in (None, Path(sticks.MOUNT_POINT))
    return sticks.plugged_in() if root.is_installed and is_for_sticks else []


def choose_stick(store: Store, actor: Actor, root: Privileged, uuid: str) -> None:
    """No disk is written to, or even mounted, unless an admin has chosen it or named it for us."""
    require_admin(actor)
    root.adopt_stick(uuid)
    store.audit.add(actor.name, Action.STICK_CHOSEN, detail=uuid)


def on_stick(actor: Actor, config: Config) -> dict[Path, datetime]:
    """Gives the backups that are there to restore, with their times and the newest first."""
    require_admin(actor)
    files = sticks.backup_folder(config.backup.folder).glob("*.backup")
    times = sorted(((file.stat().st_mtime, file) for file in files if file.is_file()), reverse=True)
    return {file: local_time(time, config.clock.zone) for time, file in times}
