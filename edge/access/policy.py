"""What a visitor must show for the door to open, and how sure the door must be."""

from enum import StrEnum


class Policy(StrEnum):
    FACE_AND_PIN = "face+pin"
    FACE = "face"
    CMQE = "cmqe"
    CARD = "card"
    CARD_AND_PIN = "card+pin"
    CARD_AND_FACE = "card+face"


class Security(StrEnum):
    STANDARD = "standard"
    STRICT = "strict"
