"""What a members' list would change. Nothing here writes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date

from edge.access.rules import Account, Rules
from edge.admin.lists.entry import Entry
from edge.admin.lists.matching import Matcher
from edge.admin.people import identity
from edge.admin.people.cards import require_few_cards
from edge.admin.people.identity import Newcomer, Question, Resemblance
from edge.admin.people.terms import Terms, past_day, rules_under
from edge.admin.site.groups import group_name
from edge.errors import ConflictError, InputError, about
from edge.formats.members import Member, MemberList, refuse_rows
from edge.store.names import clean_name, member_key, name_key
from edge.store.store import Store


@dataclass
class Comparison:
    entries: list[Entry] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)  # their keys are the rows
    new_groups: list[str] = field(default_factory=list)
    missing: list[Account] = field(default_factory=list)  # on an earlier list, and not yet lapsed
    handed_on: dict[str, Account] = field(default_factory=dict)  # missing people's cards
    replaced: list[Account] = field(default_factory=list)  # whose id now is somebody else's
    remarks: list[str] = field(default_factory=list)
    members: int = 0  # whom the door has from earlier lists, and who have not lapsed


def compare(
    store: Store,
    members: MemberList,
    source: str,
    today: date,
    erases_before: date,
    answers: Mapping[str, str],
) -> Comparison:
    """Raises an error that names each row which cannot be applied."""
    with store.snapshot():
        everybody = store.people.all()
        comparer = _Comparer(store, everybody, members.columns, today, erases_before, answers)
        return comparer.run(members.members, source)


def compare_one(
    store: Store,
    member: Member,
    account: Account | None,
    columns: frozenset[str],
    today: date,
    erases_before: date,
    answers: Mapping[str, str],
) -> Comparison:
    """Holds one row to the rules of a list, and reads only the people whom it concerns."""
    newcomers = Newcomer(member.name, member.id, member.cards), Newcomer(member.name)
    tokens = {each.token for one in newcomers for each in identity.resemblances(store, one)}
    concerned = [*store.people.among(tokens), *filter(None, [account])]
    return _Comparer(store, concerned, columns, today, erases_before, answers).one(member, account)


class _Comparer:
    def __init__(
        self,
        store: Store,
        accounts: list[Account],
        columns: frozenset[str],
        today: date,
        erases_before: date,
        answers: Mapping[str, str],
    ) -> None:
        self._store, self._columns, self._answers = store, columns, answers
        self._today, self._erases_before = today, erases_before
        self._accounts = {each.person.token: each for each in accounts}
        without_id = (each for each in self._accounts.values() if not each.member_id)
        self._names_without_id = Counter(name_key(each.person.name) for each in without_id)
        self._holders = {card: each for each in self._accounts.values() for card in each.cards}
        self._listed = store.people.listed(self._accounts)
        self._listed_cards = store.credentials.listed_cards(self._accounts)
        governed_cards = self._listed_cards if "card" in columns else set()
        self._matcher = Matcher(store, list(self._accounts.values()), governed_cards)
        self._knows_somebody = store.records.has_people_apart_from(())
        groups = store.groups.all()
        self._groups = {name_key(group.name): group.name for group in groups}
        # A new group has no limits, so a misspelt name would lift those of the one that was meant.
        self._makes_groups = not any(each.hours or each.doors is not None for each in groups)
        self._rows: dict[tuple[str, str], int] = {}  # where each name, id and card has stood
        self._in_doubt: set[str] = set()  # those whom an open question concerns
        self._matched: set[str] = set()  # those whose row leaves no doubt
        self._found = Comparison()

    def run(self, members: list[Member], source: str) -> Comparison:
        found, problems, cleaned = self._found, {}, []
        for member in members:
            try:
                name = clean_name(member.name)
                cleaned.append(member if name == member.name else replace(member, name=name))
            except InputError as error:
                problems[member.row] = error
        matched = self._matcher.match(cleaned)
        self._matched = {account.person.token for account in matched.values()}
        for member in cleaned:
            try:
                self._take(member, matched.get(member.row))
            except InputError as error:
                problems[member.row] = error
        refuse_rows(source, [f"row {row}: {problems[row]}" for row in sorted(problems)])
        present = {each.account.person.token for each in found.entries if each.account}
        found.members = sum(not self._accounts[token].rules.lapsed for token in self._listed)
        absent = self._listed - present - self._in_doubt
        found.missing = [
            each
            for token, each in self._accounts.items()
            if token in absent and not each.rules.lapsed
        ]
        self._hand_on_cards(present)
        return found

    def one(self, member: Member, account: Account | None) -> Comparison:
        """Whoever has the id and turns out to be somebody else is missing, as from a list."""
        found, holder = self._found, account and self._accounts[account.person.token]
        in_doubt = holder and self._matcher.may_have_passed_on(member, holder)
        self._take(member, None if in_doubt else holder)
        if holder and not (holder.rules.lapsed or any(e.account is holder for e in found.entries)):
            found.missing.append(holder)
        self._hand_on_cards(set())
        return found

    def _hand_on_cards(self, present: set[str]) -> None:
        for entry in self._found.entries:
            for card in entry.gained_cards:
                if (holder := self._holders.get(card)) and holder.person.token not in present:
                    self._found.handed_on[card] = holder

    def _take(self, member: Member, account: Account | None) -> None:
        if member.id:
            self._require_once("id", member_key(member.id), member.id, member.row)
        elif self._names_without_id[name_key(member.name)] < 2:  # or the door asks who each row is
            self._require_once("name", name_key(member.name), member.name, member.row)
        found = [] if account else self._resemblances(member)
        if found and self._has_lapsed(member) and not any(each.person for each in found):
            return  # a list may go on showing a former member whom the door has erased
        if found:
            who = f"{member.name}, in row {member.row}," if member.row else member.name
            asked = identity.question(str(member.row), who, found, self._answers, True)
            self._found.questions.append(asked)
            if not asked.answer:
                self._in_doubt.update(each.token for each in found)
                return
            token = identity.chosen(asked, found)
            account = self._accounts[token] if token else None
        if not account and member.active is False:
            self._remark(member, "is left out, because the list has them as no active member")
            return
        if account:
            self._require_once("person", account.person.token, account.person.name, member.row)
        with_id = self._matcher.with_id(member.id)
        self._found.replaced += [each for each in with_id if each is not account]
        terms, rules = self._terms(member, account)
        held, is_member = account.cards if account else (), "lapsed" in terms
        cards = self._cards(member, account)
        listed = [card for card in held if card in self._listed_cards]
        lost = [card for card in listed if card not in cards] if "card" in self._columns else []
        require_few_cards(len({*held, *cards}) - len(lost))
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
            [card for card in cards if is_member and card in held and card not in listed],
            is_member and not (account and account.person.token in self._listed),
        )
        self._found.entries.append(entry)

    def _resemblances(self, member: Member) -> list[Resemblance]:
        """Whoever has a row of their own is plainly somebody else."""
        if not self._knows_somebody:
            return []
        found = self._unmatched(Newcomer(member.name, member.id, member.cards))
        if any(each.person for each in found):  # ids may be swapped, so offer whoever has the name
            offered = {each.token for each in found}
            named = self._unmatched(Newcomer(member.name))
            found += [each for each in named if each.person and each.token not in offered]
        return found

    def _unmatched(self, newcomer: Newcomer) -> list[Resemblance]:
        found = identity.resemblances(self._store, newcomer)
        return [each for each in found if each.token not in self._matched]

    def _terms(self, member: Member, account: Account | None) -> tuple[Terms, Rules]:
        is_guest = member.added_by_hand and not (account and account.person.token in self._listed)
        # A guest's last day may be long past, but the list's word that they have lapsed holds.
        last_day = account.rules.last_day if account else member.last.day
        is_news = member.active is False or member.last.day != last_day
        lapsed = self._has_lapsed(member)
        terms = Terms() if is_guest and not (lapsed and is_news) else Terms(lapsed=lapsed)
        if "hours" in self._columns:
            terms["hours"] = member.hours
        if "from" in self._columns:
            terms["first_day"], terms["first_time"] = member.first
        if "until" in self._columns:
            terms["last_day"], terms["last_time"] = member.last
        if "pin_alone" in self._columns and not self._keeps_pin_alone(member, account):
            terms["pin_alone"] = bool(member.pin_alone)
        terms |= self._consent(member, account)
        with about("until"):
            return terms, rules_under(terms, account.rules if account else Rules())

    def _keeps_pin_alone(self, member: Member, account: Account | None) -> bool:
        """A list knows nothing of a choice at the door, and would lock its owner out."""
        if member.pin_alone or not account or account.faces or not account.rules.pin_alone:
            return False
        if has_declined := self._store.people.values(account.person.token).declined:
            self._remark(member, "keeps the number and PIN that they got at the door")
        return has_declined

    def _agreed_at_door(self, account: Account) -> bool:
        people, token = self._store.people, account.person.token
        agreement = people.values(token).agreement if account.faces else None
        return bool(agreement and not people.withdrew_after(token, agreement.time))

    def _has_lapsed(self, member: Member) -> bool:
        return member.active is False or (member.last.day or date.max) < self._erases_before

    def _consent(self, member: Member, account: Account | None) -> Terms:
        """An empty cell says nothing, and only a later day outweighs a withdrawal."""
        said, recorded = member.consent, account.consent_day if account else None
        if said is False and account and self._agreed_at_door(account):
            remedy = "if they have withdrawn since, erase their faces"
            self._remark(member, f"agreed at the door, though the list says no; {remedy}")
            return Terms()
        if said is False:
            return Terms(consent_day=None) if account and (recorded or account.faces) else Terms()
        if not said or said == recorded or (said is True and recorded):
            return Terms()
        values = self._store.people.values(account.person.token) if account else None
        withdrawn = values and values.withdrawn
        if withdrawn and (said is True or not withdrawn < said <= self._today):
            if not recorded:
                remedy = "if they have agreed again, record that day for them"
                self._remark(member, f"withdrew their consent on {withdrawn}; {remedy}")
            return Terms()
        return Terms(consent_day=self._today if said is True else past_day(said, self._today))

    @about("cards")
    def _cards(self, member: Member, account: Account | None) -> list[str]:
        cards = []
        for card in member.cards:
            self._require_once("card", card, card, member.row)
            holder = self._holders.get(card)
            if holder and holder is not account and card not in self._listed_cards:
                raise ConflictError(
                    f"the card {card} belongs to {holder.person.name}; if it has changed hands, "
                    "first take it from them"
                )
            if not holder and self._knows_somebody and self._store.credentials.is_lost(card):
                cause = "because it has been revoked; if it is found, give it to them by hand"
                self._remark(member, f"does not get the card {card}, {cause}")
            else:
                cards.append(card)
        return cards

    @about("groups")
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
            remedy = "; if they are two people, give each an id" * (what == "name")
            raise InputError(f"the {what} {shown} is in row {first} too{remedy}")

    def _remark(self, member: Member, text: str) -> None:
        self._found.remarks.append(f"{member.name} {text}.")
