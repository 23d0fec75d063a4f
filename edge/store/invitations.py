"""Invitations to enrol at the door. A person's record holds only the hash of their code."""

import secrets

from edge.access.keypad import CODE_DIGITS
from edge.store import hashing
from edge.store.connection import Connection, Repository
from edge.store.people import People
from edge.store.records.subjects import Invitation, token_of

# A code begins with the start of its owner's token, in decimal, so that few slow hashes are tried.
_PREFIX_DIGITS, _PREFIX_HEX_DIGITS = 5, 4
_SECRET_DIGITS = CODE_DIGITS - _PREFIX_DIGITS


def make_code(token: str) -> tuple[str, str]:
    """Gives a code for this person, and its hash. It is slow, so call it before a transaction."""
    prefix, secret = int(token[:_PREFIX_HEX_DIGITS], 16), secrets.randbelow(10**_SECRET_DIGITS)
    code = f"{prefix:0{_PREFIX_DIGITS}}{secret:0{_SECRET_DIGITS}}"
    return code, hashing.slow_hash(code)


class Invitations(Repository):
    def __init__(self, connection: Connection, people: People) -> None:
        super().__init__(connection)
        self._people = people

    def all(self) -> dict[str, Invitation]:
        """Gives those that are neither used nor revoked, by their owner's token."""
        subjects = self._column(
            """SELECT subject FROM records WHERE subject GLOB 'person:*'
            AND json_extract(fields, '$.invitation[1]') NOT NULL"""
        )
        found = {token: self._people.values(token).invitation for token in map(token_of, subjects)}
        return {token: invitation for token, invitation in found.items() if invitation}
