"""Who may log in to the console."""

from enum import StrEnum
from typing import NamedTuple

from edge.errors import InputError
from edge.store.names import clean_name, name_key
from edge.store.subject import Subject


class Role(StrEnum):
    ADMIN = "admin"
    OPERATOR = "operator"  # may only look and unlock


class Admin(NamedTuple):
    name: str
    hash: str
    role: Role = Role.ADMIN


class Admins(Subject):
    def all(self) -> list[Admin]:
        return self._where("true ORDER BY name_key")

    def named(self, name: str) -> Admin | None:
        return next(iter(self._where("name_key = ?", name_key(name))), None)

    def set(self, name: str, hash: str, role: Role = Role.ADMIN) -> Admin:
        admin = Admin(clean_name(name), hash, role)
        with self._store.transaction():
            self._sql.execute("REPLACE INTO admins VALUES (?, ?, ?, ?)", [name_key(name), *admin])
        return admin

    def remove(self, name: str) -> None:
        with self._store.transaction():
            delete = "DELETE FROM admins WHERE name_key = ?"
            if not self._sql.execute(delete, [name_key(name)]).rowcount:
                raise InputError(f"{name}: there is no admin of that name")

    def _where(self, condition: str, *values: object) -> list[Admin]:
        rows = self._sql.execute(f"SELECT name, hash, role FROM admins WHERE {condition}", values)
        return [Admin(name, hash, Role(role)) for name, hash, role in rows]
