"""Undoing a change writes the values that it replaced as new records."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from edge.admin.actors import Actor
from edge.admin.changes import changing_here, require_admin, require_primary, settle_doubles
from edge.admin.people.terms import Terms, audit_terms
from edge.admin.previews import Preview, preview, title
from edge.admin.reports.audit import in_words
from edge.errors import InputError
from edge.store.admins import admin_token
from edge.store.audit import Action, Entry
from edge.store.records import merging
from edge.store.records.history import ADDED, FINAL, Replaced
from edge.store.records.merging import CLEARED, FACE, MARK, Fields, Record
from edge.store.records.subjects import AdminValues, GroupValues, ModeValues, kind_of, token_of
from edge.store.store import Store

Reversals = dict[str, dict[str, Replaced]]  # by subject, and then by field


class Plan(NamedTuple):
    change: Entry
    preview: Preview
    left: list[str]  # on what is not undone, because it has changed again
    reversals: Reversals
    revision: int


def changes(store: Store, actor: Actor) -> list[Entry]:
    """Gives the first audit row of each change that can be undone, the oldest first."""
    require_admin(actor)
    return list(filter(None, map(store.audit.first_of, store.history.changes())))


def last_change(store: Store) -> int | None:
    """Gives the id of the change that was just made through this store, if it can be undone."""
    id = store.history.last_saved
    return id if id and id in store.history.changes() and store.audit.first_of(id) else None


def plan(store: Store, actor: Actor, id: int) -> Plan:
    require_admin(actor)
    with store.snapshot():
        if id not in store.history.changes() or not (change := store.audit.first_of(id)):
            raise InputError(
                f"the change {id} cannot be undone: it is undone already, over 30 days old, or of "
                "a kind that is final"
            )
        reversals, changed = _reversals(store, actor, id)
        outcome = {
            subject: merging.merge(store.records.get(subject), _records(fields, merging.LATEST))
            for subject, fields in reversals.items()
        }
        left = sorted(
            f"{title(store, subject)} has been changed again since, and that stays."
            for subject in changed
        )
        return Plan(change, preview(store, outcome), left, reversals, store.revision())


def undo(store: Store, actor: Actor, shown: Plan) -> list[str]:
    """Does all that the preview showed, or nothing. It gives any notes for the admin."""
    entry, id = shown.change, shown.change.change or 0

    def change() -> list[str]:
        now = shown if store.revision() == shown.revision else plan(store, actor, id)
        if now.reversals != shown.reversals:
            raise InputError("something has changed since the preview, so nothing was undone")
        if not now.reversals:
            raise InputError("all of that has been changed again since, so nothing was undone")
        if any(kind_of(subject) is not ModeValues for subject in now.reversals):
            require_primary(store)
        nameless = entry._replace(former_name=None)
        store.audit.add(actor.name, Action.UNDONE, entry.person, in_words(nameless))
        before = store.people.among(_with_other_terms(now.reversals))
        for subject, fields in now.reversals.items():
            stamp = store.records.stamp()
            store.records.merge(subject, _records(fields, stamp, entry.action == Action.RESTORED))
            if "lockdown" in fields:
                store.doors.set_mode(token_of(subject), lockdown_by=actor.name)
        for account in before:  # the monthly report goes by these rows
            if after := store.people.get(account.person.token):
                audit_terms(store, actor, account, after.rules, Terms())
        for token in _with_other_credentials(now.reversals):
            if store.people.get(token):
                store.faces.unlearn(token)
        store.history.drop(id)
        return settle_doubles(store, actor, now.reversals)

    return changing_here(store, actor, change, undoable=True)


def _reversals(store: Store, actor: Actor, id: int) -> tuple[Reversals, list[str]]:
    """Gives what is to be put back, and the subjects of which something has changed again."""
    undos = {each.change or 0 for each in changes(store, actor) if each.action == Action.UNDONE}
    later, replaced = store.history.replaced_after(id, undos), store.history.replaced_by(id)
    own_login = AdminValues.subject(admin_token(actor.name))
    replaced.pop(own_login, None)
    reversals, changed = Reversals(), []
    # Whether a person can go depends on their cards, and whether a group can on its members.
    for subject in sorted(replaced, key=lambda each: (kind_of(each) is GroupValues, each)):
        fields, now = replaced[subject], merging.values_of(store.records.get(subject))
        undone = {
            field: each
            for field, each in fields.items()
            if now.get(field) == each.new and field not in later.get(subject, ())
            if not (field == "holder" and each.old and store.credentials.is_lost(each.old[1]))
        }
        if ADDED in fields:
            since = {each for each in now.keys() - undone - FINAL if not each.startswith(MARK)}
            is_used = since - {"twin"} or _is_relied_on(store, subject, reversals)
            undone = {} if is_used else {CLEARED: Replaced("", True, None)}
        elif any(field.startswith(FACE) for field in now.keys() - undone):
            undone = {f: each for f, each in undone.items() if f != "consent" or each.old}
        if undone:
            reversals[subject] = undone
        if CLEARED not in undone and undone.keys() != fields.keys():
            changed.append(subject)
    return reversals, changed


def _is_relied_on(store: Store, subject: str, reversals: Reversals) -> bool:
    token = token_of(subject)
    if kind_of(subject) is GroupValues:
        members = (reversals.get(f"person:{each}", {}) for each in store.groups.members(token))
        return not all(fields.keys() & {CLEARED, "groups"} for fields in members)
    return not reversals.keys() >= store.credentials.card_subjects(token)


def _records(fields: Mapping[str, Replaced], stamp: str, of_restore: bool = False) -> Fields:
    """A record that undoes a restore also names the stamp that it puts back.

    A later restore is then held against that stamp, so it can bring the same things again.
    """
    return {
        field: Record(merging.standing_in(stamp, old_stamp) if of_restore else stamp, old)
        for field, (old_stamp, old, _) in fields.items()
    }


def _with_other_terms(reversals: Reversals) -> list[str]:
    terms = {"dates", "suspended", "membership"}
    return [token_of(subject) for subject, fields in reversals.items() if fields.keys() & terms]


def _with_other_credentials(reversals: Reversals) -> set[str]:
    """Gives those who lose a face, a PIN or a card, and with it what the door has learned."""
    holders: list[Any] = [each["holder"].new for each in reversals.values() if "holder" in each]
    return {holder[0] for holder in holders if holder} | {
        token_of(subject)
        for subject, fields in reversals.items()
        if any(field == "pin" or field.startswith(FACE) for field in fields)
    }
