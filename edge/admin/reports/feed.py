"""Another system can follow this door's events as they happen."""

from datetime import tzinfo

from pydantic import BaseModel, Field

from edge.access import reasons
from edge.access.cues import Cue
from edge.access.reasons import Reason, Result
from edge.admin.reports.event_log import stamp
from edge.admin.site.doors import place
from edge.store.events import Event
from edge.store.records.subjects import EventType
from edge.store.store import Store

_TYPES: dict[str, EventType] = {
    **{each: EventType.ENTRY for each in Reason if each.cue == Cue.WELCOME},
    **dict.fromkeys(reasons.reasons_with(Result.REFUSED), EventType.REFUSAL),
    **dict.fromkeys(reasons.reasons_with(Result.ALARM), EventType.ALARM),
    Reason.EXIT_BUTTON: EventType.NOTE,
    Reason.BELL: EventType.BELL,
    Reason.ENROLLED: EventType.ENROLMENT,
}


class DoorEvent(BaseModel):
    """This is an event as the API and the webhooks give it."""

    id: str = Field(description="It never changes, and it serves as a cursor.")
    type: EventType = Field(
        description="An unlock from afar is an entry, and a fault is an alarm. The exit button and "
        "the start of the unlock hours are notes."
    )
    time: str
    clock_trusted: bool
    reason: str
    description: str
    door: str | None = Field(description="The door's name, where a site has several.")
    member_id: str | None
    number: int | None
    name: str | None = Field(description="A webhook has it only if it is set to send names.")
    actor: str | None = Field(description="The admin or the token that asked. It is a name too.")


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


def after(
    store: Store, cursor: str | None, limit: int, zone: tzinfo | None, names: bool = True
) -> list[DoorEvent]:
    """Gives the events that were logged after the cursor, with those of any followers."""
    with store.snapshot():
        if not (events := store.events.following(cursor, limit)):
            return []
        accounts = store.people.among(each.person for each in events if each.person)
        here = place(store).name
    ids: dict[str | None, str | None] = {each.person.token: each.member_id for each in accounts}
    return [
        DoorEvent(
            id=event.cursor,
            type=_TYPES.get(event.reason, EventType.NOTE),
            time=stamp(event.time, zone),
            clock_trusted=event.clock_trusted,
            reason=event.reason,
            description=_description(event),
            door=event.door_name if event.door else here,
            member_id=ids.get(event.person),
            number=event.number,
            name=event.name if names else None,
            actor=event.actor if names else None,
        )
        for event in events
    ]


def _description(event: Event) -> str:
    """The detail is left out where it is only the actor's name."""
    words = reasons.words(event.reason)
    return words if event.detail in ("", event.actor) else f"{words}: {event.detail}"
