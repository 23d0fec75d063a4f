"""Which recogniser a store's people are enrolled for. The store says so; files present do not."""

from collections.abc import Iterable
from typing import NamedTuple

from edge.errors import FoveagateError
from edge.models.installed import FOLDER_NAME
from edge.recognition.recogniser import Recogniser
from edge.recognition.same_person import odd_ones_out
from edge.recognition.verified import VerifiedRecogniser
from edge.recognition.workers import on_every_core
from edge.store.people import Entry, Store
from edge.store.templates import Templates


class _Rebuilt(NamedTuple):
    name: str
    faces: list[bytes]
    template: bytes | None
    doubts: list[str]


def recogniser_of(store: Store) -> Recogniser:
    match store.setup():
        case Recogniser.setup:
            return Recogniser()
        case VerifiedRecogniser.setup:
            return VerifiedRecogniser(store.folder / FOLDER_NAME)
        case other:
            raise FoveagateError(f'{store.folder}: this version does not have the set-up "{other}"')


def outdated(store: Store, recogniser: Recogniser) -> list[Entry]:
    """The people who have no template for this recogniser."""
    done = Templates(store.sql, recogniser.fingerprint).owners()
    return [each for each in store.people() if each.faces and each.id not in done]


def keep_template(store: Store, recogniser: Recogniser, name: str, template: bytes) -> None:
    """With its sketch, without which every start would have to read the whole template."""
    with store.transaction():
        store.add_template(name, recogniser.fingerprint, template)
        templates = Templates(store.sql, recogniser.fingerprint)
        templates.add_sketch(store.id_of(name), recogniser.sketch(template))


def rebuild(store: Store, recogniser: Recogniser, people: Iterable[Entry]) -> list[str]:
    """Trains each from their stored faces, and then makes `recogniser` the store's.

    Until then the old templates serve. If it is cut off, what was done stays done. It gives a line
    for each person who had better be enrolled again.
    """

    def train(job: tuple[str, list[bytes]]) -> _Rebuilt:
        name, stored = job
        faces, doubts = recogniser.extract_all(stored), []
        if len(faces) < len(stored):
            doubts.append(f"{name}: {len(stored) - len(faces)} of their faces are damaged")
        if faces and odd_ones_out(faces, [], recogniser):
            doubts.append(f"{name}: their faces may be of more than one person")
        return _Rebuilt(name, stored, recogniser.train(faces) if faces else None, doubts)

    doubts = []
    for done in on_every_core(train, ((each.name, store.faces(each.name)) for each in people)):
        with store.transaction():
            if (stored := store.faces(done.name)) != done.faces:  # they changed meanwhile
                done = train((done.name, stored))
            if done.template:
                keep_template(store, recogniser, done.name, done.template)
        doubts += done.doubts
    with store.transaction():  # such as came from a backup
        templates = Templates(store.sql, recogniser.fingerprint)
        for person, template in templates.unsketched():
            if len(template) == recogniser.template_size:
                templates.add_sketch(person, recogniser.sketch(template))
    store.switch(recogniser.setup, recogniser.fingerprint)
    return doubts
