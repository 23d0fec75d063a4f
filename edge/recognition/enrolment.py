"""Puts people in the store, and keeps their templates those of the present recogniser."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from edge.arrays import Array
from edge.errors import InputError
from edge.recognition.recogniser import Recogniser
from edge.store.people import Entry, Store

MOST_FACES = 100


def enrol(
    store: Store,
    recogniser: Recogniser,
    name: str,
    faces: list[bytes],
    trained: Array | None = None,
) -> int:
    """Adds the faces that `name` does not have yet, and says how many that was.

    `trained` is the template of `faces`, if this recogniser has made it already.
    """
    with store.changing():
        known = store.faces(name)
        new = [face for face in dict.fromkeys(faces) if face not in known]
        require_few_enough(name, len(known) + len(new))
        if new:
            template = recogniser.train(known + new) if known or trained is None else trained
            store.save(name, new, recogniser.fingerprint, template.tobytes())
    return len(new)


def require_few_enough(name: str, faces: int) -> None:
    if faces > MOST_FACES:
        raise InputError(f"{name}: {faces} faces, and a person may have {MOST_FACES} at most")


def outdated(store: Store, recogniser: Recogniser) -> list[Entry]:
    """The people whose template another version made."""
    return [each for each in store.people() if not store.template(each.id, recogniser.fingerprint)]


def rebuild(store: Store, recogniser: Recogniser, people: Iterable[Entry]) -> None:
    """Trains each again from their stored faces. If it is cut off, what was done stays done."""
    for person in people:
        with store.changing(), suppress(InputError):  # damage is reported when they are loaded
            if faces := store.faces(person.name):
                template = recogniser.train(faces).tobytes()
                store.save(person.name, [], recogniser.fingerprint, template)


def template_of(person: Entry, store: Store, recogniser: Recogniser) -> Array:
    """Their stored template, or else one trained from their faces and not stored."""
    stored = store.template(person.id, recogniser.fingerprint)
    if stored and len(stored) == recogniser.model.background.size:
        return np.frombuffer(stored, np.int8).reshape(recogniser.model.background.shape)
    return recogniser.train(store.faces(person.name))
