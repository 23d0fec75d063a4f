"""`foveagate backup` and `restore`."""

import os
from argparse import Namespace
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from edge.admin import automatic_backup
from edge.admin import backup as backups
from edge.cli.asking import go_ahead, secret
from edge.cli.context import (
    actor,
    config_of,
    config_path,
    config_text_of,
    handed_back,
    require_outside,
    state_of,
    store_of,
)
from edge.config import config_text
from edge.errors import InputError, UsageError
from edge.files import replacing
from edge.formats.encryption import TITLE
from edge.hardware.clock import local_time
from edge.store.database import FILE_NAME
from edge.store.store import Store
from edge.terminal import count, note, progress, say

SYNC_BYTES = 8 << 20


def backup(arguments: Namespace) -> int:
    if bool(arguments.file) == arguments.automatic:
        raise UsageError("backup takes either FILE or --automatic")
    with store_of(arguments, create=arguments.automatic) as store:
        if arguments.automatic:
            folder = config_of(arguments, "backup").backup.folder
            automatic_backup.set_passphrase(store, actor(), secret("passphrase", new=True))
            say(f"The door keeps a backup in {folder or 'the [backup] folder, once that is set'}.")
            return 0
        if not (store.folder / FILE_NAME).exists():
            raise InputError(f"{store.folder}: there is no store to back up")
        require_outside(arguments.file, arguments)
        _require_replaceable(arguments.file, store)
        config, passphrase = config_text_of(arguments), secret("passphrase", new=True)
        with replacing(arguments.file) as file:
            pieces = backups.download(store.folder, actor(), config, passphrase)
            _write_with_syncs(file, progress(pieces, "people"))
        say(f"{arguments.file}: {count(store.people.count(), 'person', 'people')} backed up")
    return 0


def restore(arguments: Namespace) -> int:
    with handed_back(state_of(arguments)) as folder, ExitStack() as stack:
        path = config_path(arguments)
        present = config_text(path) if path and path.exists() else None
        plan = backups.plan(folder, _source(arguments.file, stack), present)
        target = path if plan.is_new_door or present is None else None  # a door keeps its policy
        is_other_config = bool(plan.config) and plan.config != present
        _show(plan, target if is_other_config else None)
        if arguments.dry_run:
            return 0
        go_ahead("Replace this door's people and their rules?")
        notes, undo = backups.restore(folder, actor(), plan, progress)
        for line in notes:
            note(line)
        if undo:
            note(f"To undo this: foveagate restore {undo}")
        if plan.config and is_other_config:
            note(backups.restore_config(plan.config, target, folder))
    say("Restored.")
    return 0


def _write_with_syncs(file: BinaryIO, pieces: Iterable[bytes]) -> None:
    """A PIN is counted on the disk, and would wait behind one sync of the whole file."""
    synced = 0
    for piece in pieces:
        file.write(piece)
        if file.tell() - synced > SYNC_BYTES:
            os.fsync(file.fileno())
            synced = file.tell()


def _show(plan: backups.Plan, replaced_config: Path | None) -> None:
    say(f"Made on {local_time(plan.made, None):%Y-%m-%d at %H:%M %Z}.")
    for line in plan.differences:
        say(line)
    if replaced_config:
        say(f"The backup's configuration, with its policy, replaces {replaced_config}.")
    elif plan.differences:
        say("This door keeps its own configuration, so change that if it should be the same.")
    for line in *plan.warnings, *map(" ".join, plan.people), *plan.others:
        say(line)
    others = "Nothing changes for the others" if plan.people else "Nothing changes for anybody"
    say(f"The door will have {count(plan.total, 'person', 'people')}. {others}.")


def _require_replaceable(path: Path, store: Store) -> None:
    if not (path.is_file() and path.stat().st_size):
        return
    with path.open("rb") as file:
        if not file.readline(30).startswith(TITLE):
            raise InputError(f"{path}: not a backup, so it is not overwritten")
    if not store.people.count():
        raise InputError(
            f"{path}: not overwritten, since nobody is enrolled; did you mean restore?"
        )
    go_ahead(f"Overwrite {path}?")


def _source(path: Path, stack: ExitStack) -> backups.Source:
    if path.is_dir():
        return backups.from_copy(path)
    file = stack.enter_context(path.open("rb"))
    return backups.from_file(file, str(path), secret("passphrase", new=False))
