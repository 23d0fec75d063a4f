"""The console's admins: logging in, passwords, roles and set-up codes."""

import math
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from edge.admin.actors import Actor
from edge.admin.changes import changing_here, require_admin
from edge.errors import InputError
from edge.files import replacing
from edge.store import hashing
from edge.store.admins import Admin, Role, admin_token
from edge.store.audit import Action
from edge.store.names import clean_name, digest, name_key
from edge.store.store import Store
from edge.store.throttles import LOGINS

MIN_PASSWORD, MAX_PASSWORD = 10, 1000
CODE_SECONDS = 3600
NOBODY = "(not logged in)"  # as an actor
_UNMISTAKABLE = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
_DIGEST_BYTES = 32
_FIRST_CODE = "setup-code-first"

Proof = TypeVar("Proof")


class _Code(NamedTuple):
    file: Path
    owner: str  # empty for a new admin


class RefusedError(InputError):
    """A password or a code is wrong."""


class ThrottledError(InputError):
    def __init__(self, seconds: float) -> None:
        self.seconds = math.ceil(seconds)
        super().__init__(f"Too many wrong tries. Wait {self.seconds} seconds.")


def log_in(store: Store, name: str, password: str, source: str, local: bool) -> Admin:
    """`source` is the browser's address, and `local` says that it is on the door's computer."""
    admin = _with_password(store, name, password, source, local, "Wrong name or password.")
    store.audit.add(admin.name, Action.LOGIN, detail=f"from {source}")
    return admin


def confirm(store: Store, actor: Actor, password: str, source: str, local: bool) -> None:
    """Checks an admin's password again. A wrong one counts as a failed login does."""
    require_admin(actor)
    _with_password(store, actor.name, password, source, local, "That password is wrong.")


def admins(store: Store, actor: Actor) -> list[Admin]:
    require_admin(actor)
    return store.admins.all()


def is_set_up(store: Store) -> bool:
    return bool(store.admins.all())


def admin_named(store: Store, name: str) -> Admin | None:
    return store.admins.named(name)


def log_out(store: Store, actor: Actor) -> None:
    store.audit.add(actor.name, Action.LOGOUT)


def add(store: Store, actor: Actor, name: str, password: str, role: Role = Role.ADMIN) -> Admin:
    hashed = _hashed(password)

    def change() -> Admin:
        if store.admins.named(name):
            raise InputError(f"{name}: there is an admin of that name already")
        return _write(store, actor.name, name, hashed, role)

    return changing_here(store, actor, change)


def set_password(
    store: Store, actor: Actor, name: str, password: str, role: Role | None = None
) -> Admin:
    """Sets a password for the command line, which needs no proof.

    It adds the admin if there is none.
    """
    hashed = _hashed(password)
    admin = changing_here(store, actor, lambda: _write(store, actor.name, name, hashed, role))
    store.throttles.clear_logins()
    for owner in name, None:
        _code_file(store.folder, owner).unlink(missing_ok=True)
    return admin


def change_password(
    store: Store, actor: Actor, old: str, new: str, source: str, local: bool
) -> Admin:
    """Everybody may change their own password, whatever their role."""
    name, hashed = actor.name, _hashed(new)
    admin = _with_password(store, name, old, source, local, "The present password is wrong.")

    def change() -> Admin:
        if store.admins.named(name) != admin:
            raise RefusedError("Your login has been changed meanwhile; log in again.")
        return _write(store, admin.name, name, hashed, None)

    return store.with_disk_reserve(change)


def set_role(store: Store, actor: Actor, name: str, role: Role) -> Admin:
    def change() -> Admin:
        if (admin := _named(store, name)).role == role:
            return admin
        _require_another_admin(store, admin)
        store.audit.add(actor.name, Action.ROLE_CHANGED, None, f"{admin.name}, {role}")
        if role != Role.ADMIN:
            _end_codes(store.folder)
        return store.admins.set(admin.name, admin.hash, role)

    return changing_here(store, actor, change)


def remove(store: Store, actor: Actor, name: str, last: bool = False) -> None:
    """Removes an admin. With `last`, it does so even if nobody is left to manage the console."""

    def change() -> None:
        admin = _named(store, name)
        if not last:
            _require_another_admin(store, admin)
        store.admins.remove(name)
        store.audit.add(actor.name, Action.ADMIN_REMOVED, None, admin.name)

    changing_here(store, actor, change)
    _end_codes(store.folder)


def new_code(store: Store, actor: Actor, name: str | None = None) -> str:
    """Makes a code that lets its holder add one admin, or with `name` set that admin's password.

    That admin's present password stops working at once, which ends their logins.
    """
    name, unknown = name and clean_name(name), _hashed(secrets.token_urlsafe())
    if name and name_key(name) == name_key(actor.name):
        raise InputError('to change your own password, use "Your password"')

    def change() -> str:
        if admin := name and store.admins.named(name):
            store.admins.set(admin.name, unknown, admin.role)
        store.audit.add(actor.name, Action.SETUP_CODE, detail=f"for {name}" if name else "")
        return write_code(store.folder, name)

    return changing_here(store, actor, change)


def first_code(store: Store, actor: Actor) -> str | None:
    """Makes the code for the first admin, unless there is one. It lasts until there is, since the
    clock of a new door may be wrong, and may jump when it finds a network.
    """
    require_admin(actor)
    with store.transaction():
        if is_set_up(store):
            return None
        store.audit.add(actor.name, Action.SETUP_CODE, detail="for the first admin")
        return _write_code(store.folder / _FIRST_CODE, None)


def write_code(folder: Path, name: str | None = None) -> str:
    """Writes a set-up code without the store, since its holder may have to restore a lost one."""
    return _write_code(_code_file(folder, name), name)


def code_matches(folder: Path, typed: str) -> bool:
    return _matching_code(folder, typed) is not None


def set_up(store: Store, code: str, name: str, password: str, source: str, local: bool) -> Admin:
    """Spends a set-up code, and logs its holder in."""
    name, refusal = clean_name(name), "That code is wrong, used or out of date."

    def matching() -> _Code | None:
        return _matching_code(store.folder, code, first_too=not is_set_up(store))

    _guess(store, NOBODY, source, local, refusal, matching)
    hashed = _hashed(password)
    with store.transaction():
        if not (found := matching()):
            raise RefusedError(refusal)
        if found.owner and name_key(found.owner) != name_key(name):
            raise InputError(f"that code is for {found.owner} alone")
        if not found.owner and store.admins.named(name):
            raise InputError(
                f"{name}: there is an admin of that name already. Choose another name, or to "
                "reset that password, make the code with `foveagate admin NAME --code`"
            )
        admin = _write(store, name, name, hashed, None)
        store.audit.add(admin.name, Action.LOGIN, None, f"from {source}, with a set-up code")
        found.file.unlink(missing_ok=True)  # under the write lock, so it serves only once
    store.throttles.clear_logins()
    return admin


def _with_password(
    store: Store, name: str, password: str, source: str, local: bool, refusal: str
) -> Admin:
    try:
        admin = store.admins.named(name)
    except InputError:  # it is no name at all
        admin = None

    def check() -> Admin | None:
        if admin:
            return admin if hashing.matches(admin.hash, password) else None
        hashing.slow_hash(password)  # the same work, so that its time does not say who is an admin
        return None

    # An unknown name is not recorded, since it may be a password in the wrong box.
    return _guess(store, admin.name if admin else NOBODY, source, local, refusal, check)


def _guess(
    store: Store,
    name: str,
    source: str,
    local: bool,
    refusal: str,
    check: Callable[[], Proof | None],
) -> Proof:
    """Guesses from the network cannot shut out somebody at the door's own computer.

    A right guess clears its address's wrong ones, but not those at another admin's password.
    """
    address = f"{LOGINS} {local} {source}"
    counted = [address, f"{address} {admin_token(name)}"]
    throttle = store.throttles.of(counted, LOGINS, exempt=local)
    if wait := throttle.admit(time.monotonic()):
        raise ThrottledError(wait)
    if not (proof := check()):
        store.audit.add(name, Action.LOGIN_FAILED, detail=f"from {source}")
        raise RefusedError(refusal)
    throttle.was_right(*counted)
    return proof


def _write(store: Store, by: str, name: str, hashed: str, role: Role | None) -> Admin:
    old = store.admins.named(name)
    admin = store.admins.set(
        old.name if old else name, hashed, role or (old.role if old else Role.ADMIN)
    )
    (store.folder / _FIRST_CODE).unlink(missing_ok=True)
    action = Action.PASSWORD_CHANGED if old else Action.ADMIN_ADDED
    store.audit.add(by, action, None, f"{admin.name}, {admin.role}")
    return admin


def _hashed(password: str) -> str:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise InputError(f"a password needs {MIN_PASSWORD} to {MAX_PASSWORD} characters")
    return hashing.slow_hash(password)


def _named(store: Store, name: str) -> Admin:
    if admin := store.admins.named(name):
        return admin
    raise InputError(f"{name}: there is no admin of that name")


def _require_another_admin(store: Store, leaving: Admin) -> None:
    if [admin for admin in store.admins.all() if admin.role == Role.ADMIN] == [leaving]:
        raise InputError(f"{leaving.name} is the only full admin; add another first")


def _write_code(path: Path, name: str | None) -> str:
    code = "".join(secrets.choice(_UNMISTAKABLE) for _ in range(12))
    with replacing(path) as file:
        file.write(digest(code.encode()) + (name or "").encode())
    return "-".join([code[:4], code[4:8], code[8:]])


def _matching_code(folder: Path, typed: str, first_too: bool = False) -> _Code | None:
    code = digest("".join(filter(str.isalnum, typed)).upper().encode())
    for file in _code_files(folder):
        with suppress(FileNotFoundError):  # it has just been used
            kept, age = file.read_bytes(), abs(time.time() - file.stat().st_mtime)
            is_valid = first_too if file.name == _FIRST_CODE else age <= CODE_SECONDS
            if is_valid and secrets.compare_digest(kept[:_DIGEST_BYTES], code):
                return _Code(file, kept[_DIGEST_BYTES:].decode())
    return None


def _code_file(folder: Path, name: str | None) -> Path:
    """Each admin can have a code, and there can be one more for a new admin."""
    return folder / (f"setup-code-{admin_token(name)}" if name else "setup-code")


def _end_codes(folder: Path) -> None:
    """Ends every set-up code, since somebody who is no longer a full admin may know any."""
    for file in _code_files(folder):
        file.unlink(missing_ok=True)


def _code_files(folder: Path) -> list[Path]:
    return list(folder.glob("setup-code*"))
