"""Marks are digests by which a name, an id, a card or a photo is known again once it has gone.

They let an import notice that it brings back something that an admin has taken away.
"""

from collections.abc import Iterable

from edge.store.names import digest, member_key, name_digests
from edge.store.records.merging import MARK


def of_digest(whole: bytes) -> str:
    """A face has one digest for its picture, and one for the photo that it came from."""
    return whole[:16].hex()


def of_text(kind: str, key: str) -> str:
    return of_digest(digest(f"{kind}\0{key}".encode()))


def of_name(name: str) -> list[str]:
    """Gives the name's own mark first, and then those of its other spellings."""
    return list(map(of_digest, name_digests(name)))


def of_member_id(member_id: str) -> str:
    return of_text("member", member_key(member_id))


def of_lost_card(card: str) -> str:
    return of_text("card", card)


def of_held_card(card: str) -> str:
    """Marks a card that somebody had when they were removed."""
    return of_text("held", card)


def of_misfiled(token: str, face: bytes) -> str:
    """Marks a face for one person alone, since the photo may rightly be somebody else's."""
    return of_text("face", token + face.hex())


HAD_AN_ID = of_text("had", "an id")


def as_values(marks: Iterable[str]) -> dict[str, bool]:
    return {MARK + mark: True for mark in marks}
