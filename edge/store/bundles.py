"""A subject's records together with its pictures, as backups and other doors carry them."""

from collections.abc import Container
from typing import NamedTuple

from edge.store.faces import StoredFace
from edge.store.records.merging import FACE, Fields, from_text, values_of
from edge.store.records.subjects import PersonValues, kind_of, token_of
from edge.store.store import Store
from edge.store.templates import Templates, templates_of


class Bundle(NamedTuple):
    subject: str
    text: str  # the records
    pictures: dict[str, bytes]  # of enrolled faces, by their digest
    learned: list[StoredFace]
    templates: dict[str, tuple[bytes, bytes | None]]  # each with its index vector, by fingerprint


def bundle_of(
    store: Store, subject: str, text: str, learned: bool, held: Container[str] = ()
) -> Bundle:
    """Gives a subject's bundle, without the pictures that the reader has `held`.

    Call it inside one snapshot.
    """
    if kind_of(subject) is not PersonValues:
        return Bundle(subject, text, {}, [], {})
    token = token_of(subject)
    enrolled, own = store.faces.pictures(token, held), store.faces.learned(token)
    # A template holds what was learned, and it is no news to a reader who has every picture.
    templates = templates_of(store, token) if enrolled and (learned or not own) else {}
    return Bundle(subject, text, enrolled, own if learned else [], templates)


def take_bundle(store: Store, bundle: Bundle, fields: Fields, replace: bool = False) -> None:
    """Merges `fields`, or puts them in place of the store's, with the bundle's pictures.

    Where it brings pictures, its learned faces and its templates come too, if they still fit.
    """
    subject, token = bundle.subject, token_of(bundle.subject)
    had = store.faces.digests(token) if bundle.pictures else set()
    pictures = {digest: crop for digest, crop in bundle.pictures.items() if digest not in had}
    if replace:
        store.records.replace(subject, fields, pictures)
    elif fields or pictures:
        store.records.merge(subject, fields, pictures)
    if not pictures or (has := store.faces.digests(token)) <= had:
        return
    saved = from_text(bundle.text)
    is_current = store.records.get(subject).get("unlearned") == saved.get("unlearned")
    if bundle.learned and is_current and not had:
        store.faces.add(token, bundle.learned)
    learned = [face.crop for face in store.faces.learned(token)]
    on_record = {each[0] for field, each in values_of(saved).items() if field.startswith(FACE)}
    if has == on_record and learned == [face.crop for face in bundle.learned]:
        for fingerprint, template in bundle.templates.items():
            Templates(store, fingerprint).put(token, *template)
