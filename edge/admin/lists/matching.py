"""Which of the door's people each row of a members' list is about."""

from collections import Counter, defaultdict

from edge.access.rules import Account
from edge.admin.people import identity
from edge.admin.people.identity import Newcomer
from edge.formats.members import Member
from edge.store.names import member_key, name_key
from edge.store.records import marks
from edge.store.store import Store


class Matcher:
    def __init__(self, store: Store, accounts: list[Account], governed_cards: set[str]) -> None:
        """The list takes each of `governed_cards` away from a holder whose row lacks it."""
        self._store, self._accounts, self._governed_cards = store, accounts, governed_cards
        self._by_id: dict[str, list[Account]] = defaultdict(list)
        for each in accounts:
            if each.member_id:
                self._by_id[member_key(each.member_id)].append(each)

    def with_id(self, member_id: str | None) -> list[Account]:
        return self._by_id.get(member_key(member_id), []) if member_id else []

    def match(self, members: list[Member]) -> dict[int, Account]:
        """Gives the person of each row that leaves no doubt: by its id, or else by its name."""
        matched, by_name = {}, defaultdict(list)
        for member in members:
            match self.with_id(member.id):
                case [account] if not self.may_have_passed_on(member, account):
                    matched[member.row] = account
        claimed = {account.person.token for account in matched.values()}
        for account in self._accounts:
            if account.person.token not in claimed:
                by_name[name_key(account.person.name)].append(account)
        rest = [each for each in members if each.row not in matched]
        rows_named = Counter(name_key(each.name) for each in rest)
        for member in rest:
            name = name_key(member.name)
            if len(named := by_name.get(name, [])) == rows_named[name] == 1 and not (
                (member.id and (named[0].member_id or self.with_id(member.id)))
                or self._may_be_a_namesake(member, named[0])
            ):
                matched[member.row] = named[0]
        return matched

    def _may_be_a_namesake(self, member: Member, account: Account) -> bool:
        """The row has the id or a card of somebody else who has, or once had, this name."""
        if not (member.id or set(member.cards) - set(account.cards)):
            return False
        others = set(self._store.people.marked(marks.of_name(member.name))) - {account.person.token}
        newcomer = Newcomer(member.name, member.id, member.cards)
        found = identity.resemblances(self._store, newcomer) if others else []
        return any(each.sign != "name" and each.token in others for each in found)

    def may_have_passed_on(self, member: Member, account: Account) -> bool:
        """If the id is now somebody else's, they would get its holder's credentials, or lose their
        own. A name that the holder once had proves nothing, because it may have been a mistake.
        """
        if name_key(member.name) == name_key(account.person.name):
            return False
        kept = set(account.cards) - set(member.cards) - self._governed_cards
        invited = self._store.people.values(account.person.token).invitation
        has_something = account.faces or account.pin_hash or account.consent_day or kept or invited
        return bool(has_something) or self._may_be_a_namesake(member, account)
