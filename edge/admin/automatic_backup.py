"""A backup on a USB stick, written again after each change."""

from pathlib import Path

from edge.errors import FoveagateError
from edge.files import replacing
from edge.formats.backup import backup_bytes
from edge.formats.encryption import SALT, Key
from edge.store.people import Store

KEY_FILE = "backup.key"  # in the state folder, beside the very data that it protects


def save_key(folder: Path, key: Key) -> None:
    with replacing(folder / KEY_FILE) as file:
        file.write(key.salt + key.secret)


class Stick:
    def __init__(self, folder: Path, config: str | None) -> None:
        self._folder, self._config = folder, config
        self._written: object = None

    def update(self, store: Store) -> None:
        if not (store.folder / KEY_FILE).exists():
            raise FoveagateError("backups have no passphrase; run `foveagate backup --automatic`")
        key = (store.folder / KEY_FILE).read_bytes()
        # Named after the store, so that a new card's empty one never replaces it.
        path = self._folder / f"foveagate-{store.identity()}.backup"
        version = store.revision(), key
        try:
            if self._written != (version, _stamp(path)):
                with replacing(path) as file:
                    file.writelines(backup_bytes(store, self._config, Key(key[:SALT], key[SALT:])))
                self._written = version, _stamp(path)
        except OSError as error:
            raise FoveagateError(
                f"{self._folder}: {error.strerror}; is the stick in, with room on it?"
            ) from None


def _stamp(path: Path) -> float | None:
    """It differs on another stick."""
    return path.stat().st_mtime if path.exists() else None
