"""Backing up and restoring, for the console and the command line alike."""

import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from edge.admin import restore_preview
from edge.admin.actors import Actor
from edge.admin.automatic_backup import backup_of, system_zone
from edge.admin.changes import Progress, no_progress, require_admin, require_primary, undo_copy
from edge.admin.restore_preview import Line
from edge.admin.restoring import Backup, Restore, version_of
from edge.admin.restoring import StalePlanError as StalePlanError
from edge.config import parse_config
from edge.errors import DamagedStoreError, FoveagateError, InputError
from edge.files import replacing
from edge.formats.backup import Contents, contents_of, read_backup
from edge.formats.encryption import new_key
from edge.hardware.clock import local_now
from edge.models.installed import is_intact, networks_folder
from edge.recognition.recogniser import NETWORKS, Recogniser
from edge.store import ledger, snapshots
from edge.store.audit import Action
from edge.store.database import FILE_NAME
from edge.store.doors import FOLLOWS_FILE
from edge.store.snapshots import Snapshots
from edge.store.store import Store
from edge.training import setups

Source = Callable[[], AbstractContextManager[Contents]]  # it can be read more than once
_AT_THE_PRIMARY = "restore the backup there"
UNDOABLE = "restore", "import"  # the occasions before which the store is copied


class Copy(NamedTuple):
    """Of the store, from before a restore or an import. Restoring it undoes that."""

    place: Path
    occasion: str
    taken: float  # seconds since 1970


@dataclass(frozen=True)
class Plan:
    """What a restore will do. Show `differences` and `warnings` before `people`."""

    source: Source
    made: float  # seconds since 1970
    config: str | None  # the backup's configuration
    differences: list[str]  # of time zone, policy and security level
    warnings: list[str]
    people: list[Line]  # those for whom something changes
    others: list[str]  # changes to groups, holidays, unlock hours and a lockdown
    total: int  # the people whom the door will have
    is_new_door: bool  # nobody is enrolled
    is_damaged: bool
    outcome: Restore


class Result(NamedTuple):
    notes: list[str]  # for the owner
    undo: Path | None  # the copy to restore


def download(folder: Path, actor: Actor, config: str | None, passphrase: str) -> Iterator[bytes]:
    """The backup's bytes, in pieces. A passphrase that is too short is refused at once."""
    require_admin(actor)
    key = new_key(passphrase)
    with closing(Store(folder, create=False)) as store:
        store.audit.add(actor.name, Action.BACKED_UP)

    def pieces() -> Iterator[bytes]:
        with closing(Store(folder, create=False)) as store:
            yield from backup_of(store, config, key)

    return pieces()


def from_file(file: BinaryIO, name: str, passphrase: str) -> Source:
    return lambda: nullcontext(read_backup(file, name, passphrase))


def from_copy(place: Path) -> Source:
    """A folder with a store in it, which is left as it is."""
    if not (place / FILE_NAME).exists():
        raise InputError(f"{place}: neither a backup nor a folder with a store in it")

    @contextmanager
    def read() -> Iterator[Contents]:
        with closing(Store(place, read_only=True)) as store, store.snapshot():
            yield contents_of(store, snapshots.time_taken(place), None, None)

    return read


def copies(folder: Path, actor: Actor) -> list[Copy]:
    """The newest first."""
    require_admin(actor)
    found = [
        Copy(place, occasion, snapshots.time_taken(place))
        for occasion in UNDOABLE
        for place in Snapshots(folder).before(occasion)
    ]
    return sorted(found, key=lambda copy: -copy.taken)


def plan(folder: Path, actor: Actor, source: Source, config: str | None) -> Plan:
    """Reads the whole backup, and changes nothing. `config` is the text of this door's."""
    require_admin(actor)
    with ThreadPoolExecutor(1) as pool, source() as contents:
        check = pool.submit(is_whole, folder)
        backup = Backup.read(contents)
    is_damaged, cover = not check.result(), backup.cover
    if is_damaged and (follows := folder / FOLLOWS_FILE).exists():
        raise FoveagateError(
            f'this door takes its people from "{follows.read_text("utf-8", "replace")}", so a '
            f"backup cannot mend it; delete everything in {folder}, run the installer, and join "
            "the primary again"
        )
    place = folder / snapshots.FOLDER_NAME / "none" if is_damaged else folder
    with closing(Store(place, create=False)) as store, store.snapshot():
        require_primary(store, _AT_THE_PRIMARY)
        outcome = Restore(store, backup, ledger.read(folder))
    people, others = _preview(outcome)
    warnings = restore_preview.warnings(outcome, is_damaged)
    if cover.setup == NETWORKS and not networks_folder(folder).exists():
        warnings.append(
            "The backup's door had the networks, which check that a face is live, and this door "
            "does not. Run `foveagate models install` to add them."
        )
    return Plan(
        source,
        cover.made,
        cover.config,
        restore_preview.differences(cover, config, system_zone()),
        warnings,
        people,
        others,
        len(outcome.people),
        not outcome.present,
        is_damaged,
        outcome,
    )


def restore(folder: Path, actor: Actor, plan: Plan, progress: Progress = no_progress) -> Result:
    """All of the plan or none of it. It raises `StalePlanError` if the plan no longer holds."""
    require_admin(actor)
    notes, undo = [], None
    if plan.is_damaged:
        notes.append(f"The damaged store is in {_replace_damaged(folder, actor, plan)}.")
    with closing(Store(folder)) as store:
        if not plan.is_damaged:
            undo = undo_copy(store, "restore")
            try:
                _write(store, actor, plan, folder)
            except StalePlanError:
                if undo:
                    shutil.rmtree(undo)
                raise
        store.flush()
        store.snapshots.prune("restore")
        return Result(notes + _retrain(store, plan.outcome.backup.cover.setup, progress), undo)


def restore_config(text: str, path: Path | None, folder: Path) -> str:
    """Writes it to `path` if it can, or else into the state folder, and says what comes next."""
    with suppress(OSError, FoveagateError):
        parse_config(text, "")
        if path:
            if path.exists():
                shutil.copyfile(path, path.with_name(f"{path.name}.before-restore"))
            with replacing(path) as file:
                file.write(text.encode())
            path.chmod(0o644)
            return f"{path} is restored; run the installer again and reboot, to put it to use."
    with replacing(folder / "restored.toml") as file:
        file.write(text.encode())
    return f"The backup's configuration is not in use; it is saved as {folder / 'restored.toml'}."


def _write(store: Store, actor: Actor, plan: Plan, folder: Path) -> None:
    with store.transaction(), plan.source() as contents:
        outcome = plan.outcome
        require_primary(store, _AT_THE_PRIMARY)
        if outcome.version != version_of(store):
            outcome = Restore(store, outcome.backup, ledger.read(folder))
        is_stale = outcome is not plan.outcome and _preview(outcome) != (plan.people, plan.others)
        if is_stale or contents.cover.made != plan.made:
            raise StalePlanError("something has changed since the preview, so nothing was restored")
        outcome.write(store, contents.people)
        made = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(plan.made))
        detail = f"from {made}; {plan.total} restored, {len(outcome.dropped)} dropped"
        store.audit.add(actor.name, Action.RESTORED, detail=detail)


def _replace_damaged(folder: Path, actor: Actor, plan: Plan) -> Path:
    """The new store is made beside it, so that a power cut never leaves an empty door."""
    if is_whole(folder):
        raise StalePlanError("the store has been restored since the preview")
    draft = folder / snapshots.FOLDER_NAME / "restoring"
    shutil.rmtree(draft, ignore_errors=True)
    draft.parent.mkdir(0o700, exist_ok=True)
    try:
        with closing(Store(draft)) as store:
            _write(store, actor, plan, folder)
            # The door had liveness, even if the backup is from before the networks were installed.
            if (networks := networks_folder(folder)).exists():
                usable = Recogniser.with_networks(networks) if is_intact(networks) else None
                store.switch(NETWORKS, usable.fingerprint if usable else "")
        ledger.append(folder, ledger.read(draft))
        aside = Snapshots(folder).set_aside()
        (draft / FILE_NAME).replace(folder / FILE_NAME)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return aside


def _retrain(store: Store, saved_setup: str, progress: Progress) -> list[str]:
    networks = networks_folder(store.folder)
    if NETWORKS not in (saved_setup, store.setup()):
        recogniser = setups.recogniser_of(store)
    elif is_intact(networks):
        recogniser = Recogniser.with_networks(networks)
    else:
        return ["The networks are not installed; run `foveagate models install`."]
    people = setups.outdated(store, recogniser)
    return setups.rebuild(store, recogniser, progress(people, "people", len(people)))


def _preview(outcome: Restore) -> tuple[list[Line], list[str]]:
    people = restore_preview.people_lines(outcome, local_now().date())
    return people, restore_preview.other_changes(outcome)


def is_whole(folder: Path) -> bool:
    try:
        with closing(Store(folder, create=False)) as store:
            store.require_whole()
    except DamagedStoreError:
        return False
    return True
