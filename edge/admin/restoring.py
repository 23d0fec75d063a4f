"""Puts a backup's people in place of the store's."""

import shutil
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import Path

from edge.admin.merging import Plan, merge
from edge.admin.setups import outdated, rebuild, recogniser_of
from edge.config import parse_config
from edge.errors import DamagedStoreError, FoveagateError
from edge.files import replacing
from edge.formats.records import COLUMNS, Contents, Saved
from edge.models.installed import FOLDER_NAME, is_intact
from edge.recognition.verified import VerifiedRecogniser
from edge.store import removals, snapshots
from edge.store.names import name_key
from edge.store.people import Entry, Store


def plan(folder: Path, contents: Contents) -> Plan:
    """Reads the whole backup, and changes nothing."""
    found = Plan(contents[0])
    source = folder if _is_whole(folder) else folder / snapshots.FOLDER_NAME / "none"
    with closing(Store(source, create=False)) as store:
        store.folder = folder  # whose ledger outlives a damaged store
        deque(merge(store, contents, found), 0)
    return found


def restore(
    folder: Path, contents: Contents, progress: Callable[[list[Entry]], Iterable[Entry]] = iter
) -> list[str]:
    """All of the backup or none of it, after `plan` has read it. It gives notes for the owner."""
    notes = []
    if not _is_whole(folder):
        notes.append(
            f"The damaged store is in {snapshots.set_aside(folder)}. Its events and admins are "
            "lost, and so are changes since the backup other than removals and suspensions."
        )
    with closing(Store(folder)) as store:
        with store.transaction():
            if copy := store.keep("restore"):
                notes.append(f"To undo this: foveagate restore {copy}")
            _replace(store, contents)
        store.flush()
        snapshots.prune(folder, "restore")
        networks = folder / FOLDER_NAME
        wants_networks = VerifiedRecogniser.setup in (contents[0].setup, store.setup())
        if wants_networks and not is_intact(networks):
            return [*notes, "The networks are not installed; run `foveagate models install`."]
        recogniser = VerifiedRecogniser(networks) if wants_networks else recogniser_of(store)
        return notes + rebuild(store, recogniser, progress(outdated(store, recogniser)))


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


def _is_whole(folder: Path) -> bool:
    try:
        with closing(Store(folder, create=False)) as store:
            store.require_whole()
    except DamagedStoreError:
        return False
    return True


def _replace(store: Store, contents: Contents) -> None:
    sql, revision, cover = store.sql, store.raise_revision(), contents[0]
    before, barred = dict(sql.execute("SELECT id, token FROM people").fetchall()), []
    new_door = not before
    for person, allowed in merge(store, contents, Plan(cover)):
        if not allowed:
            if new_door:  # a store that replaces a damaged one learns whom imports may not bring
                barred += [person.token, *removals.marks_of(person.name, person.faces)]
            continue
        _insert(store, person, revision)
        if before.pop(person.id, person.token) != person.token:  # the number was somebody else's
            sql.execute("UPDATE events SET person = NULL WHERE person = ?", [person.id])
    sql.execute("DELETE FROM people WHERE revision != ?", [revision])
    # A running door learns from these who has gone. Their digests bar nobody.
    sql.executemany(
        "INSERT INTO removed (digest, person, revision) VALUES (randomblob(16), ?, ?)",
        [(id, revision) for id in before],
    )
    removals.learn(store, cover.removed)
    if barred:
        removals.bar(store, barred)
    sql.execute(
        "UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = 'people'", [cover.last_id]
    )


def _insert(store: Store, person: Saved, revision: int) -> None:
    values = {"key": name_key(person.name), "revision": revision}
    values |= person.model_dump(mode="json", include=set(COLUMNS)) | {"token": person.token}
    store.sql.execute("DELETE FROM people WHERE id = :id OR name_key = :key", values)
    store.sql.execute(
        f"""INSERT INTO people (name_key, revision, {", ".join(COLUMNS)})
        VALUES (:key, :revision, :{", :".join(COLUMNS)})""",
        values,
    )
    store.sql.executemany(
        "INSERT INTO faces (person, crop) VALUES (?, ?)",
        [(person.id, crop) for crop in person.faces],
    )
    store.clear_tombstone(removals.marks_of(person.name, person.faces))
    for fingerprint, template in person.templates.items():
        store.add_template(person.name, fingerprint, template)
