"""What a visitor must show for the door to open, and how sure the door must be."""

from enum import StrEnum


class Policy(StrEnum):
    FACE_AND_PIN = "face+pin"
    FACE = "face"
    CMQE = "cmqe"
    CARD = "card"
    CARD_AND_PIN = "card+pin"
    CARD_AND_FACE = "card+face"


FACE_ALONE = frozenset({Policy.FACE, Policy.CMQE})
FACE_FIRST = FACE_ALONE | {Policy.FACE_AND_PIN}  # these need no card
WITH_CARD = frozenset({Policy.CARD, Policy.CARD_AND_PIN, Policy.CARD_AND_FACE})
WITH_PIN = frozenset({Policy.FACE_AND_PIN, Policy.CARD_AND_PIN})
WITH_LIVENESS = frozenset({Policy.FACE, Policy.CARD_AND_FACE})


class Security(StrEnum):
    STANDARD = "standard"
    STRICT = "strict"
