"""What one row of a members' list changes, as terms and in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from edge.access.person import Person
from edge.access.rules import Account, Rules
from edge.admin.people.access_summary import when
from edge.admin.people.terms import Terms, withdraws_consent
from edge.formats.members import Member
from edge.store.names import member_key, name_key


@dataclass
class Entry:
    """This is one row, beside what the door has of that person."""

    member: Member
    account: Account | None  # None for a new person
    terms: Terms
    rules: Rules  # as they will be
    groups: list[str] | None  # by name, since some may be new; None if they stay as they are
    gained_cards: list[str]
    lost_cards: list[str]
    unmarked_cards: list[str]  # theirs already, and on the list for the first time
    joins_list: bool  # no list has governed them before, and this one does

    @property
    def new_name(self) -> str | None:
        """Another case or apostrophe is no new name."""
        account, name = self.account, self.member.name
        return name if account and name_key(account.person.name) != name_key(name) else None

    @property
    def new_id(self) -> str | None:
        new, old = self.member.id, self.account and self.account.member_id
        is_same = new and old and member_key(new) == member_key(old)
        return new if new and self.account and not is_same else None

    @cached_property
    def changes(self) -> list[str]:
        return list(self._changes())

    def _changes(self) -> Iterator[str]:
        account, rules = self.account, self.rules
        old = account.rules if account else Rules()
        if account and self.new_name:
            yield f"renamed from {account.person.name}"
        if self.new_id:
            yield f"gets the id {self.new_id}"
        if rules.lapsed != old.lapsed:
            yield "lapses" if rules.lapsed else "is a member again"
        if rules.pin_alone != old.pin_alone:
            yield f"may {'' if rules.pin_alone else 'no longer '}enter by number and PIN alone"
        if rules.limits != old.limits:
            yield _in_words(rules) + (f" (it was: {_in_words(old)})" if account else "")
        if self.groups is not None:
            were = account and (", ".join(group.name for group in account.groups) or "none")
            now = f"in {', '.join(self.groups)}" if self.groups else "in no group, so on any day"
            yield now + (f" (it was: {were})" if were else "")
        yield from (f"gets the card {card}" for card in self.gained_cards)
        yield from (f"loses the card {card}" for card in self.lost_cards)
        if consent := self.terms.get("consent_day"):
            yield f"consent given on {consent}"
        elif withdraws_consent(self.terms):
            has_faces = bool(account and account.faces)
            yield "withdraws their consent" + ", so their faces are erased for good" * has_faces


@lru_cache(1024)
def _in_words(rules: Rules) -> str:
    text = when(Account(Person("", 0, ""), rules))
    return text[:1].lower() + text[1:] if not rules.hours else text
