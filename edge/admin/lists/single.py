"""Reading and changing one member at a time, by the id that another system has for them."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from edge.access.rules import Account
from edge.admin.actors import Actor
from edge.admin.changes import NoSuchPersonError, editing, require_admin, require_primary
from edge.admin.lists.comparison import Comparison, compare_one
from edge.admin.lists.members import ListImport, write_entries
from edge.admin.people.accounts import make_pin
from edge.admin.people.identity import require_answer
from edge.config import Config
from edge.errors import ConflictError, InputError, about
from edge.formats.members import MAX_ID_CHARACTERS, Member, MemberList
from edge.store.records.marks import of_member_id
from edge.store.store import Store


class Outcome(NamedTuple):
    account: Account | None  # None for a newcomer who is not active, and so is not stored
    is_new: bool
    changes: list[str]
    remarks: list[str]
    pin: str | None  # if they have gained a way in that needs one


def clean_id(typed: str) -> str:
    if not (0 < len(typed.strip()) <= MAX_ID_CHARACTERS and typed.isprintable()):
        raise InputError(f"an id has 1 to {MAX_ID_CHARACTERS} printable characters")
    return typed.strip()


@about("id")
def find(store: Store, member_id: str) -> Account:
    if account := _find_or_none(store, member_id):
        return account
    raise NoSuchPersonError(f"no member has the id {member_id}")


def after(store: Store, number: int, limit: int) -> list[Account]:
    """Gives the next members in order of their numbers, which no change to a member upsets."""
    return store.people.members_after(number, limit)


def put(
    store: Store,
    actor: Actor,
    config: Config,
    today: date,
    member: Member,
    columns: frozenset[str],
    answer: str | None = None,
) -> Outcome:
    """Applies one row of a list that has these columns. It writes nothing if nothing differs."""
    require_admin(actor)
    member_id, answers = member.id or "", {str(member.row): answer} if answer else {}

    def change() -> Outcome:
        require_primary(store)
        account = _find_or_none(store, member_id)
        plan = _plan(store, config, today, member, columns, account, answers)
        entries, issued = plan.changed_entries(), []
        if entries or plan.found.missing:
            pins = {each.member.row: make_pin() for each in entries if plan.issues_pin(each)}
            with editing(store, actor):
                issued = write_entries(store, actor, plan, entries, pins, plan.found.missing)
        return Outcome(
            _find_or_none(store, member_id) if plan.found.entries else None,
            any(not each.account for each in entries),
            [text for each in entries for text in plan.changes(each)],
            [*plan.row_remarks(), *map(_on_losing_the_id, plan.found.replaced)],
            issued[0].pin if issued else None,
        )

    return store.with_disk_reserve(change)  # a member must lapse even when the disk is full


def _plan(
    store: Store,
    config: Config,
    today: date,
    member: Member,
    columns: frozenset[str],
    account: Account | None,
    answers: Mapping[str, str],
) -> ListImport:
    # A call without `active` readmits nobody, so a last day lets nobody lapse either.
    erases_before = date.min if member.active is None else config.retention.erases_before(today)
    found = compare_one(store, member, account, columns, today, erases_before, answers)
    if member.active is None and any(e.account and e.account.rules.lapsed for e in found.entries):
        member = replace(member, active=False)
        found = compare_one(store, member, account, columns, today, erases_before, answers)
    _require_settled(found)
    if not (found.entries or answers) and store.people.marked([of_member_id(member.id or "")]):
        with about("id"):
            raise ConflictError(f"the member with the id {member.id} has been erased")
    members = MemberList([member], columns, [])
    return ListImport(config, "", members, today, found, store.revision(), answers, {})


def _on_losing_the_id(account: Account) -> str:
    return f"{account.person.name} (number {account.person.number}) loses this id, and has lapsed."


def _require_settled(found: Comparison) -> None:
    """Nobody sees a preview here, so whatever a preview would warn of is refused."""
    for question in found.questions:
        require_answer(question)
    with about("cards"):
        for card, holder in found.handed_on.items():
            if not (holder.rules.lapsed or holder in found.missing):
                raise ConflictError(
                    f"the card {card} belongs to {holder.person.name}; take it from them first"
                )


@about("id")
def _find_or_none(store: Store, member_id: str) -> Account | None:
    if len(found := store.people.with_member_id(member_id)) > 1:
        raise ConflictError(f"{len(found)} people have the id {member_id}; an admin must settle it")
    return found[0] if found else None
