"""How the primary's store becomes records, and records become a follower's store.

Each record has a receipt: what was revoked of its subject, signed by the primary. A follower
keeps it, to hand back to a primary that has been restored from an older backup.
"""

import secrets
from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic import Field

from edge.access.rules import Account
from edge.bridge.joining import Membership
from edge.bridge.protocol import SITE, Model
from edge.formats.records import PersonRecord, put_person, record_of
from edge.formats.site_keys import SiteKeys, seal, unseal, unverified, verify
from edge.store.audit import Action
from edge.store.doors import Door
from edge.store.encoding import group_from_json, group_to_json
from edge.store.ledger import Revocation
from edge.store.settings import CALENDAR
from edge.store.store import Store


class Site(Model):
    groups: list[dict[str, Any]]
    calendar: Any
    doors: list[Door]


class _Receipt(Model):
    key: str
    revocations: list[Revocation]
    doors: list[Door]


class _Head(Model):
    """A line of JSON. The whole person follows it, unless they have been erased."""

    key: str
    revision: int
    receipt: bytes
    site: Site | None = None
    # If they may use only some doors: the key to what follows, sealed for each of those doors,
    # and what the other doors may know.
    readers: dict[str, bytes] = Field(default={})
    outline: PersonRecord | None = None


class Record(NamedTuple):
    key: str
    revision: int
    receipt: bytes
    content: Site | PersonRecord | None


def site_of(store: Store) -> Site:
    groups = [group_to_json(group) for group in store.groups.all()]
    return Site(groups=groups, calendar=store.settings.get(CALENDAR), doors=store.doors.all())


def pack(store: Store, keys: SiteKeys, key: str, revision: int) -> bytes:
    receipt = keys.sign("receipt", _receipt_of(store, key).to_bytes())
    head, body = _Head(key=key, revision=revision, receipt=receipt), b""
    if key == SITE:
        head.site = site_of(store)
    elif account := store.people.get(key):
        body = record_of(store, account, learned=False).pack()
        if (doors := _doors_of(account)) is not None:
            body = seal(secret := secrets.token_bytes(32), key, body)
            head.readers = {door: seal(keys.door_key(door), key, secret) for door in doors}
            head.outline = PersonRecord.of(account._replace(pin_hash=None, pin_once=False))
    return head.to_bytes() + b"\n" + body


def unpack(packed: bytes, member: Membership) -> Record:
    line, _, body = packed.partition(b"\n")
    head = _Head.model_validate_json(line)
    content = head.site or head.outline
    if sealed := head.readers.get(member.door):
        secret = unseal(member.door_key, head.key, sealed)
        content = PersonRecord.unpack(unseal(secret, head.key, body))
    elif body and not content:
        content = PersonRecord.unpack(body)
    return Record(head.key, head.revision, head.receipt, content)


def write(store: Store, records: Iterable[Record]) -> None:
    for key, revision, receipt, content in records:
        one_time_pin = None
        if isinstance(content, Site):
            _put_site(store, content)
        elif content:
            _put_person(store, content)
            one_time_pin = content.pin_hash if content.pin_once else None
        elif store.people.get(key):
            store.people.forget(key)
        store.replication.hold(key, revision, receipt, one_time_pin)


def drop_groups_that_are_gone(store: Store) -> None:
    """Once the whole list is here, so that they have no members left."""
    for group in store.groups.all():
        if group.name == group.token:
            store.groups.remove(group.token)


def learn(
    store: Store, public_key: bytes, receipts: Collection[bytes], known: Container[str]
) -> set[str]:
    """Revokes again what a follower knows to be revoked. It gives the keys that had news."""
    marks = {each.mark for each in store.revocations.all()} if receipts else set()
    doors = {door.token for door in store.doors.all()}
    news = set()
    for signed in receipts:
        try:
            receipt = _Receipt.model_validate_json(unverified(signed))
            new_doors = [door for door in receipt.doors if door.token not in doors]
            is_known = marks.issuperset(each.mark for each in receipt.revocations)
            if is_known and receipt.key in known and not new_doors:
                continue  # most are, and checking them all would hold up the others
            verify(public_key, "receipt", signed)
        except ValueError:
            continue
        with store.transaction():
            for door in new_doors:
                store.doors.put(door)
            if store.revocations.learn(receipt.revocations):
                person = receipt.key if store.people.get(receipt.key) else None
                store.audit.add("a follower", Action.REVOKED_AGAIN, person)
        news.add(receipt.key)
    return news


def spend_pins(store: Store, spent: Mapping[str, str]) -> None:
    """`spent` has the hash of each, by its owner's token."""
    for account in store.people.among(spent):
        if account.pin_once and account.pin_hash == spent[account.person.token]:
            store.credentials.spend_pin(account)
    store.credentials.clear_spent_pins()


def _doors_of(account: Account) -> frozenset[str] | None:
    """None is every door, and so those that join later too."""
    each = [group.doors for group in account.groups]
    return None if not each or None in each else frozenset().union(*filter(None, each))


def _receipt_of(store: Store, key: str) -> _Receipt:
    subjects, doors = [key], []
    if key == SITE:
        doors = store.doors.all()
        subjects = [CALENDAR, *(group.token for group in store.groups.all())]
        subjects += [door.token for door in doors]
    rows = [row for subject in subjects for row in store.revocations.of(subject)]
    last = {(row.kind, row.subject): row for row in rows}  # only its limits count
    rows = [row if last[row.kind, row.subject] is row else row._replace(limits={}) for row in rows]
    return _Receipt(key=key, revocations=rows, doors=doors)


def _put_site(store: Store, site: Site) -> None:
    # A group that has gone holds nowhere until its members have left it, since a person with no
    # group may use every door. Its name may be another's by now.
    for group in store.groups.all():
        store.groups.put(replace(group, name=group.token, doors=frozenset()))
    for definition in site.groups:
        store.groups.put(group_from_json(definition))
    store.settings.put(CALENDAR, site.calendar)
    for door in site.doors:
        store.doors.put(door)


def _put_person(store: Store, record: PersonRecord) -> None:
    people = store.people
    # Whoever still has their name, number or id has a later record on its way.
    others = [people.named(record.name), people.numbered(record.number)]
    others.append(people.with_member_id(record.member_id) if record.member_id else None)
    for token in {other.person.token for other in others if other} - {record.token}:
        people.forget(token)
    if not record.faces and store.faces.digests(record.token):
        store.faces.expire(record.token)  # which reaches every file
    put_person(store, record)
