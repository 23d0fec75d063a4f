"""The certificate and the accounts of the Mosquitto that a primary can run.

Every account that may ever be needed exists from the start, with a password that only the
primary can compute. So joining needs no restart, and a restored primary lets in the doors that
joined after its backup.
"""

import base64
import hashlib
from collections.abc import Collection
from pathlib import Path

from edge.files import replacing
from edge.formats.site_keys import MAX_DOORS, SiteKeys, derive
from edge.hardware.mqtt import Account, pinned
from edge.store.doors import Door

FOLDER = "broker"  # in the state folder; systemd hands its files to the broker
RESTART_DUE = "restart"  # foveagate-broker.path waits for this file, whenever it was made
_ROUNDS = 101  # Mosquitto's own number; the passwords are random


def account(host: str, port: int, number: int, password: bytes, certificate: str) -> Account:
    return Account(host, port, pinned(certificate), f"door{number}", password.hex())


def own_account(keys: SiteKeys, port: int) -> Account:
    return account("127.0.0.1", port, 0, keys.broker_password(0), keys.broker_identity()[1])


def write_files(state: Path, keys: SiteKeys, doors: Collection[Door]) -> None:
    """Asks for a restart of the broker only if a file differs, since that cuts every door off."""
    closed = {door.number for door in doors if door.expelled}
    closed -= {door.number for door in doors if not door.expelled}
    accounts = [_entry(keys, number) for number in range(MAX_DOORS + 1) if number not in closed]
    folder = state / FOLDER
    folder.mkdir(0o700, exist_ok=True)
    texts = {folder / "tls.pem": keys.broker_identity(), folder / "passwords": accounts}
    files = {path: "".join(lines).encode() for path, lines in texts.items()}
    if not all(path.exists() and path.read_bytes() == data for path, data in files.items()):
        for path, data in files.items():
            with replacing(path) as file:
                file.write(data)
        (folder / RESTART_DUE).touch()


def _entry(keys: SiteKeys, number: int) -> str:
    """Gives a door's line of the password file, as mosquitto_passwd writes it."""
    password = keys.broker_password(number)
    salt = derive(password, "salt", 12)
    digest = hashlib.pbkdf2_hmac("sha512", password.hex().encode(), salt, _ROUNDS)
    fields = "$".join(base64.b64encode(each).decode() for each in (salt, digest))
    return f"door{number}:$7${_ROUNDS}${fields}\n"
