"""Importing and exporting the members' list."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from edge.access.policy import Policy
from edge.access.rules import Account, Group
from edge.admin.actors import Actor
from edge.admin.changes import (
    Progress,
    account_of,
    editing,
    no_progress,
    require_admin,
    require_primary,
    undo_copy,
)
from edge.admin.enrolment.batch import Batch, Options, Prepared, write_faces
from edge.admin.enrolment.intake import faces_of
from edge.admin.lists.comparison import Comparison, Entry, compare
from edge.admin.people.accounts import Issued, make_pin, rename, write_person, write_pin
from edge.admin.people.cards import policy_remarks, take_card, write_card
from edge.admin.people.terms import Terms, apply_terms
from edge.admin.site.groups import save_group
from edge.config import Config
from edge.errors import InputError
from edge.formats.members import Limit, Member, MemberList, member_lines, read_members
from edge.recognition.recogniser import Recogniser
from edge.recognition.workers import on_every_core
from edge.store.audit import Action
from edge.store.names import member_key, search_key
from edge.store.store import Store


class Line(NamedTuple):
    """Of the preview."""

    name: str
    is_new: bool
    text: str


@dataclass
class ListImport:
    """A list that has been read and compared with the door's people, and is yet to be applied."""

    config: Config
    source: str
    members: MemberList
    today: date
    found: Comparison
    revision: int
    faces: dict[str, Prepared] = field(default_factory=dict)  # by name
    refused: list[InputError] = field(default_factory=list)  # photos

    def lines(self) -> list[Line]:
        lines = []
        for entry in self.found.entries:
            name, changes = entry.member.name, list(entry.changes)
            if prepared := self.faces.get(name):
                changes.append("gets a face" if len(prepared.faces) == 1 else "gets faces")
            changes += ["gets a PIN"] * self.issues_pin(entry)
            if changes or not entry.account:
                lines.append(Line(name, not entry.account, "; ".join(changes)))
        for card, holder in self.found.handed_on.items():
            lines.append(Line(holder.person.name, False, f"loses the card {card}"))
        return lines

    def remarks(self) -> list[str]:
        ignored = ", ".join(self.members.ignored)
        gives_cards = any(entry.gained_cards for entry in self.found.entries)
        return [
            *policy_remarks(self.config) * gives_cards,
            *[f"These columns are not read: {ignored}."] * bool(ignored),
            *(
                f"The group {name} is new, and may enter at any hour until you give it hours."
                for name in self.found.new_groups
            ),
            *self.found.remarks,
        ]

    def issues_pin(self, entry: Entry) -> bool:
        """To whoever gains a face or a card that is of no use without one."""
        if entry.account and entry.account.pin_hash:
            return False
        with_card = entry.gained_cards and Policy.CARD_AND_PIN in self.config.door.policy
        return bool(with_card or (entry.member.name in self.faces and self.config.asks_for_pins))


class Imported(NamedTuple):
    pins: list[Issued]
    snapshot: Path | None  # restoring it undoes the import


def preview(store: Store, config: Config, today: date, data: bytes, source: str) -> ListImport:
    require_primary(store)
    members, revision = read_members(data, source), store.revision()
    found = compare(store, members, source, today, config.retention.erases_before(today))
    return ListImport(config, source, members, today, found, revision)


def add_photos(
    store: Store,
    recogniser: Recogniser,
    plan: ListImport,
    photos: list[Path],
    options: Options,
    progress: Progress = no_progress,
) -> None:
    """Checks and trains the faces. A photo that is of no use keeps nobody off the list."""
    members = plan.members.members
    owners, unmatched = match_photos(photos, members)
    plan.refused += unmatched
    entries = [entry for entry in plan.found.entries if entry.member.row in owners]
    asked = any(member.consent for member in members)  # so that an empty cell means "not yet"
    for entry in list(entries):
        consent, recorded = entry.member.consent, entry.account and entry.account.consent_day
        if consent is False or (asked and not consent and not recorded):
            entries.remove(entry)
            plan.found.remarks.append(f"{entry.member.name} has not consented, so gets no face.")
    batch = Batch(store, recogniser)
    offers = faces_of({each.member.name: owners[each.member.row] for each in entries}, recogniser)
    for entry, offer in zip(entries, progress(offers, "people", len(entries)), strict=True):
        plan.refused += offer.refused
        own = replace(
            options,
            bulk=True,
            terms=entry.terms,
            token=entry.account and entry.account.person.token,
            today=plan.today,
            erases_before=plan.config.retention.erases_before(plan.today),
        )
        try:
            if offer.faces and (prepared := batch.prepare(offer.name, offer.faces, own)).faces:
                plan.faces[entry.member.name] = prepared
                plan.refused += prepared.refused
        except InputError as error:
            plan.refused.append(error)


def match_photos(
    photos: list[Path], members: list[Member]
) -> tuple[dict[int, list[Path]], list[InputError]]:
    """The photos of each row. A file is called by a name, an id or both, and perhaps numbered."""
    rows: dict[str, set[int]] = defaultdict(set)
    exact = {_spelling(member.name): member.row for member in members}
    for member in members:
        for title in member.name, *([member.id, f"{member.id} {member.name}"] if member.id else []):
            rows[_words(title)].add(member.row)
    owners, refused = defaultdict(list), []
    for photo in photos:
        unnumbered = re.sub(r"([ _-][0-9]| ?\([0-9]+\))$", "", photo.stem)
        found = rows.get(_words(photo.stem)) or rows.get(_words(unnumbered)) or set()
        found = {exact.get(_spelling(photo.stem), 0)} & found or found
        if len(found) == 1:
            owners[min(found)].append(photo)
        elif found:
            among = " and ".join(map(str, sorted(found)))
            refused.append(InputError(f"{photo.name}: not used, because rows {among} both fit it"))
        else:
            refused.append(InputError(f"{photo.name}: not used, because no name or id fits it"))
    return owners, refused


def apply(
    store: Store,
    actor: Actor,
    plan: ListImport,
    suspend_missing: bool,
    progress: Progress = no_progress,
) -> Imported:
    """All that the preview showed, or none of it."""
    require_admin(actor)
    found, suspended = plan.found, plan.found.missing * suspend_missing
    changed = {line.name for line in plan.lines()}
    entries = [
        each
        for each in found.entries
        if each.member.name in changed or each.unmarked_cards or not each.is_listed
    ]
    if not (entries or suspended):
        return Imported([], None)
    pinless = [each.member.name for each in entries if plan.issues_pin(each)]
    made = on_every_core(lambda name: (name, make_pin()), pinless)
    pins = dict(progress(made, "PINs", len(pinless)))
    snapshot = undo_copy(store, "import")
    with editing(store, actor):
        _require_unchanged(store, plan)
        for name in found.new_groups:
            save_group(store, actor, name, {})
        _take_cards(store, actor, found)
        groups = {group.name: group for group in store.groups.all()}
        tokens = {each.member.name: _write(store, actor, each, plan, groups) for each in entries}
        for name, prepared in plan.faces.items():  # last, since a twin may be further down
            write_faces(store, actor, tokens[name], prepared)
        issued = [
            Issued(write_pin(store, actor, tokens[name], pin_hash, once=False), pin)
            for name, (pin, pin_hash) in pins.items()
        ]
        for account in suspended:
            now = account_of(store, account.person.token)
            apply_terms(store, actor, now, Terms(suspended=True))
        store.audit.add(
            actor.name, Action.LIST_IMPORTED, detail=f"{len(plan.members.members)} rows"
        )
    store.snapshots.prune("import")
    return Imported(issued, snapshot)


def export(store: Store, actor: Actor) -> Iterator[str]:
    require_admin(actor)
    accounts = store.people.all()
    store.audit.add(actor.name, Action.LIST_EXPORTED)
    return member_lines(map(_member, accounts))


def _require_unchanged(store: Store, plan: ListImport) -> None:
    if store.revision() == plan.revision:
        return
    erases_before = plan.config.retention.erases_before(plan.today)
    now = compare(store, plan.members, plan.source, plan.today, erases_before)
    if replace(now, remarks=plan.found.remarks) != plan.found:
        raise InputError("people have been changed since the preview; import the list again")


def _take_cards(store: Store, actor: Actor, found: Comparison) -> None:
    """Before any is given, since a card may change hands."""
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
    if member.name in plan.faces and not (entry.account and entry.account.consent_day):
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
        write_card(store, actor, token, card, listed=True)
    for card in entry.unmarked_cards:
        store.credentials.add_card(token, card, listed=True)
    if not entry.is_listed:
        store.people.set_listed(token)
    return token


def _member(account: Account) -> Member:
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
    )


def _spelling(title: str) -> str:
    return unicodedata.normalize("NFC", title).casefold()


def _words(title: str) -> str:
    """Equal for "Zoë O'Brien" and "obrien_zoe"."""
    return " ".join(sorted(map(member_key, search_key(title.replace("_", " ")).split())))
