"""Followers keep a receipt for every subject, which tells them nothing of it."""

import hashlib

from edge.bridge.protocol import Receipt
from edge.formats.site_keys import SiteKeys, derive, seal, unseal
from edge.store.records import merging
from edge.store.records.merging import Fields
from edge.store.records.subjects import CardValues, kind_of


class Receipts:
    """Makes and reads receipts, which only the primary can do."""

    def __init__(self, keys: SiteKeys) -> None:
        self._key, self._hash_key = keys.receipt_key(), derive(keys.receipt_key(), "hashes")

    def label(self, subject: str) -> str:
        """Gives what a subject is called between doors.

        A card's subject is a plain hash, from which its number is quickly found by trying.
        """
        is_card = kind_of(subject) is CardValues
        return CardValues.subject(self._hash(subject.encode(), 16).hex()) if is_card else subject

    def digest(self, content: int) -> int:
        """Hides the digest of a subject's records, against which a guess could be checked."""
        return content and int.from_bytes(self._hash(content.to_bytes(8), 7))

    def make(self, subject: str, content: int, text: str) -> Receipt:
        sealed = seal(self._key, "receipt", f"{subject} {text}".encode())
        return Receipt(self.digest(content), sealed)

    def read(self, sealed: bytes) -> tuple[str, Fields]:
        """Gives the subject and its records, or raises a `NotAuthenticError`."""
        subject, _, text = unseal(self._key, "receipt", sealed).partition(b" ")
        return subject.decode(), merging.from_text(text)

    def _hash(self, data: bytes, size: int) -> bytes:
        return hashlib.blake2b(data, key=self._hash_key, digest_size=size).digest()
