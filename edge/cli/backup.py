"""The commands that back up, restore and copy the store."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from edge.cli import env
from edge.cli.asking import agrees, ask, go_ahead, report_unanswered, secret
from edge.cli.options import PATH, answer_option, dry_run_option, either, flag, foveagate
from edge.cli.settings import apply
from edge.cli.undo import lines_of, tell_how_to_undo
from edge.errors import DamagedStoreError, FoveagateError, InputError, UsageError
from edge.terminal import Problems, count, note, progress, say

if TYPE_CHECKING:
    from edge.admin.backup.restoring import Plan
    from edge.admin.settings import plans
    from edge.store.store import Store

SYNC_BYTES = 8 << 20


@foveagate.command()
@click.argument("file", type=PATH, required=False)
@flag("--automatic", help="Set the passphrase of the automatic backups instead.")
@flag("--status", help="Say whether the automatic backup is up to date, and list the USB sticks.")
@click.option(
    "--stick", metavar="ID", help="Keep automatic backups on this stick, and rename it FOVEAGATE."
)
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
@click.option(
    "--settings",
    "wanted",
    metavar="TOPICS",
    help="Take the backup's settings: all, none, or the topics that the preview names. "
    "By default a door with nobody enrolled takes all but the console's, and any other takes none.",
)
def restore(file: Path, dry_run: bool, answers: dict[str, str], wanted: str | None) -> int:
    """Bring back what a backup has, and this door lacks."""
    from edge.admin.backup import restoring
    from edge.admin.backup.settings import create_config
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
        _show(plan)
        report_unanswered(plan.incoming.questions, problems)
        whole = backup.cover.config if path and present is None and not wanted else None
        typed: dict[str, str] = {}
        if whole:
            say(f"The backup's configuration, with its policy, becomes {path}.")
            topics = [topic.name for topic in plan.settings.by_topic]
        else:
            topics, typed = _chosen_settings(plan, wanted, asks=not dry_run and present is not None)
        for line in plan.settings.notes(topics, typed):
            say(line)
        change = None if whole else _planned(plan.settings.request(topics, typed), problems)
        if dry_run:
            return problems.status
        go_ahead("Restore this?")
        notes, undoable = restoring.restore(folder, env.actor(), plan, env.clock(), progress)
        for line in notes:
            note(line)
        tell_how_to_undo(undoable)
        say("Restored.")
        if path and whole:
            create_config(path, whole)
        elif change and change.differences:
            apply(change)
    return problems.status


def _chosen_settings(
    plan: Plan, wanted: str | None, asks: bool
) -> tuple[list[str], dict[str, str]]:
    """Gives the topics to take from the backup, and the passwords that were typed for them."""
    from edge.admin.settings.topics import TOPICS

    differing, asks = plan.settings.by_topic, asks and sys.stdin.isatty()
    topics = plan.settings.suggested(plan.present) if env.config_path() else []
    if wanted:
        named = {"all": list(TOPICS), "none": []}.get(wanted, wanted.replace(",", " ").split())
        if unknown := set(named) - set(TOPICS):
            raise UsageError(f"{min(unknown)}: give all, none, or some of {', '.join(TOPICS)}")
        topics = [topic.name for topic in differing if topic.name in named]
    elif asks:
        question = "{}: take the backup's settings?"
        topics = [t.name for t in differing if agrees(question.format(t.title), t.name in topics)]
    if topics:
        say(f"This door takes the backup's settings for: {', '.join(topics)}.")
    prompt = "{}, which no backup holds (Enter skips it)"
    return topics, {
        key.name: click.prompt(
            prompt.format(key.about.label), "", True, show_default=False, err=True
        )
        for key in plan.settings.lacking(topics)
        if asks and key.about.secret
    }


def _planned(request: plans.Request, problems: Problems) -> plans.Plan | None:
    """Settings that this door cannot take do not keep its people from being restored."""
    from edge.admin.settings import changing, plans

    if not request.typed:
        return None
    try:
        change = plans.plan(env.actor(), env.config_path(), request)
        with suppress(DamagedStoreError), env.store() as store:
            changing.require_possible(store, change)
    except FoveagateError as error:
        problems.report(InputError(f"The settings are left as they are, because {error}"))
        return None
    if change.weakens:
        say("Those settings can weaken the door, so check them above.")
    return change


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


def _show(plan: Plan) -> None:
    from edge.hardware.clock import local_time

    say(f"Made on {local_time(plan.backup.cover.made, None):%Y-%m-%d at %H:%M %Z}.")
    for topic, differences in plan.settings.by_topic.items():
        changes = "; ".join(each.text for each in differences)
        say(f"The backup's settings for {topic.name} would change {changes}.")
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
