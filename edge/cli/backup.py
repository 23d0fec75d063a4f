"""`foveagate backup` and `restore`."""

from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from edge.admin import restoring
from edge.admin.automatic_backup import save_key
from edge.cli.asking import go_ahead, listing, secret
from edge.cli.context import (
    config_of,
    config_path,
    config_text_of,
    handed_back,
    require_outside,
    state_of,
    store_of,
)
from edge.cli.output import count, note, progress, say
from edge.config import config_text
from edge.errors import InputError, UsageError
from edge.files import replacing
from edge.formats.backup import backup_bytes, read_backup
from edge.formats.encryption import TITLE, new_key
from edge.formats.records import Contents, contents_of
from edge.hardware.clock import local_time
from edge.store.database import FILE_NAME
from edge.store.people import Store


def backup(arguments: Namespace) -> int:
    if bool(arguments.file) == arguments.automatic:
        raise UsageError("backup takes either FILE or --automatic")
    with store_of(arguments, create=arguments.automatic) as store:
        if arguments.automatic:
            folder = config_of(arguments, "backup").backup.folder
            save_key(store.folder, new_key(secret("passphrase", new=True)))
            say(f"The door keeps a backup in {folder or 'the [backup] folder, once that is set'}.")
            return 0
        if not (store.folder / FILE_NAME).exists():
            raise InputError(f"{store.folder}: there is no store to back up")
        require_outside(arguments.file, arguments)
        _require_replaceable(arguments.file, store)
        config, key = config_text_of(arguments), new_key(secret("passphrase", new=True))
        with replacing(arguments.file) as file:
            file.writelines(progress(backup_bytes(store, config, key), "people"))
        say(f"{arguments.file}: {count(len(store.people()), 'person', 'people')} backed up")
    return 0


def restore(arguments: Namespace) -> int:
    with handed_back(state_of(arguments)) as folder, ExitStack() as stack:
        read = _reader(arguments.file, stack)
        plan = restoring.plan(folder, read())
        if not arguments.file.is_dir():
            say(f"Made on {local_time(plan.cover.made, None):%Y-%m-%d at %H:%M %Z}.")
        say(
            f"It restores {count(len(plan.restored), 'person', 'people')}: {listing(plan.restored)}"
        )
        for title, names in plan.remarks().items():
            say(f"{title}: {listing(names)}")
        config, path = plan.cover.config, config_path(arguments)
        present = config_text(path) if path and path.exists() else None
        target = path if plan.new_door or present is None else None  # a door keeps its policy
        if config and config != present and target:
            say(f"The backup's configuration, with its policy, replaces {target}.")
        if arguments.dry_run:
            return 0
        go_ahead("Replace this door's people and their rules?")
        for line in restoring.restore(folder, read(), partial(progress, noun="people")):
            note(line)
        if config and config != present:
            note(restoring.restore_config(config, target, folder))
    say("Restored.")
    return 0


def _require_replaceable(path: Path, store: Store) -> None:
    if not (path.is_file() and path.stat().st_size):
        return
    with path.open("rb") as file:
        if not file.readline(30).startswith(TITLE):
            raise InputError(f"{path}: not a backup, so it is not overwritten")
    if not store.people():
        raise InputError(
            f"{path}: not overwritten, since nobody is enrolled; did you mean restore?"
        )
    go_ahead(f"Overwrite {path}?")


def _reader(path: Path, stack: ExitStack) -> Callable[[], Contents]:
    """Of a backup, or of a folder that holds a kept store."""
    if not path.is_dir():
        file = stack.enter_context(path.open("rb"))
        return partial(read_backup, file, str(path), secret("passphrase", new=False))
    if not (path / FILE_NAME).exists():
        raise InputError(f"{path}: neither a backup nor a folder with a store in it")
    return partial(contents_of, stack.enter_context(closing(Store(path))), None)
