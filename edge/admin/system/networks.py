"""Installing the networks."""

from collections.abc import Callable, Iterable
from pathlib import Path

from edge.access.person import Person
from edge.admin.actors import Actor
from edge.admin.changes import require_admin
from edge.models.installed import networks_folder
from edge.recognition.recogniser import Recogniser
from edge.store.audit import Action
from edge.store.store import Store
from edge.training.setups import outdated, retrain


def setup_of(store: Store) -> str:
    return store.setup()


def install_networks(
    store: Store,
    actor: Actor,
    originals: Path | None,
    progress: Callable[[list[Person]], Iterable[Person]] = iter,
) -> tuple[int, list[str]]:
    """Switches the store to this version's networks.

    It gives the number rebuilt, and any doubts.
    """
    require_admin(actor)
    from edge.models.install import install  # its libraries are slow to import

    install(networks_folder(store.folder), originals)
    recogniser = Recogniser.with_networks(networks_folder(store.folder))
    people = outdated(store, recogniser, damaged_too=True)
    doubts = retrain(store, recogniser, progress(people))
    with store.transaction():
        if people or store.setup() != recogniser.setup:
            store.audit.add(actor.name, Action.MODELS_INSTALLED, detail=f"{len(people)} rebuilt")
        store.switch(recogniser.setup, recogniser.fingerprint)
    return len(people), doubts
