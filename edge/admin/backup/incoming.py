"""Chooses which of a backup's records go into the merge."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from edge.admin.actors import Actor
from edge.admin.people import identity
from edge.admin.people.identity import Newcomer, Question
from edge.formats.backup import Backup, blamed_on
from edge.store.admins import admin_token
from edge.store.bundles import Bundle
from edge.store.migrations.backups import admissible
from edge.store.records import merging
from edge.store.records.merging import CLEARED, FACE, WITHDRAWN, Fields, Record
from edge.store.records.subjects import (
    AdminValues,
    CardValues,
    DeviceValues,
    DoorValues,
    ModeValues,
    PersonValues,
    TokenValues,
    checked_fields,
    kind_of,
    token_of,
)
from edge.store.store import Store

Saved = Mapping[str, str]  # the records of each subject, as text


class Incoming(NamedTuple):
    records: dict[str, Fields]  # by subject
    questions: list[Question]
    tokens: list[str]  # the names of the API's tokens that are left out
    invitations: int  # how many are ended


def read_records(backup: Backup) -> dict[str, str]:
    """Reads the whole backup, so that any damage is found before something is changed."""
    return {each.subject: each.text for each in backup.contents() if isinstance(each, Bundle)}


def saved_device(saved: Saved) -> DeviceValues:
    return DeviceValues.of(merging.from_text(saved.get(DeviceValues.subject(), "{}")))


def incoming(
    store: Store, actor: Actor, name: str, saved: Saved, answers: Mapping[str, str]
) -> Incoming:
    here = dict(store.records.all_texts())
    with blamed_on(name):
        records: dict[str, Fields] = {
            subject: checked_fields(subject, text)
            for subject, text in saved.items()
            if text != here.get(subject)
        }
        if _is_from_before_leaving(store, saved):
            records = {subject: it for subject, it in records.items() if subject in here}
    _keep_own(store, actor, records)
    records = {subject: admissible(store.records, subject, it) for subject, it in records.items()}
    questions = _ask_about_newcomers(store, saved, records, answers) if here else []
    tokens, invitations = _leave_out_tokens(store, records), _end_invitations(store, records)
    return Incoming({s: it for s, it in records.items() if it}, questions, tokens, invitations)


def merged(ours: Fields, theirs: Fields) -> Fields:
    """Gives the records that a subject would have after the restore."""
    return merging.merge(ours, revived(ours, theirs, merging.LATEST))


def revived(ours: Fields, theirs: Fields, stamp: str) -> Fields:
    """Gives `stamp` to those of their records that have lost only to the undoing of a restore.

    Each also keeps its own stamp, against which the next restore is held.
    """

    def has_lost_to_undo(field: str, record: Record) -> bool:
        withdrawn = ours.get(WITHDRAWN) if field.startswith(FACE) else None
        rivals = filter(None, [ours.get(field), ours.get(CLEARED), withdrawn])
        later = [own for own in rivals if own.stamp > record.stamp]
        return bool(later) and all(merging.stands_in_for_earlier(own, record) for own in later)

    return {
        field: record._replace(stamp=merging.standing_in(stamp, record.stamp))
        if has_lost_to_undo(field, record)
        else record
        for field, record in theirs.items()
    }


def _is_from_before_leaving(store: Store, saved: Saved) -> bool:
    """A follower keeps no record of what its primary takes away, so its backups would undo that."""
    then = saved_device(saved)
    return then.door in store.records.values(DeviceValues).left and then.door not in then.left


def _keep_own(store: Store, actor: Actor, records: dict[str, Fields]) -> None:
    """The door stays who it is, in its own site and in any lockdown, and the admin stays in."""

    def drop(subject: str, field: str) -> None:
        records[subject] = {f: it for f, it in records.get(subject, {}).items() if f != field}

    doors, device = store.doors, DeviceValues.subject()
    if store.admins.named(actor.name):
        records.pop(AdminValues.subject(admin_token(actor.name)), None)
    if doors.mode().lockdown:
        drop(ModeValues.subject(doors.own()), "lockdown")
    if store.people.count():
        drop(device, "door")
    if doors.secret() and device in records:
        is_other_site = DeviceValues.of(records.pop(device)).secret not in (None, doors.secret())
        for subject in [each for each in records if is_other_site and kind_of(each) is DoorValues]:
            del records[subject]


def _leave_out_tokens(store: Store, records: dict[str, Fields]) -> list[str]:
    """A token that only the backup knows may have been revoked since, and is easily replaced."""
    names = []
    for subject in [each for each in records if kind_of(each) is TokenValues]:
        ours = store.records.get(subject)
        name = TokenValues.of(merged(ours, records[subject])).name
        if name and not TokenValues.of(ours).name:
            names.append(name)
            del records[subject]
    return sorted(names)


def _end_invitations(store: Store, records: dict[str, Fields]) -> int:
    """So may an invitation, or it was used. It is ended, since it replaced any earlier one."""
    ended = 0
    for subject, theirs in records.items():
        if (saved := theirs.get("invitation")) and saved.value:
            ours = store.records.get(subject)
            after = PersonValues.of(merged(ours, theirs)).invitation
            if after and after != PersonValues.of(ours).invitation:
                records[subject] = {**theirs, "invitation": merging.retracted(saved)}
                ended += 1
    return ended


def _ask_about_newcomers(
    store: Store, saved: Saved, records: dict[str, Fields], answers: Mapping[str, str]
) -> list[Question]:
    """Takes out of `records` each newcomer who may be known here, unless the admin admits them."""
    new = [
        subject
        for subject in records
        if kind_of(subject) is PersonValues and "number" not in store.records.get(subject)
    ]
    if not (new and store.records.has_people_apart_from(saved.keys())):
        return []
    owners = {each: token for token, its in store.faces.all_digests().items() for each in its}
    cards: dict[str, dict[str, str]] = defaultdict(dict)
    for subject, fields in records.items():
        if kind_of(subject) is CardValues and (holder := CardValues.of(fields).holder):
            cards[holder.person][subject] = holder.card
    questions = []
    for subject in new:
        values = PersonValues.of(merging.merge(store.records.get(subject), records[subject]))
        if not values.number:
            continue
        held = cards[token_of(subject)]
        photos = [bytes.fromhex(it) for face in values.faces.values() for it in face[:2] if it]
        newcomer = Newcomer(values.shown_name, values.member_id, list(held.values()), photos)
        # Whoever is in the backup too was told apart from them at the backup's own door.
        found = identity.resemblances(store, newcomer, owners)
        if found := [each for each in found if PersonValues.subject(each.token) not in saved]:
            who = f"The backup's {newcomer.name}"
            questions.append(identity.question(str(values.number), who, found, answers, False))
            for left_out in () if questions[-1].answer else (subject, *held):
                del records[left_out]
    return questions
