"""A restore merges a backup's records into the store, after a preview."""

import shutil
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from edge.admin.actors import Actor
from edge.admin.backup.incoming import (
    Incoming,
    Saved,
    incoming,
    merged,
    read_records,
    revived,
    saved_device,
)
from edge.admin.backup.settings import Comparison, compare
from edge.admin.changes import Progress, no_progress, require_admin, require_primary, settle_doubles
from edge.admin.previews import Preview, preview
from edge.admin.undo import last_change
from edge.errors import DamagedStoreError, FoveagateError, InputError
from edge.formats.backup import Backup, Rows, read_folder
from edge.hardware.clock import WallClock, system_zone
from edge.models.installed import is_intact, networks_folder
from edge.recognition.recogniser import NETWORKS, Recogniser
from edge.store import snapshots
from edge.store.audit import Action
from edge.store.bundles import take_bundle
from edge.store.database import FILE_NAME, LEDGER_NAME
from edge.store.doors import FOLLOWS_FILE
from edge.store.migrations import revocations
from edge.store.records import ledger, merging
from edge.store.records.subjects import DeviceValues
from edge.store.store import Store
from edge.training import setups

_AT_THE_PRIMARY = "restore the backup there"
_DAMAGED = (
    "This door's store is damaged, and will be replaced. The events since the backup are lost. "
    "Later changes are kept if the ledger beside the store has survived, so check them below."
)
_UNKNOWN = (
    "This door cannot know what happened after the backup was made. Remove, suspend or limit "
    "again anybody who has lost access since then. That goes for admins and webhooks too."
)
_FINAL = "This door becomes the primary of the backup's doors, so this restore cannot be undone."
_OTHER_SITE = (
    "The backup's followers will not follow this door, because it has invited or joined others. "
    "If they should, empty the state folder, run the installer, and restore the backup first."
)
_NO_NETWORKS = (
    "The backup's door had the networks, which check that a face is live, and this door does not. "
    "Run `foveagate models install` to add them."
)


class StalePlanError(InputError):
    """Something has changed since the preview, so a new one must be shown."""


@dataclass(frozen=True)
class Plan:
    """This is what a restore will do. Show `settings` and `warnings` before the preview."""

    backup: Backup
    saved: Saved
    answers: Mapping[str, str]
    settings: Comparison
    warnings: list[str]
    incoming: Incoming
    preview: Preview
    present: int  # the people whom the door has now
    is_damaged: bool
    version: tuple[str, int] | None  # of the store

    @property
    def total(self) -> int:
        return self.present + self.preview.gained


class Result(NamedTuple):
    notes: list[str]  # for the admin
    change: int | None  # the id under which it can be undone


@contextmanager
def from_folder(place: Path) -> Iterator[Backup]:
    """Reads a folder with a store in it, and leaves that as it is."""
    if not (place / FILE_NAME).exists():
        raise InputError(f"{place}: neither a backup nor a folder with a store in it")
    with closing(Store(place, read_only=True)) as store, store.snapshot():
        yield read_folder(store, min(file.stat().st_mtime for file in place.iterdir()))


def plan(
    folder: Path, actor: Actor, backup: Backup, config: str | None, answers: Mapping[str, str] = {}
) -> Plan:
    """Reads the whole backup, and changes nothing. `config` is the text of this door's."""
    require_admin(actor)
    with ThreadPoolExecutor(1) as pool:
        check = pool.submit(is_whole, folder)
        saved = read_records(backup)
    is_damaged, cover = not check.result(), backup.cover
    if is_damaged and (follows := folder / FOLLOWS_FILE).exists():
        raise FoveagateError(
            f'this door takes its people from "{follows.read_text("utf-8", "replace")}", so a '
            f"backup cannot mend it; delete everything in {folder}, run the installer, and join "
            "the primary again"
        )
    nowhere = folder / snapshots.FOLDER_NAME / "none"  # a store there is only in memory
    with (
        closing(Store(nowhere if is_damaged else folder, create=False)) as store,
        closing(Store(nowhere, create=False)) as empty,
    ):
        if is_damaged:
            _merge_ledger(store, folder, saved)
        with store.snapshot():
            require_primary(store, _AT_THE_PRIMARY)
            found = incoming(store, actor, backup.name, saved, answers)
            shown = empty if is_damaged else store
            outcome = {s: merging.from_text(t) for s, t in store.records.all_texts() if is_damaged}
            lines = preview(shown, outcome | _outcome(store, found))
            is_own = store.identity() == cover.identity
            warnings = [_DAMAGED] if is_damaged else [_UNKNOWN] * (lines.gained > 0 and not is_own)
            warnings += [_FINAL] * (not is_damaged and _makes_primary(store, found))
            is_other_site = saved_device(saved).secret not in (None, _secret_after(store, found))
            warnings += [_OTHER_SITE] * is_other_site
            present, version = shown.people.count(), None if is_damaged else _version(store)
    warnings += _not_restored(found)
    warnings += [_NO_NETWORKS] * (cover.setup == NETWORKS and not networks_folder(folder).exists())
    settings = compare(cover, config, system_zone())
    warnings += [settings.problem] if settings.problem else []
    return Plan(
        backup, saved, answers, settings, warnings, found, lines, present, is_damaged, version
    )


def restore(
    folder: Path, actor: Actor, plan: Plan, clock: WallClock, progress: Progress = no_progress
) -> Result:
    """Does all of the plan or none of it. It raises `StalePlanError` if that no longer holds."""
    require_admin(actor)
    notes = _replace_damaged(folder, actor, plan, clock) if plan.is_damaged else []
    with closing(Store(folder, clock=clock)) as store:
        if not plan.is_damaged:
            with store.transaction():
                require_primary(store, _AT_THE_PRIMARY)
                if not _makes_primary(store, plan.incoming):
                    store.history.begin()
                notes = _merge(store, actor, plan, _as_previewed(store, actor, plan))
        store.flush()
        notes += _retrain(store, plan.backup.cover.setup, progress)
        return Result(notes, last_change(store))


def is_whole(folder: Path) -> bool:
    try:
        with closing(Store(folder, create=False)) as store:
            store.require_whole()
    except DamagedStoreError:
        return False
    return True


def _not_restored(found: Incoming) -> list[str]:
    """The preview says this, and so does the result, since it leaves the admin something to do."""
    tokens = (
        "The API's tokens are not restored, because they may have been revoked since the backup. "
        f"Make a new one for each of these that you still need: {', '.join(found.tokens)}."
    )
    invitations = (
        "Invitations are not restored, because they may have been used or revoked since the "
        f"backup, which has {found.invitations}. Invite again whoever has yet to enrol."
    )
    return [tokens] * bool(found.tokens) + [invitations] * bool(found.invitations)


def _secret_after(store: Store, found: Incoming) -> str | None:
    device = DeviceValues.subject()
    fields = merging.merge(store.records.get(device), found.records.get(device, {}))
    return DeviceValues.of(fields).secret


def _makes_primary(store: Store, found: Incoming) -> bool:
    """Says whether the restore turns this door into a primary.

    Undoing that would empty the followers, and override all that they have yet to hand back.
    """
    return bool(_secret_after(store, found) and not store.doors.secret())


def _version(store: Store) -> tuple[str, int] | None:
    """Every store that has never been changed counts as the same."""
    return (store.identity(), revision) if (revision := store.revision()) else None


def _outcome(store: Store, found: Incoming) -> dict[str, merging.Fields]:
    outcome: dict[str, merging.Fields] = {}
    for subject, theirs in found.records.items():
        ours = store.records.get(subject)
        if (after := merged(ours, theirs)) != ours:
            outcome[subject] = after
    return outcome


def _as_previewed(store: Store, actor: Actor, plan: Plan) -> Incoming:
    if _version(store) == plan.version:
        return plan.incoming
    found = incoming(store, actor, plan.backup.name, plan.saved, plan.answers)
    if (preview(store, _outcome(store, found)), found.questions) != (
        plan.preview,
        plan.incoming.questions,
    ):
        raise StalePlanError("something has changed since the preview, so nothing was restored")
    return found


def _merge(store: Store, actor: Actor, plan: Plan, found: Incoming) -> list[str]:
    cover, logs = plan.backup.cover, {"events": store.events, "audit": store.audit}
    made = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(cover.made))
    store.audit.add(actor.name, Action.RESTORED, detail=f"from {made}")
    last_ids = {name: log.last_id() for name, log in logs.items()}
    # What this store has itself erased by age does not come back.
    oldest = store.events.oldest() if store.identity() == cover.identity else None
    stamp, was_locked_down = store.records.stamp(), store.doors.mode().lockdown
    for item in plan.backup.contents():
        if isinstance(item, Rows):
            since = oldest.time if oldest and item.log == "events" else 0
            if not logs[item.log].has(item.span):
                logs[item.log].take_in(item.checked_text(plan.backup.name), since)
        elif plan.saved.get(item.subject) != item.text:
            raise StalePlanError(
                "the backup has changed since the preview, so nothing was restored"
            )
        else:
            theirs = found.records.get(item.subject, {})
            ours = store.records.get(item.subject) if theirs else {}
            take_bundle(store, item, revived(ours, theirs, stamp))
    for name, log in logs.items():
        log.sort_after(last_ids[name])
    store.webhooks.pin_cursors()
    if was_locked_down and not store.doors.mode().lockdown:  # it has become the backup's door
        store.doors.set_mode(lockdown=True)
    store.people.reserve_numbers(cover.last_number)
    return [*_not_restored(found), *settle_doubles(store, actor, found.records)]


def _merge_ledger(store: Store, folder: Path, saved: Saved) -> None:
    door = saved_device(saved).door
    found: dict[str, merging.Fields] = {}
    for subject, fields in chain(ledger.read(folder), revocations.read_ledger(folder, door)):
        found[subject] = merging.merge(found.get(subject, {}), fields)
    with store.transaction():
        for subject, fields in found.items():
            store.records.merge(subject, fields)


def _replace_damaged(folder: Path, actor: Actor, plan: Plan, clock: WallClock) -> list[str]:
    """The new store is made beside the damaged one, so that no power cut leaves an empty door."""
    if is_whole(folder):
        raise StalePlanError("the store has been restored since the preview")
    draft = folder / snapshots.FOLDER_NAME / "restoring"
    shutil.rmtree(draft, ignore_errors=True)
    draft.parent.mkdir(0o700, exist_ok=True)
    try:
        with closing(Store(draft, clock=clock)) as store, store.transaction():
            _merge_ledger(store, folder, plan.saved)
            notes = _merge(store, actor, plan, plan.incoming)
            # The door had liveness, even if the backup is from before the networks were installed.
            if (networks := networks_folder(folder)).exists():
                usable = Recogniser.with_networks(networks) if is_intact(networks) else None
                store.switch(NETWORKS, usable.fingerprint if usable else "")
        (draft / LEDGER_NAME).replace(folder / LEDGER_NAME)
        aside = snapshots.set_aside(folder)
        (draft / FILE_NAME).replace(folder / FILE_NAME)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return [*notes, f"The damaged store is in {aside}."]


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
