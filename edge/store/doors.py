"""The doors of a site, and the mode of each."""

from typing import Any, NamedTuple

from edge.store.records.repository import Records
from edge.store.records.subjects import DeviceValues, DoorValues, ModeValues
from edge.store.replication import MEMBERSHIP, Replication

FOLLOWS_FILE = "follows"  # has the primary's name beside a follower's store, to outlive its damage


class Door(NamedTuple):
    token: str
    name: str
    number: int = 0  # 0 for the primary
    expelled: bool = False


class Doors:
    def __init__(self, records: Records, replication: Replication) -> None:
        self._records, self._replication = records, replication

    def all(self) -> list[Door]:
        found = self._records.all_values(DoorValues).items()
        doors = [Door(token, v.name, v.number, v.expelled) for token, v in found if v.name]
        return sorted(doors, key=lambda door: door.number)

    def put(self, door: Door) -> None:
        """A door that has been expelled stays so."""
        values = {"name": door.name, "number": door.number}
        values |= {"expelled": True} if door.expelled else {}
        self._records.decide(DoorValues.subject(door.token), values)

    def mode(self, token: str | None = None) -> ModeValues:
        """Gives this door's mode, unless `token` names another."""
        return self._records.values(ModeValues, token or self.own())

    def set_mode(self, token: str | None = None, **values: Any) -> None:
        self._records.decide(ModeValues.subject(token or self.own()), values)

    def own(self) -> str:
        """Gives this door's token."""
        return self._records.values(DeviceValues).door

    def secret(self) -> str | None:
        """Gives None unless this door is a primary."""
        return self._records.values(DeviceValues).secret

    def set_own(self, token: str, secret: str | None) -> None:
        self._records.decide(DeviceValues.subject(), {"door": token, "secret": secret})

    def note_leaving(self) -> None:
        device = self._records.values(DeviceValues)
        self._records.decide(DeviceValues.subject(), {"left": [*device.left, device.door]})

    def primary_name(self) -> str | None:
        """Gives None unless this door follows another."""
        return (self._replication.get(MEMBERSHIP) or {}).get("primary")
