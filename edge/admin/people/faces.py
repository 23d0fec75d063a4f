"""Says what is wrong with a person's faces, and removes some of them."""

from collections.abc import Callable

from edge.access.rules import Account
from edge.admin.actors import Actor
from edge.admin.changes import account_of, changing_here, require_admin, require_primary
from edge.errors import InputError
from edge.recognition.recogniser import Recogniser
from edge.store.audit import Action
from edge.store.faces import StoredFace
from edge.store.store import Store
from edge.training.setups import ILLEGIBLE, is_enrolled_illegibly, keep_template


def enrolment_fault(store: Store, token: str) -> str | None:
    """Says why this person must be enrolled again, if they must."""
    return (
        f"{ILLEGIBLE[0].upper()}{ILLEGIBLE[1:]}." if is_enrolled_illegibly(store, token) else None
    )


def remove_face(
    store: Store, actor: Actor, token: str, face_id: int, recogniser: Recogniser
) -> Account:
    """Erases one face, which no folder, gallery or restore then gives back to them."""
    require_admin(actor)
    if not (face := store.faces.get(token, face_id)):
        raise InputError("they have no such face; it may have been removed already")

    def erase() -> None:
        if face.learned and store.doors.primary_name():  # what a follower has learned is its own
            _erase_here(store, token, [face])
        else:
            require_primary(store)
            store.faces.remove(token, face_id)
        store.audit.add(actor.name, Action.FACE_REMOVED, token, f"{face.origin} face")

    kept = store.faces.of(token) if face.learned else store.faces.enrolled(token)
    return _keep_only(
        store, actor, token, [each for each in kept if each != face], erase, recogniser
    )


def remove_learned(store: Store, actor: Actor, token: str, recogniser: Recogniser) -> Account:
    """Erases their learned faces. At a primary, it has every follower drop its own too."""

    def erase() -> None:
        learned = store.faces.learned(token)
        _erase_here(store, token, learned)
        if not store.doors.primary_name():
            store.faces.unlearn(token)
        store.audit.add(actor.name, Action.FACE_REMOVED, token, f"{len(learned)} learned")

    return _keep_only(store, actor, token, store.faces.enrolled(token), erase, recogniser)


def _erase_here(store: Store, token: str, learned: list[StoredFace]) -> None:
    store.faces.drop_learned(token, [face.id for face in learned])
    store.records.tables.schedule_erasure(token)


def _keep_only(
    store: Store,
    actor: Actor,
    token: str,
    kept: list[StoredFace],
    erase: Callable[[], None],
    recogniser: Recogniser,
) -> Account:
    template = recogniser.train_stored(kept)

    def change() -> Account:
        erase()
        if template and store.faces.of(token) == kept:  # or else the door trains it
            keep_template(store, recogniser, token, template)
        return account_of(store, token)

    return changing_here(store, actor, change)
