"""Erasing people, and remembering just enough of them that no import or restore undoes it."""

import secrets
from collections.abc import Container, Iterable

from edge.errors import FoveagateError
from edge.store import ledger, snapshots
from edge.store.database import EDITED
from edge.store.names import digest, name_digests, name_key
from edge.store.people import Store


def remove(store: Store, name: str) -> None:
    """Erases a person from every file in the state folder, even if only a copy has them."""
    tokens, faces = snapshots.traces(store.folder, name)
    if not (tokens or faces):
        store.id_of(name)

    def change() -> None:
        bar(store, [*tokens, *faces, *marks_of(name, store.faces(name))])
        deletion = "DELETE FROM people WHERE name_key = ? RETURNING token, id"
        gone = dict(store.sql.execute(deletion, [name_key(name)]).fetchall())
        revision = store.raise_revision()
        store.sql.executemany(
            "REPLACE INTO removed (digest, person, revision) VALUES (?, ?, ?)",
            [(*row, revision) for row in gone.items()],
        )
        for token in tokens | gone.keys():
            ledger.note(store.folder, token, ledger.REMOVED)

    store.with_disk_reserve(change)
    _scrub(store, name, faces_only=False)


def erase_faces(store: Store, name: str) -> None:
    """And their consent. It keeps the person, their rules and their PIN."""
    person, (_, faces) = store.id_of(name), snapshots.traces(store.folder, name)

    def change() -> None:
        bar(store, [*faces, *map(digest, store.faces(name))])
        store.sql.execute(
            f"UPDATE people SET revision = ?, {EDITED}, consent_day = NULL WHERE id = ?",
            [store.raise_revision(), person],
        )
        store.sql.execute("DELETE FROM faces WHERE person = ?", [person])
        store.sql.execute("DELETE FROM templates WHERE person = ?", [person])

    snapshots.erase(store.folder, name, faces_only=True)  # first, since nothing would try it again
    store.with_disk_reserve(change)
    _scrub(store, name, faces_only=True)


def was_removed(store: Store, name: str, faces: Iterable[bytes] = ()) -> bool:
    """Whether this door has removed someone with any of these, and not enrolled them since."""
    return any(is_barred(store, mark) for mark in marks_of(name, faces))


def marks_of(name: str, faces: Iterable[bytes]) -> list[bytes]:
    return [*name_digests(name), *map(digest, faces)]


def is_barred(store: Store, mark: bytes, known: Container[bytes] = ()) -> bool:
    """A backup that has `known` of the erasure, and holds this even so, was given it again."""
    rows = store.sql.execute("SELECT erasure FROM removed WHERE digest = ?", [mark]).fetchall()
    return any(erasure not in known for (erasure,) in rows)


def bar(store: Store, marks: Iterable[bytes]) -> None:
    """As one erasure, whose own mark stays even when all of these are forgiven."""
    erasure = secrets.token_bytes(16)
    store.sql.executemany(
        """INSERT INTO removed (digest, erasure) VALUES (?, ?)
        ON CONFLICT DO UPDATE SET erasure = excluded.erasure""",
        [(mark, erasure) for mark in (erasure, *marks)],
    )


def learn(store: Store, bars: Iterable[tuple[bytes, bytes | None]]) -> None:
    """Takes in a backup's erasures, but for those that this door knows and may have forgiven."""
    new = [(mark, by) for mark, by in bars if not (by and is_barred(store, by))]
    store.sql.executemany("INSERT OR IGNORE INTO removed (digest, erasure) VALUES (?, ?)", new)


def _scrub(store: Store, name: str, faces_only: bool) -> None:
    snapshots.erase(store.folder, name, faces_only)
    if not store.flush():
        raise FoveagateError(
            f"{name}: erased, but their faces stay on the disk until every other program has "
            f"closed the store in {store.folder}"
        )
