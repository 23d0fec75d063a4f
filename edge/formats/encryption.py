"""The backup's envelope: a run of pieces, each encrypted, in an order that cannot be changed."""

import hmac
import itertools
import re
import secrets
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import BinaryIO, NamedTuple

from argon2.low_level import Type, hash_secret_raw
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from edge.errors import InputError
from edge.store.hashing import secret_bytes

FORMAT = 3
MIN_PASSPHRASE = 10
MAX_RECORD = 32 << 20  # bytes
SALT = 16  # bytes
TITLE = b"foveagate backup "
_FIRST_LINE = re.compile(TITLE + rb"([0-9]+)\n")


class Key(NamedTuple):
    salt: bytes
    secret: bytes


def new_key(passphrase: str) -> Key:
    if len(passphrase) < MIN_PASSPHRASE:
        raise InputError(f"a passphrase needs {MIN_PASSPHRASE} characters or more")
    return _derive(passphrase, secrets.token_bytes(SALT))


def seal(pieces: Iterable[bytes], key: Key) -> Iterator[bytes]:
    """Gives the bytes of the encrypted file, in pieces."""
    head = b"%s%d\n" % (TITLE, FORMAT) + key.salt + secrets.token_bytes(SALT)
    yield head
    cipher = _cipher(key, head)
    for number, piece in enumerate(itertools.chain(pieces, [b""])):  # an empty one is the end
        sealed = cipher.encrypt(number.to_bytes(12), piece, None)
        yield len(sealed).to_bytes(4) + sealed


def unseal(file: BinaryIO, passphrase: str) -> tuple[int, Callable[[], Iterator[bytes]]]:
    """Gives the format, and a reader of the pieces. The reader raises if the file is damaged."""
    file.seek(0)
    if not (title := _FIRST_LINE.fullmatch(file.readline(30))):
        raise InputError("not a Foveagate backup")
    if int(title[1]) > FORMAT:
        raise InputError("written by a newer Foveagate; upgrade to restore it")
    salts = _read(file, 2 * SALT)
    cipher = _cipher(_derive(passphrase, salts[:SALT]), title[0] + salts)
    return int(title[1]), partial(_pieces, file, file.tell(), cipher)


def _pieces(file: BinaryIO, start: int, cipher: AESGCM) -> Iterator[bytes]:
    file.seek(start)
    for number in itertools.count():
        sealed = _read(file, int.from_bytes(_read(file, 4)))
        try:
            piece = cipher.decrypt(number.to_bytes(12), sealed, None)
        except InvalidTag:
            cause = "damaged" if number else "the passphrase is wrong, or the file is damaged"
            raise InputError(cause) from None
        if not piece:
            return
        yield piece


def _read(file: BinaryIO, size: int) -> bytes:
    if size > MAX_RECORD or len(data := file.read(size)) < size:
        raise InputError("damaged or cut off")
    return data


def _derive(passphrase: str, salt: bytes) -> Key:
    return Key(salt, hash_secret_raw(secret_bytes(passphrase), salt, 3, 64 << 10, 1, 32, Type.ID))


def _cipher(key: Key, head: bytes) -> AESGCM:
    """Each file has a key of its own, so that the pieces' numbers can be their nonces."""
    return AESGCM(hmac.digest(key.secret, head, "sha256"))
