"""The installer's steps: taking a trial's templates, and going back to a version of format 2."""

import secrets
import sqlite3
from contextlib import closing
from pathlib import Path

from edge.access.rules import Account
from edge.errors import FoveagateError
from edge.store import database
from edge.store.admins import Role
from edge.store.database import FILE_NAME
from edge.store.ledger import Kind
from edge.store.names import name_key
from edge.store.schema import FORMAT
from edge.store.settings import LOCKDOWN
from edge.store.snapshots import copy_store
from edge.store.store import Store
from edge.store.templates import Templates, templates_of


def setup_of(folder: Path) -> str:
    """Whatever the store's format, and without upgrading it."""
    with closing(database.connect(folder / FILE_NAME, 30)) as sql:
        if not (found := database.format_of(sql)):
            return "embedded"
        return str(
            sql.execute(f"SELECT setup FROM {'store' if found > 2 else 'door'}").fetchone()[0]
        )


def adopt_templates(store: Store, copy: Store) -> None:
    """Takes the copy's templates, but for people whose faces have changed since it was made."""
    own, copied = store.faces.all_digests(), copy.faces.all_digests()
    with store.transaction():
        for token in (token for token, faces in own.items() if faces == copied.get(token)):
            for fingerprint, (template, index_vector) in templates_of(copy, token).items():
                Templates(store, fingerprint).put(token, template, index_vector)


def catch_up(copy: Path, folder: Path) -> list[str]:
    """Gives a copy from before the upgrade the people, removals and admins that `folder` has.

    It names those whom it suspends there, because format 2 has no way to say their limits.
    """
    with (
        closing(Store(folder, read_only=True)) as store,
        closing(sqlite3.connect(copy / FILE_NAME, 30)) as old,
        store.snapshot(),
    ):
        if database.format_of(old) != 2:
            raise FoveagateError(f"{copy}: not a copy from before the upgrade to store format 3")
        if store.settings.get(LOCKDOWN):
            raise FoveagateError("the earlier version has no lockdown, so end the lockdown first")
        old.executescript("PRAGMA secure_delete=ON; PRAGMA foreign_keys=ON")
        with old:
            accounts = store.people.all()
            beyond = [each for each in accounts if _is_beyond_format_2(each, store)]
            _drop_others(old, accounts)
            suspended = {each.person.token for each in beyond}
            for account in accounts:
                _write(old, store, account, account.person.token in suspended)
            _write_the_rest(old, store)
    return [each.person.name for each in beyond if not each.rules.suspended]


def put_back(copy: Path, folder: Path, keep: Path) -> None:
    """In place of the store, which goes to `keep`. After a run that was cut off, it is there."""
    with (
        closing(database.connect(folder / FILE_NAME, 30)) as store,
        closing(database.connect(copy / FILE_NAME, 30)) as old,
    ):
        if database.format_of(store) >= FORMAT:
            copy_store(folder, keep)
        database.make_durable(store)
        old.backup(store)


def _is_beyond_format_2(account: Account, store: Store) -> bool:
    door, rules = store.doors.own(), account.rules
    has_free_group = any(
        each.holds_at(door) and not each.hours and each.on_holidays and each.on_closures
        for each in account.groups
    )
    by_group = account.groups and not has_free_group
    return bool(by_group or rules.first_time or rules.last_time or account.pin_once)


def _drop_others(old: sqlite3.Connection, accounts: list[Account]) -> None:
    """A restore may have given their numbers to others, whose events these are not."""
    tokens = {each.person.number: each.person.token for each in accounts}
    for id, token in old.execute("SELECT id, lower(hex(token)) FROM people").fetchall():
        if tokens.get(id) != token:
            old.execute("DELETE FROM people WHERE id = ?", [id])
    old.executemany(
        "UPDATE events SET person = NULL WHERE person = ?1 AND ?1 NOT IN (SELECT id FROM people)",
        zip(tokens),
    )
    old.execute("UPDATE people SET name_key = hex(token)")  # they may have swapped names
    old.execute("UPDATE door SET revision = revision + 1")


def _write(old: sqlite3.Connection, store: Store, account: Account, suspend: bool) -> None:
    person, rules = account.person, account.rules
    columns = {
        "name": person.name,
        "name_key": person.name.casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"),
        "token": bytes.fromhex(person.token),
        "twin": person.twin,
        "hours": rules.hours and rules.hours.text.replace(" (next day)", ""),
        "first_day": rules.first_day and str(rules.first_day),
        "last_day": rules.last_day and str(rules.last_day),
        "suspended": rules.suspended or suspend,
        "pin_alone": rules.pin_alone,
        "pin_hash": account.pin_hash,
        "consent_day": account.consent_day and str(account.consent_day),
    }
    names, values = ", ".join(columns), ", ".join(f":{name}" for name in columns)
    old.execute(
        f"""INSERT INTO people (id, revision, history, {names}) VALUES (:id, 1, :word, {values})
        ON CONFLICT (id) DO UPDATE SET history = history || :word, ({names}) = ({values})""",
        columns | {"id": person.number, "word": secrets.token_hex(4)},
    )
    crops = [face.crop for face in store.faces.enrolled(person.token)]
    query = "SELECT crop FROM faces WHERE person = ? ORDER BY id"
    if crops != [crop for (crop,) in old.execute(query, [person.number])]:
        for table in "templates", "faces":  # that version trains them again when it starts
            old.execute(f"DELETE FROM {table} WHERE person = ?", [person.number])
        rows = [(person.number, crop) for crop in crops]
        old.executemany("INSERT INTO faces (person, crop) VALUES (?, ?)", rows)


def _write_the_rest(old: sqlite3.Connection, store: Store) -> None:
    old.execute("DELETE FROM removed")
    for each in store.revocations.all():
        digests = [*each.tombstones, *([each.subject] if each.kind == Kind.REMOVED else [])]
        rows = [(bytes.fromhex(digest),) for digest in digests]
        old.executemany("INSERT OR IGNORE INTO removed (digest) VALUES (?)", rows)
    old.execute("DELETE FROM sqlite_sequence WHERE name = 'people'")
    old.execute("INSERT INTO sqlite_sequence VALUES ('people', ?)", [store.people.last_number()])
    old.execute("DELETE FROM admins")
    old.executemany(
        "INSERT INTO admins VALUES (?, ?, ?)",
        [
            (name_key(name), name, hash)
            for name, hash, role in store.admins.all()
            if role == Role.ADMIN  # there, an operator could change everything
        ],
    )
