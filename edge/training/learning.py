"""Keeps what the door learns of a face, and lets it age out."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from edge.access.person import Person
from edge.access.policy import Security
from edge.recognition.gallery import Gallery
from edge.recognition.learning import MAX_AGE_DAYS, is_worth_learning, room_for_one_more
from edge.recognition.recogniser import Learned, Recogniser
from edge.store.faces import Origin, StoredFace
from edge.store.store import Store
from edge.store.templates import Templates
from edge.training.setups import keep_template, retrain


def learn(
    store: Store,
    gallery: Gallery,
    security: Security,
    person: Person,
    crop: bytes,
    proof: str,
    day: date | None,
    hours_later: float = 0,
) -> bool:
    """Keeps this live face if it adds something, and says whether it did.

    `proof` is the hash of the PIN, or the card, that showed whose it is. At least `hours_later`
    have passed since their last learned face.
    """
    recogniser, token = gallery.recogniser, person.token
    faces = store.faces.of(token)
    if any(face.crop == crop for face in faces) or not _still_holds(store, token, proof, faces):
        return False
    template = Templates(store, recogniser.fingerprint).template(token)
    if not (template := template or recogniser.train_stored(faces)):
        return False
    views = recogniser.extract(crop)
    if not is_worth_learning(views[0], person, template, gallery, security):
        return False
    staying = room_for_one_more([face for face in faces if face.learned])
    displaced = [face for face in faces if face.learned and face not in staying]
    enrolled, learned = recogniser.extract_stored([f for f in faces if f not in displaced])
    if not enrolled:
        return False
    hours = max(face.hours for face in faces) + hours_later
    template = recogniser.train(enrolled, [*learned, Learned(views, hours)])
    with store.transaction():
        if not _still_holds(store, token, proof, faces):
            return False
        store.faces.drop_learned(token, [face.id for face in displaced])
        store.faces.add(token, [StoredFace(0, crop, day, Origin.LEARNED, hours=hours)])
        keep_template(store, recogniser, token, template)
    return True


def hours_until(moment: datetime, learned: Sequence[StoredFace]) -> float:
    """Estimates the hours since the last of these faces, taking it to be from noon of its day."""
    last = max((face.day for face in learned if face.day), default=moment.date())
    days = (moment.date() - last).days
    return 24 * days + moment.hour - 12 if days > 0 else 0


def age_out(store: Store, recogniser: Recogniser, today: date) -> None:
    """Drops old learned faces, and retrains each person at once so that the door never has to."""
    aged: dict[str, list[int]] = {}
    for token, id in store.faces.learned_before(today - timedelta(MAX_AGE_DAYS)):
        aged.setdefault(token, []).append(id)
    for token, ids in aged.items():
        store.faces.drop_learned(token, ids)
        if account := store.people.get(token):
            retrain(store, recogniser, [account.person])


def _still_holds(store: Store, token: str, proof: str, faces: Sequence[StoredFace]) -> bool:
    """An admin may have replaced the PIN or erased the faces while the template was trained."""
    account = store.people.get(token)
    if account is None or account.person.twin or account.rules.suspended or not account.consent_day:
        return False
    return proof in (account.pin_hash, *account.cards) and store.faces.of(token) == faces
