"""Who may log in to the console."""

from typing import NamedTuple

from edge.errors import InputError
from edge.store.names import clean_name, name_key
from edge.store.records import marks
from edge.store.records.repository import Records
from edge.store.records.subjects import AdminValues
from edge.store.records.subjects import Role as Role


class Admin(NamedTuple):
    name: str
    hash: str
    role: Role = Role.ADMIN


class Admins:
    def __init__(self, records: Records) -> None:
        self._records = records

    def all(self) -> list[Admin]:
        admins = filter(None, map(_admin, self._records.all_values(AdminValues).values()))
        return sorted(admins, key=lambda admin: name_key(admin.name))

    def named(self, name: str) -> Admin | None:
        return _admin(self._records.values(AdminValues, admin_token(name)))

    def set(self, name: str, hash: str, role: Role = Role.ADMIN) -> Admin:
        admin = Admin(clean_name(name), hash, role)
        self._decide(name, name=admin.name, password=hash, role=role)
        return admin

    def remove(self, name: str) -> None:
        if not self.named(name):
            raise InputError(f"{name}: there is no admin of that name")
        self._decide(name, name=None, password=None)

    def _decide(self, of: str, **values: str | None) -> None:
        self._records.decide(AdminValues.subject(admin_token(of)), values)


def admin_token(name: str) -> str:
    """An admin logs in by name, so one name is one admin on every SD card."""
    return marks.of_text("admin", name_key(name))


def _admin(values: AdminValues) -> Admin | None:
    name, password = values.name, values.password
    return Admin(name, password, values.role) if name and password else None
