"""The commands that back up, restore and copy the store."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from edge.cli import env
from edge.cli.asking import ask, go_ahead, report_unanswered, secret
from edge.cli.options import PATH, answer_option, dry_run_option, either, flag, foveagate
from edge.cli.undo import lines_of, tell_how_to_undo
from edge.errors import InputError
from edge.terminal import Problems, count, note, progress, say

if TYPE_CHECKING:
    from edge.admin.backup.restoring import Plan
    from edge.store.store import Store

SYNC_BYTES = 8 << 20


@foveagate.command()
@click.argument("file", type=PATH, required=False)
@flag("--automatic", help="Set the passphrase of the backups on a USB stick instead.")
@flag("--status", help="Show how those stand, and list the USB sticks.")
@click.option("--stick", metavar="ID", help="Use this stick for them. It is named FOVEAGATE.")
def backup(file: Path | None, automatic: bool, status: bool, stick: str | None) -> None:
    """Write an encrypted backup of the people, the logs and the settings."""
    from edge.admin.backup import saving
    from edge.admin.people import accounts
    from edge.files import replacing
    from edge.store.database import FILE_NAME

    either("file", "automatic", "status", "stick", required=True)
    with env.store(create=automatic or bool(stick)) as store:
        if not file:
            _set_up_automatic(store, automatic, stick)
            return
        if not (store.folder / FILE_NAME).exists():
            raise InputError(f"{store.folder}: there is no store to back up")
        env.require_outside(file)
        _require_replaceable(file, store)
        config, passphrase = env.config_text(), secret("passphrase", new=True)
        with replacing(file) as output:
            pieces = saving.download(store.folder, env.actor(), config, passphrase)
            _write_with_syncs(output, progress(pieces, "parts"))
        say(f"{file}: {count(accounts.count(store), 'person', 'people')} backed up")


def _set_up_automatic(store: Store, new_passphrase: bool, uuid: str | None) -> None:
    from edge.admin.system import stick_backups
    from edge.admin.system.privileged import Privileged

    config, root = env.usable_config(), Privileged(env.config_path())
    if uuid:
        stick_backups.choose_stick(store, env.actor(), root, uuid)
        say("The stick is chosen. Leave it plugged in.")
        return
    if new_passphrase:
        stick_backups.set_passphrase(store, env.actor(), secret("passphrase", new=True))
        say(f"The door keeps a backup in {config.backup.folder or 'the chosen USB stick'}.")
    else:
        say(f"Automatic backups: {stick_backups.status(store, config).text}.")
    for stick in stick_backups.offered_sticks(env.actor(), config, root):
        choice = f"choose it with `sudo foveagate backup --stick {stick.uuid}`"
        advice = choice if stick.is_usable else "format it as exFAT or FAT32 on a computer first"
        say(f"{stick.description}: {'chosen' if stick.is_ours else advice}")


@foveagate.command()
@click.argument("file", type=PATH)
@dry_run_option
@answer_option
def restore(file: Path, dry_run: bool, answers: dict[str, str]) -> int:
    """Bring back what a backup has, and this door lacks."""
    from edge.admin.backup import restoring
    from edge.admin.backup.settings import restore_config
    from edge.formats.backup import read_backup

    problems = Problems()
    with env.handed_back() as folder, ExitStack() as stack:
        path = env.config_path()
        present = env.config_text() if path and path.exists() else None
        if file.is_dir():
            backup = stack.enter_context(restoring.from_folder(file))
        else:
            opened = stack.enter_context(file.open("rb"))
            backup = read_backup(opened, str(file), secret("passphrase", new=False))
        plan = restoring.plan(folder, env.actor(), backup, present, answers)
        if more := {} if dry_run else ask(plan.incoming.questions):
            plan = restoring.plan(folder, env.actor(), backup, present, answers | more)
        target = None if plan.present and present is not None else path  # a door keeps its policy
        config = backup.cover.config if backup.cover.config != present else None
        _show(plan, target if config else None)
        report_unanswered(plan.incoming.questions, problems)
        if dry_run:
            return problems.status
        go_ahead("Restore this?")
        notes, change = restoring.restore(folder, env.actor(), plan, env.clock(), progress)
        for line in [*notes, restore_config(config, target, folder)] if config else notes:
            note(line)
    tell_how_to_undo(change)
    say("Restored.")
    return problems.status


@foveagate.group()
def snapshot() -> None:
    """Copy the store, so that the installer can try a version out."""
    # Installers of other versions call these too, so their words and output must not change.


@snapshot.command()
@click.argument("folder", type=PATH)
def take(folder: Path) -> None:
    """Copy the store without upgrading it, and print its set-up.

    The door may go on running meanwhile.
    """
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

    say(f"Made on {local_time(plan.backup.cover.made, None):%Y-%m-%d at %H:%M %Z}.")
    for line in plan.differences:
        say(line)
    if replaced_config:
        say(f"The backup's configuration, with its policy, replaces {replaced_config}.")
    elif plan.differences:
        say("This door keeps its own configuration, so change that if it should be the same.")
    for line in *plan.warnings, *lines_of(plan.preview):
        say(line)
    others = f"Nothing changes for {'the others' if plan.preview.people else 'anybody'}"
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
