"""The keys of a site, which is a primary with its followers, and the code for joining one.

Every key follows from the primary's one secret, so a backup of that is enough to replace it.
"""

import base64
import hashlib
import os
import re
import ssl
from datetime import UTC, datetime
from typing import NamedTuple, Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from edge.errors import MistypedError

MAX_DOORS = 255  # ever invited to one site, since a code gives a door's number in one byte
CODE_SECRET = 10  # bytes
_NONCE, _PASSWORD, _DIGEST = 12, 8, 8  # bytes


class NotAuthenticError(ValueError):
    """A message was altered, or was made without the right key."""


def derive(secret: bytes, purpose: str, length: int = 32) -> bytes:
    return HKDF(SHA256(), length, None, f"foveagate {purpose}".encode()).derive(secret)


def seal(key: bytes, purpose: str, plain: bytes) -> bytes:
    nonce = os.urandom(_NONCE)
    return nonce + ChaCha20Poly1305(key).encrypt(nonce, plain, purpose.encode())


def unseal(key: bytes, purpose: str, sealed: bytes) -> bytes:
    try:
        return ChaCha20Poly1305(key).decrypt(sealed[:_NONCE], sealed[_NONCE:], purpose.encode())
    except (InvalidTag, ValueError):
        raise NotAuthenticError from None


class SiteKeys:
    """These are the keys that only the primary can compute."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        key = Ed25519PrivateKey.from_private_bytes(derive(secret, "signing"))
        self.public_key = key.public_key().public_bytes_raw()  # it names the site's topics

    def door_key(self, door: str) -> bytes:
        """Gives the key that the primary shares with one follower."""
        return derive(self._secret, f"door {door}")

    def receipt_key(self) -> bytes:
        """Gives the key for receipts, which no follower has."""
        return derive(self._secret, "receipts")

    def broker_password(self, number: int) -> bytes:
        return derive(self._secret, f"account {number}", _PASSWORD)

    def broker_identity(self) -> tuple[str, str]:
        """Gives the broker's key and certificate, as PEM.

        Ed25519 signs alike each time, so they never change.
        """
        from cryptography import x509  # slow, and only the primary's own broker needs it

        key = Ed25519PrivateKey.from_private_bytes(derive(self._secret, "broker"))
        name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Foveagate broker")])
        # Fixed dates, because an offline door's clock may be wrong.
        start, end = datetime(1970, 1, 1, tzinfo=UTC), datetime(2099, 1, 1, tzinfo=UTC)
        certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, start, end)
        return (
            key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode(),
            certificate.sign(key, None).public_bytes(Encoding.PEM).decode(),
        )


def certificate_digest(certificate: str) -> bytes:
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(certificate)).digest()[:_DIGEST]


class Code(NamedTuple):
    """This code lets a door join.

    Its last two fields are empty unless the primary runs the broker.
    """

    number: int
    secret: bytes
    broker_password: bytes = b""
    broker_digest: bytes = b""

    @property
    def text(self) -> str:
        data = bytes([self.number]) + self.secret + self.broker_password + self.broker_digest
        letters = base64.b32encode(data + _check(data)).decode().rstrip("=")
        return "-".join(re.findall(".{1,5}", letters))

    @classmethod
    def parse(cls, typed: str) -> Self:
        letters = re.sub(r"\W", "", typed)
        try:
            whole = base64.b32decode(letters + "=" * (-len(letters) % 8), True, "I")
        except ValueError:
            whole = b""
        data, end = whole[:-1], 1 + CODE_SECRET
        if len(data) not in (end, end + _PASSWORD + _DIGEST) or whole[-1:] != _check(data):
            raise MistypedError(
                "the code is mistyped or incomplete; copy it from the primary again"
            )
        return cls(data[0], data[1:end], data[end : end + _PASSWORD], data[end + _PASSWORD :])


def _check(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:1]
