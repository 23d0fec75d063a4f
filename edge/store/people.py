"""The people, with their rules and their groups."""

import json
import secrets
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import Any

from edge.access.cards import parse_card
from edge.access.person import Person
from edge.access.rules import Account, Rules
from edge.errors import InputError
from edge.store.connection import Connection, Repository
from edge.store.names import clean_name, member_key, name_key, search_key
from edge.store.records import marks
from edge.store.records.merging import REMOVED, WITHDRAWN, count_of
from edge.store.records.repository import Records
from edge.store.records.subjects import (
    CardValues,
    Dates,
    GroupValues,
    PersonValues,
    kind_of,
    read_values,
    token_of,
)
from edge.store.throttles import Throttles

MAX_SEARCH_WORDS = 10
_NO_RULES = Rules()
_ACCOUNTS = """SELECT token, number, name, twin, hours, dates, suspended, pin_alone, membership,
    pin_hash, pin_once, consent_day, member_id,
    (SELECT group_concat(member_of || coalesce(fields, '{}'), char(10)) FROM memberships
        LEFT JOIN records ON subject = 'group:' || member_of WHERE person = people.token),
    (SELECT group_concat(card) FROM cards WHERE person = people.token),
    (SELECT count(*) FROM faces WHERE person = people.token AND origin != 'learned')
    FROM people"""


class People(Repository):
    """The lists of people come in the order of their names."""

    def __init__(self, connection: Connection, records: Records, throttles: Throttles) -> None:
        super().__init__(connection)
        self._records, self._throttles = records, throttles

    def get(self, token: str) -> Account | None:
        return self._one("token = ?", token)

    def named(self, name: str) -> list[Account]:
        return self._where("name_key = ?", name_key(name))

    def namesakes(self) -> list[Account]:
        """Finds everybody who shares their name with somebody else."""
        return self._where(
            "name_key IN (SELECT name_key FROM people GROUP BY 1 HAVING count() > 1)"
        )

    def numbered(self, number: int) -> Account | None:
        return self._one("number = ?", number) if 0 < number < 1 << 62 else None

    def with_card(self, card: str) -> Account | None:
        return self._one("token = (SELECT person FROM cards WHERE token = ?)", card_token(card))

    def with_member_id(self, member_id: str) -> list[Account]:
        """Two people can have one id if they were added on two SD cards that were then merged."""
        return self._where("member_key = ?", member_key(member_id))

    def all(self) -> list[Account]:
        return self._where("true")

    def among(self, tokens: Iterable[str]) -> list[Account]:
        return self._where("token IN (SELECT value FROM json_each(?))", json.dumps(list(tokens)))

    def search(self, text: str, limit: int, offset: int = 0) -> list[Account]:
        """Finds those whose name has every word of `text`, or whose number, id or card it is."""
        condition, values = _matching(text)
        return self._where(condition, *values, limit=limit, offset=offset)

    def count(self, text: str = "") -> int:
        condition, values = _matching(text)
        return int(self._column(f"SELECT count(*) FROM people WHERE {condition}", *values)[0])

    def twins(self, twin: int) -> list[Account]:
        return self._where("twin AND twin = ?", twin)

    def without_pin(self) -> list[Account]:
        """Finds the people who have no PIN, apart from guests who have used up a one-time PIN."""
        return self._where("pin_hash IS NULL AND NOT (pin_once AND pin_alone)")

    def ended_before(self, day: date) -> list[Account]:
        return self._where("json_extract(dates, '$[1]') < ?", day.isoformat())

    def lapsed(self) -> dict[str, date | None]:
        """Gives the day on which each lapsed member lapsed, by their token."""
        query = """SELECT token, json_extract(fields, '$.lapsed_on[1]') FROM people
            JOIN records ON subject = 'person:' || token WHERE membership = 'lapsed'"""
        return {token: day and date.fromisoformat(day) for token, day in self._sql.execute(query)}

    def listed(self, among: Iterable[str]) -> set[str]:
        """Gives the tokens of those who have been on a members' list, lapsed or not."""
        query = """SELECT token FROM people
            WHERE membership NOT NULL AND token IN (SELECT value FROM json_each(?))"""
        return set(self._column(query, json.dumps(list(among))))

    def members_after(self, number: int, limit: int) -> list[Account]:
        return self._numbered_after("member_id NOT NULL", number, limit)

    def guests_after(self, number: int, limit: int) -> list[Account]:
        """A guest enters by number and PIN alone, and has no id, no face and no place on a list."""
        is_guest = """pin_alone AND member_id IS NULL AND membership IS NULL
            AND NOT EXISTS (SELECT 1 FROM faces WHERE person = token)"""
        return self._numbered_after(is_guest, number, limit)

    def values(self, token: str) -> PersonValues:
        return PersonValues.of(self._records.get(PersonValues.subject(token)))

    def withdrew_after(self, token: str, moment: float) -> bool:
        """Says whether their consent was last withdrawn after this time, in seconds since 1970."""
        withdrawal = self._records.get(PersonValues.subject(token)).get(WITHDRAWN)
        return bool(withdrawal and count_of(withdrawal.stamp) > moment * 1e6)

    def marked(self, wanted: Iterable[str]) -> list[str]:
        """Gives the tokens of those with any of these marks, whether or not they are still here."""
        subjects = self._records.marked(wanted)
        return [token_of(each) for each in subjects if kind_of(each) is PersonValues]

    def has_removed(self) -> bool:
        """Says whether anybody has left marks behind."""
        query = """SELECT 1 FROM marks WHERE subject GLOB 'person:*'
            AND substr(subject, length('person:') + 1) NOT IN (SELECT token FROM people) LIMIT 1"""
        return bool(self._column(query))

    def last_number(self) -> int:
        query = "SELECT max(last_number, (SELECT coalesce(max(number), 0) FROM people)) FROM store"
        return int(self._column(query)[0])

    def add(
        self, name: str, rules: Rules = _NO_RULES, member_id: str | None = None, **more: Any
    ) -> Person:
        """`more` has any further fields of `PersonValues`."""
        with self._db.transaction():
            person = Person(secrets.token_hex(16), self.last_number() + 1, clean_name(name))
            values = {"number": person.number, **values_of_rules(rules), **more}
            values |= _name_values(name) | self._id_values(person.token, member_id)
            given = {field: value for field, value in values.items() if value and value != Dates()}
            self._records.decide(PersonValues.subject(person.token), given)
            return person

    def set(self, token: str, **values: Any) -> None:
        """Decides these fields of `PersonValues`."""
        with self._db.transaction():
            if not self._column("SELECT 1 FROM people WHERE token = ?", token):
                raise InputError("that person has been removed meanwhile")
            self._records.decide(PersonValues.subject(token), values)

    def rename(self, token: str, name: str) -> None:
        self.set(token, **_name_values(name))

    def set_member_id(self, token: str, member_id: str | None) -> None:
        with self._db.transaction():
            self.set(token, **self._id_values(token, member_id))

    def set_twins(self, tokens: Iterable[str]) -> None:
        """Marks them, and the twins that any of them has already, as sharing one face."""
        with self._db.transaction():
            people = {each.person for each in self.among(tokens)}
            people |= {twin.person for each in people for twin in self.twins(each.twin)}
            taken = set(self._column("SELECT twin FROM people")) - {each.twin for each in people}
            mark = max(each.number for each in people)
            for person in people:
                self.set(person.token, twin=max(taken) + 1 if mark in taken else mark)

    def clear_twin(self, token: str) -> None:
        """A twin who is left alone loses the mark too."""
        with self._db.transaction():
            twins = [each.person.token for each in self.twins(self.values(token).twin)]
            for each in twins if len(twins) == 2 else [token]:
                self.set(each, twin=0)

    def remove(self, token: str) -> None:
        """Erases them for good, and leaves only the marks by which an import knows them."""
        with self._db.transaction():
            faces = self.values(token).faces.values()
            digests = {each for face in faces for each in face[:2] if each}
            left = [marks.of_digest(bytes.fromhex(each)) for each in digests]
            for card in self._column("SELECT card FROM cards WHERE person = ?", token):
                left.append(marks.of_held_card(card))
                self._records.retract(CardValues.subject(card_token(card)), "holder")
            values = {REMOVED: True, **marks.as_values(left)}
            self._records.decide(PersonValues.subject(token), values)

    def finish_removals(self) -> None:
        """Erases the cards that one merged store gave to somebody whom another had removed."""
        query = "SELECT DISTINCT person FROM cards WHERE person NOT IN (SELECT token FROM people)"
        for token in self._column(query):
            if self.values(token).removed:
                self.remove(token)
                self._records.tables.schedule_erasure(token)

    def reserve_numbers(self, last: int) -> None:
        """Keeps every number up to `last` from being given to anybody new."""
        self._sql.execute("UPDATE store SET last_number = max(last_number, ?)", [last])

    def renumber_doubles(self) -> list[Person]:
        """Gives a new number to whoever a merge has brought in with one that is taken."""
        doubles = self._where(
            """EXISTS (SELECT 1 FROM people AS first
            WHERE first.number = people.number AND first.rowid < people.rowid)"""
        )
        renumbered = []
        for person, *_ in doubles:
            self.set(person.token, number=(number := self.last_number() + 1))
            renumbered.append(person._replace(number=number))
        return renumbered

    def _id_values(self, token: str, member_id: str | None) -> dict[str, Any]:
        if not member_id:
            return {"member_id": None}
        query = "SELECT name FROM people WHERE member_key = ? AND token != ?"
        for other in self._column(query, member_key(member_id), token):
            raise InputError(f"{other} has the id {member_id} already")
        known_by = [marks.of_member_id(member_id), marks.HAD_AN_ID]
        return {"member_id": member_id, **marks.as_values(known_by)}

    def _numbered_after(self, condition: str, number: int, limit: int) -> list[Account]:
        query = f"{_ACCOUNTS} WHERE number > ? AND {condition} ORDER BY number LIMIT ?"
        return list(map(self._account, self._sql.execute(query, [number, limit]).fetchall()))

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
        pin_hash, once, consent, member_id, groups, cards, faces = row[9:]
        if once and pin_hash and self._throttles.is_spent(pin_hash):
            pin_hash = None
        return Account(
            Person(*row[:4]),
            _rules(*row[4:9]),
            _groups(groups) if groups else (),
            pin_hash,
            bool(once and pin_hash),
            tuple(sorted(cards.split(","), key=int)) if cards else (),
            date.fromisoformat(consent) if consent else None,
            member_id,
            faces,
        )


def card_token(card: str) -> str:
    """A card's subject does not show its number, which is erased with its holder."""
    return marks.of_lost_card(card)


def values_of_rules(rules: Rules) -> dict[str, Any]:
    return {
        "hours": rules.hours and rules.hours.text,
        "dates": Dates(rules.first_day, rules.last_day, rules.first_time, rules.last_time),
        "suspended": rules.suspended,
        "pin_alone": rules.pin_alone,
    }


def _name_values(name: str) -> dict[str, Any]:
    return {"name": clean_name(name), **marks.as_values(marks.of_name(name)[:1])}


@lru_cache(4096)
def _rules(
    hours: str | None, dates: str | None, suspended: int, pin_alone: int, membership: str | None
) -> Rules:
    row: dict[str, Any] = {"suspended": suspended, "pin_alone": pin_alone, "membership": membership}
    row |= {"hours": hours, "dates": json.loads(dates) if dates else Dates()}
    return PersonValues.model_validate(row).rules


@lru_cache(1024)
def _groups(lines: str) -> tuple[Any, ...]:
    """Each line has a group's token, and then its records."""
    groups = (read_values(GroupValues, line[32:]).group(line[:32]) for line in lines.split("\n"))
    return tuple(sorted(groups, key=lambda group: group.name))


def _matching(text: str) -> tuple[str, list[str]]:
    text = text.encode(errors="replace").decode().strip()
    words = search_key(text).split()[:MAX_SEARCH_WORDS] or [text]
    in_name = " AND ".join(["instr(search_key, ?)"] * len(words))
    condition = f"({in_name}) OR CAST(number AS TEXT) = ? OR member_key = ?"
    values = [*words, text.lstrip("#0"), member_key(text)]
    with suppress(InputError):
        values.append(card_token(parse_card(text)))
        condition += " OR token = (SELECT person FROM cards WHERE token = ?)"
    return f"({condition})", values
