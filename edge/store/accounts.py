"""Each person's permission, PIN and consent."""

import secrets
import sqlite3
from datetime import date
from typing import NamedTuple

from edge.access.decision import Person
from edge.access.hours import parse_hours
from edge.access.keypad import PIN_DIGITS
from edge.access.permission import Permission
from edge.errors import InputError
from edge.store import hashing, ledger
from edge.store.database import EDITED
from edge.store.misses import pin_secret
from edge.store.names import name_key
from edge.store.people import Store

_COLUMNS = """id, name, twin, hours, first_day, last_day, suspended, pin_alone, pin_hash,
    consent_day, (SELECT count(*) FROM faces WHERE person = people.id)"""


class Account(NamedTuple):
    person: Person  # whose id is the number that they type before their PIN
    permission: Permission
    pin_hash: str | None
    consent_day: date | None
    faces: int

    @property
    def relies_on_pin(self) -> bool:
        """Whatever the policy."""
        return self.permission.pin_alone or bool(self.person.twin)

    def would_lose_faces(self, new: Permission, before: date) -> bool:
        """Whether this last day, perhaps with a wrong year, has them erased at once."""
        changed = new.last_day != self.permission.last_day
        return bool(self.faces and changed and new.last_day and new.last_day < before)


class Accounts:
    def __init__(self, store: Store) -> None:
        self._store, self._sql = store, store.sql

    def named(self, name: str) -> Account:
        with self._store.snapshot():
            return self._where("id = ?", self._store.id_of(name))[0]

    def numbered(self, number: int) -> Account | None:
        return next(iter(self._where("id = ?", number)), None)

    def twins(self, group: int) -> list[Account]:
        return self._where("twin = ?", group)

    def search(self, text: str, limit: int, offset: int) -> list[Account]:
        key = name_key(text) if text.strip() else ""
        return self._where(
            "instr(name_key, ?) ORDER BY name_key LIMIT ? OFFSET ?", key, limit, offset
        )

    def everybody(self) -> list[Account]:
        return self._where("true")

    def without_pin(self) -> list[Account]:
        return self._where("pin_hash IS NULL ORDER BY name_key")

    def ended_before(self, day: date) -> list[Account]:
        return self._where("last_day < ?", day.isoformat())

    def require_new(self, name: str) -> None:
        if self._store.has(name):
            raise InputError(f"{name}: somebody of that name is enrolled already")

    def add_without_face(self, name: str, permission: Permission) -> Account:
        with self._store.transaction():
            self.require_new(name)
            self.set_permission(self._store.add(name), permission)
            return self.named(name)

    def set_permission(self, person: int, permission: Permission) -> None:
        turned = "SELECT token FROM people WHERE id = ? AND suspended != ?"
        for (token,) in self._sql.execute(turned, [person, permission.suspended]).fetchall():
            word = ledger.SUSPENDED if permission.suspended else ledger.RESUMED
            ledger.note(self._store.folder, token, word)
        self._set(
            person,
            hours=permission.hours and permission.hours.text,
            first_day=_text(permission.first_day),
            last_day=_text(permission.last_day),
            suspended=permission.suspended,
            pin_alone=permission.pin_alone,
        )

    def set_consent(self, person: int, day: date | None) -> None:
        self._set(person, consent_day=_text(day))

    def new_pin(self, person: int) -> str:
        """Replaces their PIN. This is the only time that it can be read."""
        pin = f"{secrets.randbelow(10**PIN_DIGITS):0{PIN_DIGITS}}"
        self._set(person, pin_hash=hashing.slow_hash(pin))
        owners = [account.person for account in self._where("id = ?", person)]
        guessed = [(pin_secret(owner, face),) for owner in owners for face in (False, True)]
        self._store.with_disk_reserve(
            lambda: self._sql.executemany("DELETE FROM misses WHERE secret = ?", guessed)
        )
        return pin

    def _set(self, person: int, **values: object) -> None:
        columns = ", ".join(f"{column} = :{column}" for column in values)

        def change() -> None:
            update = f"UPDATE people SET {EDITED}, {columns} WHERE id = :id"
            if not self._sql.execute(update, values | {"id": person}).rowcount:
                raise InputError(f"number {person} has been erased")
            self._store.raise_revision()

        self._store.with_disk_reserve(change)  # it may be a revocation

    def _where(self, condition: str, *values: object) -> list[Account]:
        rows = self._sql.execute(f"SELECT {_COLUMNS} FROM people WHERE {condition}", values)
        return [_account(row) for row in rows.fetchall()]


def _account(row: sqlite3.Row) -> Account:
    id, name, twin, hours, first, last, suspended, pin_alone, pin_hash, consent, faces = row
    permission = Permission(
        parse_hours(hours) if hours else None,
        _day(first),
        _day(last),
        bool(suspended),
        bool(pin_alone),
    )
    return Account(Person(id, name, twin), permission, pin_hash, _day(consent), faces)


def _day(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None


def _text(day: date | None) -> str | None:
    return day.isoformat() if day else None
