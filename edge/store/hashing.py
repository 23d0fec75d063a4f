"""Salted slow hashes, for PINs and passwords."""

import unicodedata

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHash, VerificationError

_HASHER = PasswordHasher(time_cost=2, memory_cost=19 << 10, parallelism=1)  # Argon2id, 19 MB


def slow_hash(secret: str) -> str:
    return _HASHER.hash(secret_bytes(secret))


def matches(stored: str, secret: str) -> bool:
    try:
        return _HASHER.verify(stored, secret_bytes(secret))
    except (VerificationError, InvalidHash):
        return False


def require_own_kind(stored: str) -> str:
    """A hash from outside could ask for more memory or time than the door has."""
    if len(stored) > 200 or _HASHER.check_needs_rehash(stored):
        raise ValueError("not a hash of this program's")
    return stored


def secret_bytes(secret: str) -> bytes:
    """Encodes a secret so that it is the same from every keyboard."""
    return unicodedata.normalize("NFKC", secret).encode(errors="backslashreplace")
