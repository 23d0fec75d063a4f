"""Importing and exporting the members' list."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

from edge.access.policy import Policy
from edge.access.rules import Account, Group
from edge.admin.actors import Actor
from edge.admin.changes import (
    Progress,
    editing,
    no_progress,
    require_admin,
    require_primary,
)
from edge.admin.enrolment.batch import Prepared, write_faces
from edge.admin.lists.comparison import Comparison, compare
from edge.admin.lists.entry import Entry
from edge.admin.people.accounts import (
    Issued,
    namesake_titles,
    rename,
    write_person,
    write_pin,
)
from edge.admin.people.bulk import keep_sheet, make_pins
from edge.admin.people.cards import policy_remarks, take_card, write_card
from edge.admin.people.terms import Terms, apply_terms
from edge.admin.site.groups import save_group
from edge.config import Config
from edge.errors import InputError
from edge.formats.list_layout import ListLayout
from edge.formats.members import (
    NOTHING_SAID,
    Limit,
    Member,
    MemberList,
    Reading,
    examine_list,
    member_lines,
)
from edge.store.audit import Action
from edge.store.store import Store

FEW_LAPSES = 10  # which need no second confirmation, however short the list


class Line(NamedTuple):
    """This is what the preview says of one person."""

    name: str
    is_new: bool
    text: str


@dataclass
class ListImport:
    """This list has been read and compared with the door's people, and is yet to be applied."""

    config: Config
    source: str
    members: MemberList
    today: date
    found: Comparison
    revision: int
    answers: Mapping[str, str]
    namesakes: Mapping[str, str]  # what to call them, by token
    layout: ListLayout = NOTHING_SAID  # to remember for the next list
    faces: dict[int, Prepared] = field(default_factory=dict)  # by row
    refused: list[InputError] = field(default_factory=list)  # photos
    is_consent_confirmed: bool = False  # by the admin, for everybody in the photos

    @property
    def leaves_consent_open(self) -> bool:
        """If so, the admin may say for everybody in the photos that they have agreed."""
        return not ("consent" in self.members.columns or self.layout.has_refusals)

    def title(self, account: Account) -> str:
        return self.namesakes.get(account.person.token, account.person.name)

    def lines(self) -> list[Line]:
        lines = [
            Line(self._title_of_row(entry), not entry.account, "; ".join(changes))
            for entry in self.found.entries
            if (changes := self.changes(entry)) or not entry.account
        ]
        for card, holder in self.found.handed_on.items():
            lines.append(Line(self.title(holder), False, f"loses the card {card}"))
        for account in self.found.replaced:
            lines.append(Line(self.title(account), False, f"loses the id {account.member_id}"))
        return lines

    def _title_of_row(self, entry: Entry) -> str:
        account = None if entry.new_name else entry.account
        return self.namesakes.get(account.person.token if account else "", entry.member.name)

    def changes(self, entry: Entry) -> list[str]:
        faces = len(prepared.faces) if (prepared := self.faces.get(entry.member.row)) else 0
        gains = ["gets a face" if faces == 1 else "gets faces"] * bool(faces)
        return [*entry.changes, *gains, *["gets a PIN"] * self.issues_pin(entry)]

    def changed_entries(self) -> list[Entry]:
        entries = self.found.entries
        return [
            e
            for e in entries
            if e.joins_list or not e.account or e.unmarked_cards or self.changes(e)
        ]

    def remarks(self) -> list[str]:
        ignored = ", ".join(self.members.ignored)
        stranded = sum(
            not (each.gained_cards or each.rules.pin_alone or each.member.row in self.faces)
            for each in self.found.entries
            if not (each.account or each.rules.lapsed)
        )
        return [
            *[
                f"New people with no way in yet: {stranded:,}. Each needs a card, a face, or yes "
                "in a column pin_alone."
            ]
            * bool(stranded),
            *[f"These columns are not read: {ignored}."] * bool(ignored),
            *["Whoever gets a face and has no consent on record is recorded as consenting today."]
            * bool(self.faces and self.is_consent_confirmed),
            *self.row_remarks(),
        ]

    def row_remarks(self) -> list[str]:
        """Gives the remarks that hold whether the rows come from a file or from the API."""
        gives_cards = any(entry.gained_cards for entry in self.found.entries)
        return [
            *policy_remarks(self.config) * gives_cards,
            *(
                f"The group {name} is new, and may enter at any hour until you give it hours."
                for name in self.found.new_groups
            ),
            *self.found.remarks,
        ]

    def mass_lapse(self, lapse_missing: bool) -> str | None:
        """Gives a warning if so many would lapse that the list may be the wrong one."""
        found = self.found
        lapsing = len(found.missing) * lapse_missing + sum(
            each.rules.lapsed and not each.account.rules.lapsed
            for each in found.entries
            if each.account
        )
        if lapsing <= FEW_LAPSES or 3 * lapsing <= found.members:
            return None
        among = (
            f" of the door's {found.members:,} members" if lapsing <= found.members else " people"
        )
        return f"{lapsing:,}{among} would lapse, so the list may be the wrong one, or cut short."

    def issues_pin(self, entry: Entry) -> bool:
        """Whoever gains a way in that is of no use without a PIN gets one."""
        if entry.account and entry.account.pin_hash:
            return False
        with_card = entry.gained_cards and Policy.CARD_AND_PIN in self.config.door.policy
        with_face = entry.member.row in self.faces and self.config.asks_for_pins
        alone = entry.rules.pin_alone and not (entry.account and entry.account.rules.pin_alone)
        return bool(with_card or with_face or alone)


def examine(store: Store, data: bytes, source: str, said: ListLayout = NOTHING_SAID) -> Reading:
    """Reads the file as the admin has `said`, and otherwise as they did for earlier lists."""
    require_primary(store)
    remembered = ListLayout.model_validate(store.settings.list_layout())
    return examine_list(data, source, said, remembered)


def preview(
    store: Store, config: Config, today: date, reading: Reading, answers: Mapping[str, str] = {}
) -> ListImport:
    """Compares the list with the door's people, and changes nothing.

    `answers` say who is meant by the rows that the door asks about.
    """
    members, source, revision = reading.members(), reading.source, store.revision()
    found = compare(store, members, source, today, config.retention.erases_before(today), answers)
    titles, layout = namesake_titles(store), reading.layout
    if any(member.consent is False for member in members.members):
        layout = layout.model_copy(update={"has_refusals": True})
    return ListImport(config, source, members, today, found, revision, answers, titles, layout)


def apply(
    store: Store,
    actor: Actor,
    plan: ListImport,
    lapse_missing: bool,
    progress: Progress = no_progress,
    force: bool = False,
) -> list[Issued]:
    """Does all that the preview showed, or none of it, and gives the new PINs."""
    require_admin(actor)
    if not force and (warning := plan.mass_lapse(lapse_missing)):
        raise InputError(f"nothing was changed. {warning} If that is right, confirm it.")
    found, lapsing, entries = plan.found, plan.found.missing * lapse_missing, plan.changed_entries()
    if not (entries or lapsing or found.replaced):
        _remember(store, plan.layout)
        return []
    pins = make_pins([each.member.row for each in entries if plan.issues_pin(each)], progress)
    with editing(store, actor):
        _require_unchanged(store, plan)
        _remember(store, plan.layout)
        store.audit.add(actor.name, Action.LIST_IMPORTED, None, f"{len(plan.members.members)} rows")
        issued = write_entries(store, actor, plan, entries, pins, lapsing)
        keep_sheet(store, issued)
        return issued


def write_entries(
    store: Store,
    actor: Actor,
    plan: ListImport,
    entries: list[Entry],
    pins: Mapping[int, tuple[str, str]],
    lapsing: list[Account],
) -> list[Issued]:
    """Writes in the caller's transaction. `pins` has each new PIN and its hash, by row."""
    found = plan.found
    for name in found.new_groups:
        save_group(store, actor, name, {})
    _take_away(store, actor, found)
    groups = {group.name: group for group in store.groups.all()}
    tokens = {each.member.row: _write(store, actor, each, plan, groups) for each in entries}
    by_key = {prepared.key: tokens[row] for row, prepared in plan.faces.items()}
    for row, prepared in plan.faces.items():  # last, since a twin may be further down
        write_faces(store, actor, tokens[row], prepared, by_key)
    for account in lapsing:
        apply_terms(store, actor, account, Terms(lapsed=True))
    return [
        Issued(write_pin(store, actor, tokens[row], pin_hash, once=False), pin)
        for row, (pin, pin_hash) in pins.items()
    ]


def export(store: Store, actor: Actor) -> Iterator[str]:
    require_admin(actor)
    accounts = store.people.all()
    listed = store.people.listed(each.person.token for each in accounts)
    store.audit.add(actor.name, Action.LIST_EXPORTED)

    def is_guest(account: Account) -> bool:
        """At a door that has had no list, only those who enter by PIN alone count as guests."""
        return account.person.token not in listed and bool(listed or account.rules.pin_alone)

    return member_lines(_member(each, is_guest(each)) for each in accounts)


def _remember(store: Store, layout: ListLayout) -> None:
    store.settings.set_list_layout(layout.model_dump(mode="json", exclude_defaults=True))


def _require_unchanged(store: Store, plan: ListImport) -> None:
    if store.revision() == plan.revision:
        return
    erases_before = plan.config.retention.erases_before(plan.today)
    now = compare(store, plan.members, plan.source, plan.today, erases_before, plan.answers)
    if replace(now, remarks=plan.found.remarks) != plan.found:
        raise InputError("people have been changed since the preview; import the list again")


def _take_away(store: Store, actor: Actor, found: Comparison) -> None:
    """Takes cards and ids before any is given, since they may change hands."""
    for account in found.replaced:
        store.people.set_member_id(account.person.token, None)
        store.audit.add(actor.name, Action.ID_CHANGED, account.person.token)
    losses = {card: each.account for each in found.entries for card in each.lost_cards}
    for card, holder in (losses | found.handed_on).items():
        if holder:
            take_card(store, actor, holder.person.token, card, lost=False)


def _write(
    store: Store, actor: Actor, entry: Entry, plan: ListImport, groups: dict[str, Group]
) -> str:
    member, terms = entry.member, entry.terms.copy()
    if entry.groups is not None:
        terms["groups"] = [groups[name] for name in entry.groups]
    if member.row in plan.faces and not (entry.account and entry.account.consent_day):
        terms.setdefault("consent_day", plan.today)
    if entry.account:
        token = entry.account.person.token
        apply_terms(store, actor, entry.account, terms)
    else:
        token = write_person(store, actor, member.name, terms, member.id)
    if entry.new_name:
        rename(store, actor, token, entry.new_name)
    if entry.new_id:
        store.people.set_member_id(token, entry.new_id)
        store.audit.add(actor.name, Action.ID_CHANGED, token)
    for card in entry.gained_cards:
        write_card(store, actor, token, card, listed="lapsed" in terms)
    for card in entry.unmarked_cards:
        store.credentials.add_card(token, card, listed=True)
    return token


def _member(account: Account, is_guest: bool) -> Member:
    rules = account.rules
    return Member(
        account.person.name,
        account.member_id,
        tuple(group.name for group in account.groups),
        account.cards,
        rules.hours,
        Limit(rules.first_day, rules.first_time),
        Limit(rules.last_day, rules.last_time),
        account.consent_day,
        active=False if rules.lapsed else None,
        pin_alone=rules.pin_alone or None,
        added_by_hand=is_guest,
    )
