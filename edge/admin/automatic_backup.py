"""A backup on a USB stick, written again after each change."""

import os
import time
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from edge.admin.actors import Actor
from edge.admin.changes import require_admin
from edge.errors import FoveagateError
from edge.files import replacing
from edge.formats.backup import backup_bytes, contents_of
from edge.formats.encryption import SALT, Key, new_key
from edge.store.audit import Action
from edge.store.store import Store

KEY_FILE = "backup.key"  # in the state folder, beside the very data that it protects
AUDIT_SECONDS = 3600.0  # between the backups that only logins and exports call for
_STATUS = "automatic_backup"


class Status(NamedTuple):
    is_current: bool  # the stick has every change
    text: str
    has_passphrase: bool


def status(store: Store, stick: Path | None) -> Status:
    """As the running door last found it. `stick` is the configured folder."""
    has_key, last = (store.folder / KEY_FILE).exists(), store.settings.get(_STATUS, {})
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


def backup_of(store: Store, config: str | None, key: Key) -> Generator[bytes, None, None]:
    """The file, in pieces. It is of one moment, whatever changes meanwhile."""
    with store.snapshot():
        yield from backup_bytes(contents_of(store, time.time(), config, system_zone()), key)


def system_zone() -> str | None:
    """The name of the time zone that a door without one in its configuration goes by."""
    path = os.environ.get("TZ", "").lstrip(":") or os.path.realpath("/etc/localtime")
    name = path.rpartition("zoneinfo/")[2].removeprefix("Etc/")
    return None if Path(name).is_absolute() else name


class BackupWriter:
    def __init__(self, folder: Path, config: str | None) -> None:
        self._folder, self._config = folder, config
        self._written: object = None
        self._audited, self._audit_due = 0, 0.0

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
        # Named after the store, so that a new card's empty one never replaces it.
        path = self._folder / f"foveagate-{store.identity()}.backup"
        revision, audited = store.revision(), store.audit.last_id()
        is_audit_due = audited != self._audited and time.monotonic() > self._audit_due
        if self._written != (revision, key, _stamp(path)) or is_audit_due:
            with (
                replacing(path) as file,
                closing(backup_of(store, self._config, Key(key[:SALT], key[SALT:]))) as pieces,
            ):
                file.writelines(pieces)
            self._written = revision, key, _stamp(path)
            self._audited, self._audit_due = audited, time.monotonic() + AUDIT_SECONDS
        self._note(store, error=None, revision=revision)

    def _note(self, store: Store, **news: object) -> None:
        last = store.settings.get(_STATUS, {})
        if (now := last | news | {"folder": str(self._folder)}) != last:
            store.settings.set_local(_STATUS, now)


def _stamp(path: Path) -> float | None:
    """It differs on another stick."""
    return path.stat().st_mtime if path.exists() else None
