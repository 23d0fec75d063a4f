"""Who may log in to the console."""

import secrets
import time
from typing import NamedTuple

from edge.errors import InputError
from edge.files import replacing
from edge.store import hashing
from edge.store.misses import LOGINS
from edge.store.names import clean_name, digest, name_key
from edge.store.people import Store

SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 1000
CODE_SECONDS = 3600
_UNMISTAKABLE = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"


class Admin(NamedTuple):
    name: str
    hash: str


class Admins:
    def __init__(self, store: Store) -> None:
        self._store, self._sql = store, store.sql
        self._code = store.folder / "setup-code"

    def names(self) -> list[str]:
        return [name for (name,) in self._sql.execute("SELECT name FROM admins ORDER BY name_key")]

    def named(self, name: str) -> Admin | None:
        query = "SELECT name, hash FROM admins WHERE name_key = ?"
        return next(map(Admin._make, self._sql.execute(query, [name_key(name)]).fetchall()), None)

    def set_password(self, name: str, password: str) -> Admin:
        if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
            raise InputError(
                f"a password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters"
            )
        admin = Admin(clean_name(name), hashing.slow_hash(password))

        def change() -> None:
            self._sql.execute("REPLACE INTO admins VALUES (?, ?, ?)", [name_key(name), *admin])
            self._sql.execute("DELETE FROM misses WHERE secret LIKE ?", [f"{LOGINS}%"])

        self._store.with_disk_reserve(change)
        self._code.unlink(missing_ok=True)
        return admin

    def new_code(self) -> str:
        """It lets whoever has it set one password."""
        code = "".join(secrets.choice(_UNMISTAKABLE) for _ in range(12))
        with replacing(self._code) as file:
            file.write(digest(code.encode()))
        return "-".join([code[:4], code[4:8], code[8:]])

    def code_matches(self, typed: str) -> bool:
        if not self._code.exists() or abs(time.time() - self._code.stat().st_mtime) > CODE_SECONDS:
            return False
        code = "".join(filter(str.isalnum, typed)).upper()
        return secrets.compare_digest(self._code.read_bytes(), digest(code.encode()))

    def remove(self, name: str) -> None:
        delete = "DELETE FROM admins WHERE name_key = ?"
        if not self._store.with_disk_reserve(
            lambda: self._sql.execute(delete, [name_key(name)]).rowcount
        ):
            raise InputError(f"{name}: there is no admin of that name")
