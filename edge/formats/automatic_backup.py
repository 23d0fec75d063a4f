"""A backup on a USB stick, which the running door writes again after each change."""

import hashlib
import os
import time
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from edge.config import config_text
from edge.errors import FoveagateError
from edge.files import replacing
from edge.formats.backup import backup_bytes
from edge.formats.encryption import SALT, Key
from edge.paths import BACKUP_KEY
from edge.store.store import Store

LOG_SECONDS = 3600.0  # between the backups that only events, logins and exports call for
BYTES_A_SECOND = 2 << 20  # at most, on average, or a large site would wear its stick out
STATUS = "automatic_backup"


class BackupWriter:
    def __init__(self, folder: Path, config: Path | None) -> None:
        self._folder, self._config = folder, config
        self._written: object = None
        self._revision, self._rested = 0, 0.0
        self._logged, self._log_due = (0, 0), 0.0

    @property
    def rest(self) -> float:
        """Gives the seconds for which changes are gathered, after a large backup or attempt."""
        return max(0, self._rested - time.monotonic())

    def update(self, store: Store) -> None:
        try:
            self._write(store)
        except (OSError, FoveagateError) as error:
            cause = str(error)
            if isinstance(error, FileNotFoundError | PermissionError):  # a bare mount point
                cause = (
                    f"{self._folder} cannot be written; is the stick in, and chosen for backups?"
                )
            elif isinstance(error, OSError):
                cause = f"{self._folder}: {error.strerror}; is the stick in, with room on it?"
            self._note(store, error=cause)
            raise FoveagateError(cause) from None

    def _write(self, store: Store) -> None:
        key = (store.folder / BACKUP_KEY).read_bytes()
        config = config_text(self._config) if self._config else None
        # Named after the store, so that a new SD card's empty one never replaces it.
        path = self._folder / f"foveagate-{store.identity()}.backup"
        revision, logged = store.revision(), (store.audit.last_id(), store.events.last_id())
        is_log_due = logged != self._logged and time.monotonic() > self._log_due
        is_due = (revision != self._revision or is_log_due) and not self.rest
        if self._written != (key, config, _stamp(path)) or is_due:
            self._replace(path, backup_bytes(store, config, Key(key[:SALT], key[SALT:])))
            self._written, self._revision = (key, config, _stamp(path)), revision
            self._logged, self._log_due = logged, time.monotonic() + LOG_SECONDS
            self._note(store, error=None, revision=revision, made=time.time())
        self._note(store, error=None)

    def _replace(self, path: Path, pieces: Generator[bytes, None, None]) -> None:
        digest, size = hashlib.sha256(), 0
        try:
            with replacing(path) as file, closing(pieces):
                for piece in pieces:
                    size += file.write(piece)
                    digest.update(piece)
                if _read_back(file) != digest.digest():  # so the last good backup stays
                    raise FoveagateError("the stick gave back a damaged backup; replace the stick")
        finally:
            self._rested = time.monotonic() + size // BYTES_A_SECOND

    def _note(self, store: Store, **news: object) -> None:
        last = store.settings.get(STATUS, {})
        if (now := last | news | {"folder": str(self._folder)}) != last:
            store.settings.set_local(STATUS, now)


def _read_back(file: BinaryIO) -> bytes:
    """Gives the digest of what is on the medium, and not of the kernel's copy in memory."""
    file.flush()
    os.fsync(file.fileno())
    if hasattr(os, "posix_fadvise"):  # which macOS lacks
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    with Path(file.name).open("rb") as written:
        return hashlib.file_digest(written, "sha256").digest()


def _stamp(path: Path) -> float | None:
    """Gives the time of the file, which differs on another stick."""
    return path.stat().st_mtime if path.exists() else None
