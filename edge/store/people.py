"""The people, their rules and their groups."""

import json
import secrets
from collections.abc import Iterable
from datetime import date
from typing import Any

from edge.access.person import Person
from edge.access.rules import Account, Rules
from edge.errors import InputError
from edge.store.encoding import group_from_text, rules_from_text, rules_to_json
from edge.store.names import clean_name, member_key, name_key, search_key
from edge.store.subject import Subject

MAX_SEARCH_WORDS = 10
_NO_RULES = Rules()
_ACCOUNTS = """SELECT token, number, name, twin, rules, pin_hash, pin_once, consent_day, member_id,
    (SELECT group_concat(definition, char(10)) FROM memberships
        JOIN groups ON groups.token = member_of WHERE person = people.token),
    (SELECT group_concat(card) FROM cards WHERE person = people.token),
    (SELECT count(*) FROM faces WHERE person = people.token AND origin != 'learned')
    FROM people"""


class People(Subject):
    def get(self, token: str) -> Account | None:
        return self._one("token = ?", token)

    def named(self, name: str) -> Account | None:
        return self._one("unique_name = ?", name_key(name))

    def require(self, name: str) -> Account:
        if account := self.named(name):
            return account
        raise InputError(f"{name}: nobody of that name is enrolled in {self._store.folder}")

    def numbered(self, number: int) -> Account | None:
        return self._one("number = ?", number) if 0 < number < 1 << 62 else None

    def with_card(self, card: str) -> Account | None:
        return self._one("token = (SELECT person FROM cards WHERE card = ?)", card)

    def with_member_id(self, member_id: str) -> Account | None:
        return self._one("member_key = ?", member_key(member_id))

    def all(self) -> list[Account]:
        """In the order of their names, as are the other lists."""
        return self._where("true")

    def among(self, tokens: Iterable[str]) -> list[Account]:
        return self._where("token IN (SELECT value FROM json_each(?))", json.dumps(list(tokens)))

    def search(self, text: str, limit: int, offset: int = 0) -> list[Account]:
        """Those whose name has every word of `text`, or whose number or member id it is."""
        condition, values = _matching(text)
        return self._where(condition, *values, limit=limit, offset=offset)

    def count(self, text: str = "") -> int:
        condition, values = _matching(text)
        return int(self._column(f"SELECT count(*) FROM people WHERE {condition}", *values)[0])

    def twins(self, twin: int) -> list[Account]:
        return self._where("twin = ?", twin) if twin else []

    def without_pin(self) -> list[Account]:
        return self._where("pin_hash IS NULL")

    def ended_before(self, day: date) -> list[Account]:
        return self._where("json_extract(rules, '$.last_day') < ?", day.isoformat())

    def listed(self) -> set[str]:
        """Those who have been on an imported members' list."""
        return set(self._column("SELECT token FROM people WHERE listed"))

    def changed(self, since: int) -> list[str]:
        """The tokens of those who were added, changed or removed after that revision."""
        return self._column(
            """SELECT token FROM people WHERE revision > ?1
            UNION SELECT token FROM former_people WHERE revision > ?1""",
            since,
        )

    def former(self) -> dict[str, str]:
        """The names, by token, of those whom a restore has dropped and nobody has erased."""
        return dict(self._sql.execute("SELECT token, name FROM former_people WHERE name NOT NULL"))

    def last_number(self) -> int:
        return int(self._column("SELECT last_number FROM store")[0])

    def add(self, name: str, rules: Rules = _NO_RULES, member_id: str | None = None) -> Person:
        """Someone whom a restore dropped comes back with the limits that they had."""
        store = self._store
        with store.transaction():
            self._require_free(name=name, member_id=member_id)
            person = Person(secrets.token_hex(16), self.last_number() + 1, clean_name(name))
            self._write(Account(person, rules, member_id=member_id), listed=False)
            store.change.added.add(person.token)
            store.tombstones.on_added(person, member_id)
            return person

    def rename(self, token: str, name: str) -> None:
        with self._store.transaction():
            self._require_free(token, name=name)
            self.update(token, **_name_columns(name))

    def set_member_id(self, token: str, member_id: str | None) -> None:
        with self._store.transaction():
            self._require_free(token, member_id=member_id)
            self.update(token, **_member_columns(member_id))

    def set_consent(self, token: str, day: date | None) -> None:
        self.update(token, consent_day=day and day.isoformat())

    def set_listed(self, token: str, listed: bool = True) -> None:
        self.update(token, listed=listed)

    def set_rules(self, token: str, rules: Rules) -> None:
        self.update_access(token, rules=json.dumps(rules_to_json(rules)))

    def set_groups(self, token: str, groups: Iterable[str]) -> None:
        with self._store.transaction():
            self.update_access(token)
            self._write_groups(token, groups)

    def set_twins(self, tokens: Iterable[str]) -> None:
        """Marks them, and the twins that any of them has already, as sharing one face."""
        with self._store.transaction():
            people = {each.person for each in self.among(tokens)}
            people |= {twin.person for each in people for twin in self.twins(each.twin)}
            taken = set(self._column("SELECT twin FROM people")) - {each.twin for each in people}
            mark = max(each.number for each in people)
            for person in people:
                self.update_access(person.token, twin=max(taken) + 1 if mark in taken else mark)

    def clear_twin(self, token: str) -> None:
        """A twin who is left alone loses the mark too."""
        with self._store.transaction():
            account = self.get(token)
            twins = (
                [each.person.token for each in self.twins(account.person.twin)] if account else []
            )
            for each in twins if len(twins) == 2 else [token]:
                self.update_access(each, twin=0)

    def remove(self, token: str) -> None:
        """Erases them from every file in the state folder, and leaves their tombstones."""
        self._store.erasures.erase_person(token)

    def put(self, account: Account, listed: bool = False) -> None:
        """Copies a person from a backup or another door, with their token, number and cards.

        It is no admin's decision, so it records no revocation. Their groups must be there.
        """
        token = account.person.token
        with self._store.transaction():
            self._write(account, listed)
            self._write_groups(token, [group.token for group in account.groups])
            self._store.credentials.put_cards(token, account.cards)
            self._sql.execute("DELETE FROM former_people WHERE token = ?", [token])

    def forget(self, token: str) -> None:
        """Erases a person whom another door no longer sends, and leaves no tombstone."""
        self._store.erasures.erase_person(token, for_good=False)

    def drop(self, account: Account) -> None:
        """Takes out somebody whom a backup lacks. Their events keep their name."""
        person = account.person
        with self._store.transaction():
            self._store.tombstones.leave_traces(account)
            self._sql.execute("DELETE FROM people WHERE token = ?", [person.token])
            self.put_former(person.token, person.name)

    def put_former(self, token: str, name: str) -> None:
        self._sql.execute(
            "INSERT OR IGNORE INTO former_people VALUES (?, ?, ?, ?)",
            [token, name, name_key(name), self._store.raise_revision()],
        )

    def vacate(self, tokens: Iterable[str]) -> None:
        """Frees their names, numbers and ids, so that `put` may swap them in this transaction."""
        self._sql.executemany(
            """UPDATE people SET number = -number, unique_name = token, member_key = NULL
            WHERE token = ?""",
            zip(tokens),
        )

    def update(self, token: str, **columns: object) -> None:
        """For the store's other parts: sets these columns, and marks the person as changed."""
        with self._store.transaction():
            columns["revision"] = self._store.raise_revision()
            changes = ", ".join(f"{column} = ?" for column in columns)
            update = f"UPDATE people SET {changes} WHERE token = ?"
            if not self._sql.execute(update, [*columns.values(), token]).rowcount:
                raise InputError("that person has been removed meanwhile")

    def update_access(self, token: str, **columns: object) -> None:
        """As `update`, for a change that no restore may undo by giving them more."""
        with self._store.transaction():
            self.update(token, **columns)
            self._store.change.changed.add(token)

    def _write(self, account: Account, listed: bool) -> None:
        person = account.person
        columns = {
            "number": person.number,
            **_name_columns(person.name),
            **_member_columns(account.member_id),
            "listed": listed,
            "twin": person.twin,
            "rules": json.dumps(rules_to_json(account.rules)),
            "pin_hash": account.pin_hash,
            "pin_once": account.pin_once,
            "consent_day": account.consent_day and account.consent_day.isoformat(),
            "revision": self._store.raise_revision(),
        }
        names, places = ", ".join(columns), ", ".join(f"?{n + 2}" for n in range(len(columns)))
        self._sql.execute(
            f"""INSERT INTO people (token, {names}) VALUES (?1, {places})
            ON CONFLICT (token) DO UPDATE SET ({names}) = ({places})""",
            [person.token, *columns.values()],
        )
        self.reserve_numbers(person.number)

    def reserve_numbers(self, last: int) -> None:
        """No number up to `last` is given to anybody new."""
        self._sql.execute("UPDATE store SET last_number = max(last_number, ?)", [last])

    def _write_groups(self, token: str, groups: Iterable[str]) -> None:
        self._sql.execute("DELETE FROM memberships WHERE person = ?", [token])
        self._sql.executemany(
            "INSERT INTO memberships VALUES (?, ?)", [(token, group) for group in set(groups)]
        )

    def _require_free(
        self, token: str = "", *, name: str | None = None, member_id: str | None = None
    ) -> None:
        others = "SELECT name FROM people WHERE token != ? AND {} = ?"
        if name is not None and self._column(others.format("unique_name"), token, name_key(name)):
            raise InputError(f"{name}: somebody of that name is enrolled already")
        if member_id:
            for other in self._column(others.format("member_key"), token, member_key(member_id)):
                raise InputError(f"{other} has the id {member_id} already")

    def _one(self, condition: str, value: object) -> Account | None:
        rows = self._sql.execute(f"{_ACCOUNTS} WHERE {condition}", [value]).fetchall()
        return self._account(rows[0]) if rows else None

    def _where(
        self, condition: str, *values: object, limit: int = -1, offset: int = 0
    ) -> list[Account]:
        query = f"{_ACCOUNTS} WHERE {condition} ORDER BY search_key, number LIMIT ? OFFSET ?"
        rows = self._sql.execute(query, [*values, limit, offset]).fetchall()
        return [self._account(row) for row in rows]

    def _account(self, row: tuple[Any, ...]) -> Account:
        *person, rules, pin_hash, once, consent, member_id, groups, cards, faces = row
        if once and self._store.throttles.is_spent(pin_hash):
            pin_hash, once = None, False
        definitions = groups.split("\n") if groups else []
        return Account(
            Person(*person),
            rules_from_text(rules),
            tuple(sorted(map(group_from_text, definitions), key=lambda group: group.name)),
            pin_hash,
            bool(once),
            tuple(sorted(cards.split(","), key=int)) if cards else (),
            date.fromisoformat(consent) if consent else None,
            member_id,
            faces,
        )


def _name_columns(name: str) -> dict[str, str]:
    return {"name": clean_name(name), "unique_name": name_key(name), "search_key": search_key(name)}


def _member_columns(member_id: str | None) -> dict[str, str | None]:
    return {
        "member_id": member_id or None,
        "member_key": member_key(member_id) if member_id else None,
    }


def _matching(text: str) -> tuple[str, list[str]]:
    text = text.encode(errors="replace").decode().strip()
    words = search_key(text).split()[:MAX_SEARCH_WORDS] or [text]
    in_name = " AND ".join(["instr(search_key, ?)"] * len(words))
    condition = f"(({in_name}) OR CAST(number AS TEXT) = ? OR member_key = ?)"
    return condition, [*words, text.lstrip("#0"), member_key(text)]
