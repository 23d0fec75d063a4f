"""Which recogniser a store's people are enrolled for. The store says so; files present do not."""

from collections.abc import Iterable
from contextlib import suppress

from edge.errors import FoveagateError, InputError
from edge.networks.installed import FOLDER_NAME
from edge.recognition.recogniser import Recogniser
from edge.recognition.verified import VerifiedRecogniser
from edge.store.people import Entry, Store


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
    return [each for each in store.people() if not store.template(each.id, recogniser.fingerprint)]


def rebuild(store: Store, recogniser: Recogniser, people: Iterable[Entry]) -> None:
    """Trains each from their stored faces, and then makes `recogniser` the store's.

    Until then the old templates serve. If it is cut off, what was done stays done.
    """
    for person in people:
        with store.changing(), suppress(InputError):  # damage is reported when they are loaded
            if faces := store.faces(person.name):
                template = recogniser.train([recogniser.study(face) for face in faces])
                store.add_template(person.name, recogniser.fingerprint, template)
    store.switch(recogniser.setup, recogniser.fingerprint)
