"""Which faces the door may learn, from visits that a PIN or a card has proved."""

from collections.abc import Sequence
from typing import TypeVar

from edge.access.person import Person
from edge.access.policy import Security
from edge.recognition.gallery import Gallery
from edge.recognition.recogniser import Probe, is_legible_template

MAX_LEARNED = 6  # faces of one person
MAX_AGE_DAYS = 180
_ROOM = 2.5  # in margins: a face that is certain by more than this adds nothing

Learned = TypeVar("Learned")


def is_worth_learning(
    probe: Probe, person: Person, template: bytes, gallery: Gallery, security: Security
) -> bool:
    """Says whether this view is plainly of `person`, and adds something to their template.

    It is held against their enrolled faces alone, so that no chain of learned ones can lead away.
    """
    calibration = gallery.recogniser.calibration
    similarity = gallery.recogniser.similarity([probe], [template]).enrolled.item()
    if person.twin or probe.illegibility > 0 or not is_legible_template(template):
        return False
    if not similarity >= calibration.learn[security]:
        return False
    scores = {each.person.token: each.score for each in gallery.match(probe, security).candidates}
    if (own := scores.pop(person.token, None)) is None:
        return False
    certain = calibration.certain_among(len(gallery), security)
    is_ambiguous = any(own - other < calibration.margin for other in scores.values())
    return not is_ambiguous and own < certain + _ROOM * calibration.margin


def room_for_one_more(learned: Sequence[Learned]) -> Sequence[Learned]:
    """Takes learned faces, the oldest first, and gives those that stay when one is added."""
    return learned[-(MAX_LEARNED - 1) :]
