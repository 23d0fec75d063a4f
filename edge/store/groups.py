"""Groups of people, each with its hours, doors and days off."""

from dataclasses import replace

from edge.access.rules import Group
from edge.errors import InputError
from edge.store.connection import Connection, Repository
from edge.store.names import clean_name, free_name, name_key
from edge.store.records.repository import Records
from edge.store.records.subjects import GroupValues


class Groups(Repository):
    def __init__(self, connection: Connection, records: Records) -> None:
        super().__init__(connection)
        self._records = records

    def all(self) -> list[Group]:
        found = self._records.all_values(GroupValues)
        groups = [values.group(token) for token, values in found.items() if values.name]
        return sorted(groups, key=lambda group: name_key(group.name))

    def get(self, token: str) -> Group | None:
        values = self._records.values(GroupValues, token)
        return values.group(token) if values.name else None

    def named(self, name: str) -> Group | None:
        return next((each for each in self.all() if name_key(each.name) == name_key(name)), None)

    def members(self, token: str) -> list[str]:
        return self._column("SELECT person FROM memberships WHERE member_of = ?", token)

    def sizes(self) -> dict[str, int]:
        """Gives the number of members, by the group's token."""
        query = "SELECT member_of, count(*) FROM memberships GROUP BY member_of"
        counts = dict(self._sql.execute(query).fetchall())
        return {group.token: counts.get(group.token, 0) for group in self.all()}

    def save(self, group: Group) -> None:
        """Adds or changes it. A new one has a token from `secrets.token_hex(16)`."""
        with self._db.transaction():
            if (other := self.named(group.name)) and other.token != group.token:
                raise InputError(f"{group.name}: there is a group of that name already")
            old = _values(found) if (found := self.get(group.token)) else {}
            changed = {key: new for key, new in _values(group).items() if old.get(key, ...) != new}
            self._records.decide(GroupValues.subject(group.token), changed)

    def remove(self, token: str) -> None:
        with self._db.transaction():
            if (group := self.get(token)) and self.members(token):
                raise InputError(f"{group.name}: the group still has members, so move them first")
            self._records.decide(GroupValues.subject(token), {"name": None})

    def rename_doubles(self, arrived: set[str]) -> list[Group]:
        """Numbers the name of each group that a merge has brought in with one that is taken."""
        taken, renamed = set[str](), []
        for group in sorted(self.all(), key=lambda group: group.token in arrived):
            if name_key(group.name) in taken:
                self.save(group := replace(group, name=free_name(group.name, self.named)))
                renamed.append(group)
            taken.add(name_key(group.name))
        return renamed


def _values(group: Group) -> dict[str, object]:
    return {
        "name": clean_name(group.name),
        "hours": group.hours and group.hours.text,
        "doors": None if group.doors is None else sorted(group.doors),
        "on_holidays": group.on_holidays,
        "on_closures": group.on_closures,
    }
