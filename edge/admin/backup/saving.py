"""Writing a backup that an admin has asked for."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from edge.admin.actors import Actor
from edge.admin.changes import require_admin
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
