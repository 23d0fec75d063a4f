"""An alarm stands until an admin has acknowledged it, even if its cause has passed."""

from edge.admin.actors import Actor
from edge.admin.changes import changing_here
from edge.store.audit import Action
from edge.store.events import Event
from edge.store.store import Store

_ACKNOWLEDGED = "alarms_acknowledged"  # the time and serial of the last, since a restore moves ids


def standing(store: Store) -> list[tuple[Event, int]]:
    """Gives the latest alarm of each kind at each door, and how many there were of that kind."""
    return store.events.alarms_after(_last_acknowledged(store))


def acknowledge(store: Store, actor: Actor, last_seen: int) -> None:
    """An alarm that came after the event with the id `last_seen` goes on standing."""

    def change() -> None:
        if last_seen > _last_acknowledged(store) and (event := store.events.get(last_seen)):
            store.settings.set_local(_ACKNOWLEDGED, (event.time, event.serial))
            store.audit.add(actor.name, Action.ALARMS_ACKNOWLEDGED)

    changing_here(store, actor, change)


def _last_acknowledged(store: Store) -> int:
    return store.events.id_of(*store.settings.get(_ACKNOWLEDGED, (0, 0)))
