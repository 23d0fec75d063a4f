"""The installer copies the store before an upgrade, and takes templates from a copy after it."""

from contextlib import closing
from pathlib import Path

from edge.store import database, templates
from edge.store.snapshots import copy_store, setup_of
from edge.store.store import Store


def take_snapshot(state: Path, folder: Path) -> str | None:
    """Copies the store without upgrading it, and gives its set-up, or None if there is no store."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    if not database.exists(state):
        return None
    copy_store(state, folder)
    return setup_of(folder)


def adopt_templates(store: Store, folder: Path) -> None:
    with closing(Store(folder, read_only=True)) as copy:
        templates.adopt_templates(store, copy)
