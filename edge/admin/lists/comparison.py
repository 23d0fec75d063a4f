"""What a members' list would change. Nothing here writes."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from difflib import SequenceMatcher
from functools import cached_property

from edge.access.person import Person
from edge.access.rules import Account, Rules
from edge.admin.people.access_summary import when
from edge.admin.people.cards import require_few_cards
from edge.admin.people.terms import Terms, rules_under
from edge.admin.site.groups import group_name
from edge.errors import InputError
from edge.formats.members import Member, MemberList, refuse_rows
from edge.store.names import clean_name, member_key, name_key, search_key
from edge.store.store import Store

MIN_NAME_SIMILARITY = 0.8  # "Jon" and "John" reach it, and "Jan" and "Dan" do not


@dataclass
class Entry:
    """One row, beside what the door has of that person."""

    member: Member
    account: Account | None  # None for a new person
    terms: Terms
    rules: Rules  # as they will be
    groups: list[str] | None  # by name, since some may be new; None if they stay as they are
    gained_cards: list[str]
    lost_cards: list[str]
    unmarked_cards: list[str]  # theirs already, and on the list for the first time
    is_listed: bool  # they have been on a list before

    @property
    def new_name(self) -> str | None:
        """Another case or apostrophe is no new name."""
        account, name = self.account, self.member.name
        return name if account and name_key(account.person.name) != name_key(name) else None

    @property
    def new_id(self) -> str | None:
        return self.member.id if self.account and not self.account.member_id else None

    @cached_property
    def changes(self) -> list[str]:
        return list(self._changes())

    def _changes(self) -> Iterator[str]:
        account = self.account
        old = account.rules if account else Rules()
        if account and self.new_name:
            yield f"renamed from {account.person.name}"
        if self.new_id:
            yield f"gets the id {self.new_id}"
        if (rules := self.rules) != old:
            yield in_words(rules) + (f" (it was: {in_words(old)})" if account else "")
        if self.groups is not None:
            were = account and (", ".join(group.name for group in account.groups) or "none")
            now = f"in {', '.join(self.groups)}" if self.groups else "in no group, so on any day"
            yield now + (f" (it was: {were})" if were else "")
        yield from (f"gets the card {card}" for card in self.gained_cards)
        yield from (f"loses the card {card}" for card in self.lost_cards)
        if consent := self.terms.get("consent_day"):
            yield f"consent given on {consent}"


@dataclass
class Comparison:
    entries: list[Entry] = field(default_factory=list)
    new_groups: list[str] = field(default_factory=list)
    missing: list[Account] = field(default_factory=list)  # on an earlier list, and not suspended
    handed_on: dict[str, Account] = field(default_factory=dict)  # missing people's cards
    remarks: list[str] = field(default_factory=list)


def in_words(rules: Rules) -> str:
    text = when(Account(Person("", 0, ""), rules))
    return text[:1].lower() + text[1:] if not rules.hours else text


def compare(
    store: Store, members: MemberList, source: str, today: date, erases_before: date
) -> Comparison:
    """Raises an error that names each row which cannot be applied."""
    with store.snapshot():
        return _Comparer(store, members.columns, today, erases_before).run(members.members, source)


class _Comparer:
    def __init__(
        self, store: Store, columns: frozenset[str], today: date, erases_before: date
    ) -> None:
        self._store, self._columns = store, columns
        self._today, self._erases_before = today, erases_before
        self._accounts = store.people.all()
        self._by_name = {name_key(each.person.name): each for each in self._accounts}
        self._by_id = {member_key(a.member_id): a for a in self._accounts if a.member_id}
        self._holders = {card: each for each in self._accounts for card in each.cards}
        self._listed, self._listed_cards = store.people.listed(), store.credentials.listed_cards()
        groups = store.groups.all()
        self._groups = {name_key(group.name): group.name for group in groups}
        # A new group has no limits, so a misspelt name would lift those of the one that was meant.
        self._makes_groups = not any(each.hours or each.doors is not None for each in groups)
        self._rows: dict[tuple[str, str], int] = {}  # where each name, id and card has stood
        self._found = Comparison()

    def run(self, members: list[Member], source: str) -> Comparison:
        found, problems = self._found, []
        for member in members:
            try:
                self._take(replace(member, name=clean_name(member.name)))
            except InputError as error:
                problems.append(f"row {member.row}: {error}")
        refuse_rows(source, problems)
        absent = self._listed - {
            each.account.person.token for each in found.entries if each.account
        }
        found.missing = [
            each
            for each in self._accounts
            if each.person.token in absent and not each.rules.suspended
        ]
        for entry in found.entries:
            for card in entry.gained_cards:
                if (holder := self._holders.get(card)) and holder.person.token in absent:
                    found.handed_on[card] = holder
        return found

    def _take(self, member: Member) -> None:
        self._require_once("name", name_key(member.name), member.name, member.row)
        if member.id:
            self._require_once("id", member_key(member.id), member.id, member.row)
        account = self._account_of(member)
        if not account and self._store.tombstones.has_person(member.name, member.id):
            self._remark(
                member,
                "is left out, because this door has removed somebody with that name or id. "
                "Only adding them by hand lets them back",
            )
            return
        if account:
            self._require_once("person", account.person.token, account.person.name, member.row)
        terms, rules = self._terms(member, account)
        held = account.cards if account else ()
        cards = self._cards(member, account)
        listed = [card for card in held if card in self._listed_cards]
        lost = [card for card in listed if card not in cards] if "card" in self._columns else []
        require_few_cards(len({*held, *cards}) - len(lost))
        if account:
            _require_same_member(member, account, set(held) - {*lost, *cards})
        if account and account.rules.suspended:
            self._remark(member, "stays suspended, until you end that")
        entry = Entry(
            member,
            account,
            terms,
            rules,
            self._new_groups(member, account),
            [card for card in cards if card not in held],
            lost,
            [card for card in cards if card in held and card not in listed],
            bool(account and account.person.token in self._listed),
        )
        self._found.entries.append(entry)

    def _account_of(self, member: Member) -> Account | None:
        named = self._by_name.get(name_key(member.name))
        numbered = self._by_id.get(member_key(member.id)) if member.id else None
        if named and member.id and named is not numbered and (numbered or named.member_id):
            whose = f"with the id {named.member_id}" if named.member_id else "without an id"
            raise InputError(
                f"this door has another {named.person.name}, {whose}; correct the id, or give one "
                "of the two a fuller name"
            )
        return numbered or named

    def _terms(self, member: Member, account: Account | None) -> tuple[Terms, Rules]:
        terms = Terms()
        if "hours" in self._columns:
            terms["hours"] = member.hours
        if "from" in self._columns:
            terms["first_day"], terms["first_time"] = member.first
        if "until" in self._columns:
            terms["last_day"], terms["last_time"] = member.last
        rules = rules_under(terms, account.rules if account else Rules())
        if account and account.would_lose_faces(rules, self._erases_before):
            raise InputError(
                f"the last day {rules.last_day} is so long ago that the door would erase the faces "
                f"of {member.name} at once; if it is right, erase their faces first"
            )
        recorded = account and account.consent_day
        if member.consent is False and account and account.faces:
            self._remark(member, "does not consent, and still has faces here; erase their faces")
        given = (recorded or self._today) if member.consent is True else member.consent or recorded
        # Erasing their faces withdrew the consent that an older list still shows.
        if given and given != recorded and not self._store.tombstones.has_faces(member.name):
            terms["consent_day"] = given
        return terms, rules

    def _cards(self, member: Member, account: Account | None) -> list[str]:
        cards = []
        for card in member.cards:
            self._require_once("card", card, card, member.row)
            holder = self._holders.get(card)
            if holder and holder is not account and card not in self._listed_cards:
                raise InputError(f"the card {card} belongs to {holder.person.name}")
            if self._store.tombstones.has_card(card):
                self._remark(member, f"does not get the card {card}, because it has been revoked")
            else:
                cards.append(card)
        return cards

    def _new_groups(self, member: Member, account: Account | None) -> list[str] | None:
        for name in member.groups:
            if name_key(name) not in self._groups:
                self._groups[name_key(name)] = group_name(name)
                self._found.new_groups.append(group_name(name))
                if not self._makes_groups:
                    raise InputError(
                        f'this door has no group called "{name}"; correct the name wherever it '
                        "stands, or first make that group with its hours"
                    )
        names = sorted({self._groups[name_key(name)] for name in member.groups})
        old = sorted(group.name for group in account.groups) if account else []
        return names if "group" in self._columns and names != old else None

    def _require_once(self, what: str, key: str, shown: str, row: int) -> None:
        if (first := self._rows.setdefault((what, key), row)) != row:
            remedy = "; if they are two people, give one a fuller name" * (what == "name")
            raise InputError(f"the {what} {shown} is in row {first} too{remedy}")

    def _remark(self, member: Member, text: str) -> None:
        self._found.remarks.append(f"{member.name} {text}.")


def _is_alike(old: str, new: str) -> bool:
    """A fuller name, or much the same given name. Relatives share a surname, so that is no sign."""
    if set(search_key(old).split()) <= set(search_key(new).split()):
        return True
    was, now = (search_key(name.split(",", 1)[-1]).partition(" ")[0] for name in (old, new))
    return SequenceMatcher(None, was, now).ratio() >= MIN_NAME_SIMILARITY


def _require_same_member(member: Member, account: Account, other_cards: set[str]) -> None:
    """If the id has passed to a newcomer, its old owner's credentials would go on working."""
    old = account.person.name
    if (account.faces or account.pin_hash or other_cards) and not _is_alike(old, member.name):
        raise InputError(
            f"the id {member.id} belongs to {old}, whose face, PIN or card would go on opening "
            f"the door. If {member.name} is a newcomer, give them a new id; if it is the same "
            "person, rename them first, in the console or with `foveagate rename`"
        )
