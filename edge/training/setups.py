"""Which recogniser a store's people are enrolled for, and keeping their templates made by it."""

from collections.abc import Iterable
from typing import NamedTuple

from edge.access.person import Person
from edge.errors import FoveagateError
from edge.models.installed import is_intact, networks_folder
from edge.recognition.cache import GalleryCache
from edge.recognition.recogniser import (
    EMBEDDED,
    NETWORKS,
    Recogniser,
    fingerprint_of,
    is_legible_template,
    legible_faces,
)
from edge.recognition.same_person import odd_ones_out
from edge.recognition.workers import on_every_core
from edge.store.faces import StoredFace
from edge.store.store import Store
from edge.store.templates import Templates, templates_of

ILLEGIBLE = (
    "their enrolled faces are covered, unclear or not upright, so a face alone never lets them in; "
    "erase their faces and enrol them again"
)


class _Trained(NamedTuple):
    person: Person
    faces: list[StoredFace]
    template: bytes | None
    doubts: list[str]


def recogniser_of(store: Store) -> Recogniser:
    """Gives the recogniser that the store names, whichever files are present."""
    if (setup := store.setup()) == EMBEDDED:
        return Recogniser.embedded()
    if setup == NETWORKS:
        return Recogniser.with_networks(networks_folder(store.folder))
    raise FoveagateError(f'{store.folder}: this version does not have the set-up "{setup}"')


def gallery_cache(store: Store, recogniser: Recogniser | None = None) -> GalleryCache:
    recogniser = recogniser or recogniser_of(store)
    return GalleryCache(Templates(store, recogniser.fingerprint), recogniser)


def keep_template(store: Store, recogniser: Recogniser, token: str, template: bytes) -> None:
    """Stores a template with its index vector, or every start would have to read it whole."""
    Templates(store, recogniser.fingerprint).put(token, template, recogniser.index_vector(template))


def outdated(store: Store, recogniser: Recogniser, damaged_too: bool = False) -> list[Person]:
    """Finds who has no template for this recogniser. Looking for damage reads every template."""
    templates = Templates(store, recogniser.fingerprint)
    return templates.missing() + (templates.damaged() if damaged_too else [])


def retrain(store: Store, recogniser: Recogniser, people: Iterable[Person]) -> list[str]:
    """Trains each from their stored faces, and holds the write lock only to store the result.

    It gives a line for each person who had better be enrolled again.
    """

    def train(job: tuple[Person, list[StoredFace]]) -> _Trained:
        person, faces = job
        (enrolled, learned), doubts = recogniser.extract_stored(faces), []
        if damaged := len(faces) - len(enrolled) - len(learned):
            doubts.append(f"{person.name}: {damaged} of their faces are damaged")
        if enrolled and not legible_faces(enrolled):
            doubts.append(f"{person.name}: {ILLEGIBLE}")
        if enrolled and odd_ones_out(enrolled, [], recogniser):
            doubts.append(f"{person.name}: their faces may be of more than one person")
        template = recogniser.train(enrolled, learned) if enrolled else None
        return _Trained(person, faces, template, doubts)

    def store_if_current(done: _Trained) -> bool:
        with store.transaction():
            current = store.faces.of(done.person.token) == done.faces
            if current and done.template:
                keep_template(store, recogniser, done.person.token, done.template)
        return current

    doubts = []
    for done in on_every_core(train, ((each, store.faces.of(each.token)) for each in people)):
        while not store_if_current(done):
            done = train((done.person, store.faces.of(done.person.token)))
        doubts += done.doubts
    return doubts


def enrolled_illegibly(store: Store, recogniser: Recogniser) -> list[Person]:
    """Finds the people who are never certain, since strangers may resemble their faces."""
    templates = Templates(store, recogniser.fingerprint)
    stored = ((each.person, templates.template(each.person.token)) for each in store.people.all())
    return [person for person, each in stored if each and not is_legible_template(each)]


def is_enrolled_illegibly(store: Store, token: str) -> bool:
    """Says the same of one person, without loading the networks."""
    templates = templates_of(store, token)
    if not (
        found := [key for key, (each, _) in templates.items() if not is_legible_template(each)]
    ):
        return False
    # Until an upgrade has finished, templates may be of a version that laid them out otherwise.
    networks = networks_folder(store.folder) if store.setup() == NETWORKS else None
    return (not networks or is_intact(networks)) and fingerprint_of(networks) in found


def rebuild(store: Store, recogniser: Recogniser, people: Iterable[Person]) -> list[str]:
    """Retrains these people, and then makes `recogniser` the store's.

    Until then the old templates serve. If it is cut off, what was done stays done.
    """
    doubts = retrain(store, recogniser, people)
    templates = Templates(store, recogniser.fingerprint)
    for token in templates.without_index_vector():  # such as came from a backup
        with store.transaction():
            if (template := templates.template(token)) and recogniser.is_template(template):
                keep_template(store, recogniser, token, template)
    with store.transaction():
        # Networks that were installed meanwhile stay, or the door would lose its liveness.
        if recogniser.verifies or store.setup() == recogniser.setup:
            store.switch(recogniser.setup, recogniser.fingerprint)
    return doubts
