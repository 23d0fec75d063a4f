"""Writing a backup, and setting up the automatic ones."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from edge.admin.actors import Actor
from edge.admin.changes import require_admin
from edge.files import replacing
from edge.formats.automatic_backup import KEY_FILE, STATUS
from edge.formats.backup import backup_bytes
from edge.formats.encryption import new_key
from edge.store.audit import Action
from edge.store.store import Store


def download(folder: Path, actor: Actor, config: str | None, passphrase: str) -> Iterator[bytes]:
    """Gives the backup's bytes, in pieces. A passphrase that is too short is refused at once."""
    require_admin(actor)
    key = new_key(passphrase)
    with closing(Store(folder, create=False)) as store:
        store.credentials.clear_spent_pins()  # the door may have stopped before it did so
        store.audit.add(actor.name, Action.BACKED_UP)

    def pieces() -> Iterator[bytes]:
        with closing(Store(folder, create=False)) as store:
            yield from backup_bytes(store, config, key)

    return pieces()


class Status(NamedTuple):
    is_current: bool  # the stick has every change
    text: str
    has_passphrase: bool


def status(store: Store, stick: Path | None) -> Status:
    """As the running door last found it. `stick` is the configured folder."""
    has_key, last = (store.folder / KEY_FILE).exists(), store.settings.get(STATUS, {})
    is_current = False
    if not stick:
        text = "Not being written, because the configuration names no backup folder."
    elif not has_key:
        text = "Not being written, because no passphrase has been set."
    elif last.get("error"):
        text = f"Not being written: {last['error']}"
    elif (last.get("folder"), last.get("revision")) != (str(stick), store.revision()):
        text = f"The latest changes are not yet in {stick}. The door writes them while it runs."
    else:
        is_current, text = True, f"Up to date in {stick}. The door writes it after each change."
    return Status(is_current, text, has_key)


def set_passphrase(store: Store, actor: Actor, passphrase: str) -> None:
    require_admin(actor)
    key = new_key(passphrase)
    with store.transaction():
        store.audit.add(actor.name, Action.BACKUP_PASSPHRASE_SET)
        store.raise_revision()  # what is on the stick has the old one
        with replacing(store.folder / KEY_FILE) as file:
            file.write(key.salt + key.secret)
