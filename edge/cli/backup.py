"""The commands that back up, restore and copy the store."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from edge.cli import env
from edge.cli.asking import go_ahead, secret
from edge.cli.options import PATH, dry_run_option, either, flag, foveagate
from edge.errors import InputError
from edge.terminal import count, note, progress, say

if TYPE_CHECKING:
    from edge.admin.backup import Plan
    from edge.store.store import Store

SYNC_BYTES = 8 << 20


@foveagate.command()
@click.argument("file", type=PATH, required=False)
@flag("--automatic", help="Set the passphrase of the backups on a USB stick instead.")
def backup(file: Path | None, automatic: bool) -> None:
    """Write an encrypted backup of the people and the settings."""
    from edge.admin import automatic_backup
    from edge.admin import backup as backups
    from edge.admin.people import accounts
    from edge.files import replacing
    from edge.store.database import FILE_NAME

    either("file", "automatic", required=True)
    with env.store(create=automatic) as store:
        if not file:
            folder = env.config("backup").backup.folder
            automatic_backup.set_passphrase(store, env.actor(), secret("passphrase", new=True))
            say(f"The door keeps a backup in {folder or 'the [backup] folder, once that is set'}.")
            return
        if not (store.folder / FILE_NAME).exists():
            raise InputError(f"{store.folder}: there is no store to back up")
        env.require_outside(file)
        _require_replaceable(file, store)
        config, passphrase = env.config_text(), secret("passphrase", new=True)
        with replacing(file) as output:
            pieces = backups.download(store.folder, env.actor(), config, passphrase)
            _write_with_syncs(output, progress(pieces, "people"))
        say(f"{file}: {count(accounts.count(store), 'person', 'people')} backed up")


@foveagate.command()
@click.argument("file", type=PATH)
@dry_run_option
def restore(file: Path, dry_run: bool) -> None:
    """Restore a backup, or the folder of a kept store."""
    from edge.admin import backup as backups

    with env.handed_back() as folder, ExitStack() as stack:
        path = env.config_path()
        present = env.config_text() if path and path.exists() else None
        if file.is_dir():
            source = backups.from_copy(file)
        else:
            opened = stack.enter_context(file.open("rb"))
            source = backups.from_file(opened, str(file), secret("passphrase", new=False))
        plan = backups.plan(folder, env.actor(), source, present)
        target = path if plan.is_new_door or present is None else None  # a door keeps its policy
        is_other_config = bool(plan.config) and plan.config != present
        _show(plan, target if is_other_config else None)
        if dry_run:
            return
        go_ahead("Replace this door's people and their rules?")
        notes, undo = backups.restore(folder, env.actor(), plan, progress)
        for line in notes:
            note(line)
        if undo:
            note(f"To undo this: foveagate restore {undo}")
        if plan.config and is_other_config:
            note(backups.restore_config(plan.config, target, folder))
    say("Restored.")


@foveagate.group()
def snapshot() -> None:
    """Copy the store, so that the installer can try a version out."""
    # Installers of other versions call these too, so their words and output must not change.


@snapshot.command()
@click.argument("folder", type=PATH)
def take(folder: Path) -> None:
    """Copy the store without upgrading it, and print its set-up."""
    from edge.admin.system.upgrades import take_snapshot

    with env.handed_back() as state:
        if setup := take_snapshot(state, folder):
            say(setup)


@snapshot.command()
@click.argument("folder", type=PATH)
def adopt(folder: Path) -> None:
    """Upgrade the store, and take a copy's templates."""
    from edge.admin.system.upgrades import adopt_templates

    with env.store(create=True) as store:
        adopt_templates(store, folder)


def _write_with_syncs(file: BinaryIO, pieces: Iterable[bytes]) -> None:
    """A PIN is counted on the disk, and would wait behind one sync of the whole file."""
    synced = 0
    for piece in pieces:
        file.write(piece)
        if file.tell() - synced > SYNC_BYTES:
            os.fsync(file.fileno())
            synced = file.tell()


def _show(plan: Plan, replaced_config: Path | None) -> None:
    from edge.hardware.clock import local_time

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
    from edge.admin.people import accounts
    from edge.formats.encryption import TITLE

    if not (path.is_file() and path.stat().st_size):
        return
    with path.open("rb") as file:
        if not file.readline(30).startswith(TITLE):
            raise InputError(f"{path}: not a backup, so it is not overwritten")
    if not accounts.count(store):
        raise InputError(
            f"{path}: not overwritten, since nobody is enrolled; did you mean restore?"
        )
    go_ahead(f"Overwrite {path}?")
