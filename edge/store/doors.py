"""The doors of a site."""

from typing import NamedTuple

from edge.store.subject import Subject

FIRST_DOOR = "0" * 32  # the token of a door that follows no other, on whichever card it runs
OWN_DOOR = "door"
FOLLOWS_FILE = "follows"  # has the primary's name beside a follower's store, to outlive its damage


class Door(NamedTuple):
    token: str
    name: str
    number: int = 0  # 0 for the primary
    expelled: bool = False


class Doors(Subject):
    def all(self) -> list[Door]:
        rows = self._sql.execute("SELECT token, name, number, expelled FROM doors ORDER BY number")
        return [Door(token, name, number, bool(expelled)) for token, name, number, expelled in rows]

    def put(self, door: Door) -> None:
        """A door that has been expelled stays so."""
        with self._store.transaction():
            self._store.raise_revision()
            self._sql.execute(
                """INSERT INTO doors VALUES (?1, ?2, ?3, ?4) ON CONFLICT (token)
                DO UPDATE SET name = ?2, number = ?3, expelled = max(expelled, ?4)""",
                door,
            )
            if door.expelled:
                self._store.revocations.record_expulsion(door)

    def own(self) -> str:
        """This door's token."""
        return str(self._store.settings.get(OWN_DOOR, FIRST_DOOR))

    def set_own(self, token: str) -> None:
        self._store.settings.set(OWN_DOOR, token)

    def primary_name(self) -> str | None:
        """None unless this door follows another."""
        return self._store.replication.primary()
