"""The API's tokens and the webhooks. They are this door's own, and no other door gets them."""

from typing import Any, Generic, NamedTuple, TypeVar

from edge.store.events import Events
from edge.store.records.merging import REMOVED
from edge.store.records.repository import Records
from edge.store.records.subjects import TokenValues, WebhookValues
from edge.store.settings import Settings

Kind = TypeVar("Kind", TokenValues, WebhookValues)


class Delivery(NamedTuple):
    """This says how far a webhook has come through the event log."""

    cursor: str
    failing_since: float | None = None
    problem: str | None = None


class Integrations(Generic[Kind]):
    def __init__(self, records: Records, kind: type[Kind]) -> None:
        self._records = records
        self._kind: type[Kind] = kind

    def all(self) -> dict[str, Kind]:
        """Gives each by its id, in order of name."""
        found = (each for each in self._records.all_values(self._kind).items() if each[1].name)
        return dict(sorted(found, key=lambda each: each[1].name.casefold()))

    def get(self, id: str) -> Kind | None:
        return values if (values := self._records.values(self._kind, id)).name else None

    def add(self, id: str, **values: Any) -> None:
        self._records.decide(self._kind.subject(id), values)

    def remove(self, id: str) -> None:
        """A removal is final, so no restore and no undo takes it back."""
        self._records.decide(self._kind.subject(id), {REMOVED: True})


class Webhooks(Integrations[WebhookValues]):
    def __init__(self, records: Records, settings: Settings, events: Events) -> None:
        super().__init__(records, WebhookValues)
        self._settings, self._events = settings, events

    def remove(self, id: str) -> None:
        super().remove(id)
        self._settings.set_local(WebhookValues.subject(id), None)

    def delivery(self, id: str) -> Delivery:
        noted = self._settings.get(WebhookValues.subject(id))
        return Delivery(*noted) if noted else Delivery(self._events.last_cursor())

    def set_delivery(self, id: str, delivery: Delivery) -> None:
        self._settings.set_local(WebhookValues.subject(id), delivery)

    def pin_cursors(self) -> None:
        """Has each webhook that is new to this SD card begin with the next event."""
        for id in self.all():
            self.set_delivery(id, self.delivery(id))
