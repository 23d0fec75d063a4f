"""A backup on a USB stick, which the running door writes again after each change."""

import time
from contextlib import closing
from pathlib import Path

from edge.errors import FoveagateError
from edge.files import replacing
from edge.formats.backup import backup_bytes
from edge.formats.encryption import SALT, Key
from edge.store.store import Store

KEY_FILE = "backup.key"  # in the state folder, beside the very data that it protects
LOG_SECONDS = 3600.0  # between the backups that only events, logins and exports call for
STATUS = "automatic_backup"


class BackupWriter:
    def __init__(self, folder: Path, config: str | None) -> None:
        self._folder, self._config = folder, config
        self._written: object = None
        self._logged, self._log_due = (0, 0), 0.0

    def update(self, store: Store) -> None:
        if not (store.folder / KEY_FILE).exists():
            raise FoveagateError(
                "backups have no passphrase; set one in the console, or run `foveagate backup "
                "--automatic`"
            )
        try:
            self._write(store)
        except (OSError, FoveagateError) as error:
            cause = str(error)
            if isinstance(error, OSError):
                cause = f"{self._folder}: {error.strerror}; is the stick in, with room on it?"
            self._note(store, error=cause)
            raise FoveagateError(cause) from None

    def _write(self, store: Store) -> None:
        key = (store.folder / KEY_FILE).read_bytes()
        # Named after the store, so that a new SD card's empty one never replaces it.
        path = self._folder / f"foveagate-{store.identity()}.backup"
        revision, logged = store.revision(), (store.audit.last_id(), store.events.last_id())
        is_log_due = logged != self._logged and time.monotonic() > self._log_due
        if self._written != (revision, key, _stamp(path)) or is_log_due:
            with (
                replacing(path) as file,
                closing(backup_bytes(store, self._config, Key(key[:SALT], key[SALT:]))) as pieces,
            ):
                file.writelines(pieces)
            self._written = revision, key, _stamp(path)
            self._logged, self._log_due = logged, time.monotonic() + LOG_SECONDS
        self._note(store, error=None, revision=revision)

    def _note(self, store: Store, **news: object) -> None:
        last = store.settings.get(STATUS, {})
        if (now := last | news | {"folder": str(self._folder)}) != last:
            store.settings.set_local(STATUS, now)


def _stamp(path: Path) -> float | None:
    """The time of the file differs on another stick."""
    return path.stat().st_mtime if path.exists() else None
