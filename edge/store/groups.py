"""Groups of people, each with its hours, doors and days off."""

import json
from collections.abc import Collection
from dataclasses import replace

from edge.access.rules import Group
from edge.errors import InputError
from edge.store.encoding import group_from_text, group_to_json
from edge.store.ledger import Kind
from edge.store.names import clean_name, name_key
from edge.store.subject import Subject


class Groups(Subject):
    def all(self) -> list[Group]:
        return self._where("true ORDER BY name_key")

    def get(self, token: str) -> Group | None:
        return next(iter(self._where("token = ?", token)), None)

    def named(self, name: str) -> Group | None:
        return next(iter(self._where("name_key = ?", name_key(name))), None)

    def members(self, token: str) -> list[str]:
        return self._column("SELECT person FROM memberships WHERE member_of = ?", token)

    def sizes(self) -> dict[str, int]:
        """The number of members, by the group's token."""
        query = """SELECT token, count(person) FROM groups
            LEFT JOIN memberships ON member_of = token GROUP BY token"""
        return dict(self._sql.execute(query))

    def save(self, group: Group) -> None:
        """Adds or changes it. A new one has a token from `secrets.token_hex(16)`."""
        group = replace(group, name=clean_name(group.name))
        with self._store.transaction():
            if (other := self.named(group.name)) and other.token != group.token:
                raise InputError(f"{group.name}: there is a group of that name already")
            self.put(group)
            self._store.revocations.record(Kind.GROUP, group.token, group_to_json(group))

    def put(self, group: Group) -> None:
        """Copies it from a backup or another door, which records no revocation."""
        with self._store.transaction():
            self._store.raise_revision()
            self._sql.execute(
                """INSERT INTO groups VALUES (?1, ?2, ?3)
                ON CONFLICT (token) DO UPDATE SET name_key = ?2, definition = ?3""",
                [group.token, name_key(group.name), json.dumps(group_to_json(group))],
            )

    def put_all(self, groups: Collection[Group]) -> None:
        """In place of those that are here. The members of the others are left out of them."""
        with self._store.transaction():
            gone = [(each,) for each in self.sizes().keys() - {group.token for group in groups}]
            self._sql.executemany("DELETE FROM memberships WHERE member_of = ?", gone)
            self._sql.executemany("DELETE FROM groups WHERE token = ?", gone)
            self._sql.execute("UPDATE groups SET name_key = token")  # they may swap names
            for group in groups:
                self.put(group)

    def remove(self, token: str) -> None:
        """Only an empty one: a person who is left with no group may use every door every day."""
        with self._store.transaction():
            if (group := self.get(token)) and self.members(token):
                raise InputError(f"{group.name}: the group still has members, so move them first")
            self._store.raise_revision()
            self._sql.execute("DELETE FROM groups WHERE token = ?", [token])

    def _where(self, condition: str, *values: object) -> list[Group]:
        query = f"SELECT definition FROM groups WHERE {condition}"
        return list(map(group_from_text, self._column(query, *values)))
