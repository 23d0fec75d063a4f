"""Another system can follow this door's events as they happen."""

from edge.store.events import Event
from edge.store.store import Store


class EventFeed:
    """The feed begins with the first event after it was made."""

    def __init__(self, store: Store) -> None:
        self.device = store.identity()
        self._store, self._last_id = store, store.events.last_id()

    def take(self, limit: int) -> list[Event]:
        """Each event is given once, the oldest first."""
        if events := list(self._store.events.after(self._last_id, limit)):
            self._last_id = events[-1].id
        return events
