"""How the primary's store becomes records, and records become a follower's store.

Each record has a receipt: what was revoked of its subject, which only the primary can read or
make. A follower keeps it, to hand back to a primary that has been restored from an older backup.
"""

import secrets
from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from edge.access.calendar import Calendar
from edge.access.rules import Account, Group
from edge.bridge.joining import Membership
from edge.bridge.protocol import SITE, Model
from edge.formats.records import PersonRecord, put_person, record_of
from edge.formats.site_keys import SiteKeys, seal, unseal
from edge.store.audit import Action
from edge.store.doors import Door
from edge.store.encoding import group_from_json, group_to_json
from edge.store.ledger import Revocation
from edge.store.limits import is_within, narrower_group
from edge.store.settings import CALENDAR
from edge.store.store import Store

_PENDING_SITE = "pending site"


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
    # If they may use only some doors: the key to what follows, sealed for each of those doors.
    readers: dict[str, bytes] | None = None


class Record(NamedTuple):
    key: str
    revision: int
    receipt: bytes
    content: Site | PersonRecord | None  # None for somebody who is erased, or not for this door


def site_of(store: Store) -> Site:
    groups = [group_to_json(group) for group in store.groups.all()]
    return Site(groups=groups, calendar=store.settings.get(CALENDAR), doors=store.doors.all())


def pack(store: Store, keys: SiteKeys, key: str, revision: int) -> bytes:
    receipt = seal(keys.receipt_key(), "receipt", _receipt_of(store, key).to_bytes())
    head, body = _Head(key=key, revision=revision, receipt=receipt), b""
    if key == SITE:
        head.site = site_of(store)
    elif account := store.people.get(key):
        body = record_of(store, account, learned=False).pack()
        if (doors := _doors_of(account)) is not None:
            body = seal(secret := secrets.token_bytes(32), key, body)
            head.readers = {door: seal(keys.door_key(door), key, secret) for door in doors}
    return head.to_bytes() + b"\n" + body


def unpack(packed: bytes, member: Membership) -> Record:
    line, _, body = packed.partition(b"\n")
    head = _Head.model_validate_json(line)
    if head.readers is not None:
        sealed = head.readers.get(member.door)
        body = unseal(unseal(member.door_key, head.key, sealed), head.key, body) if sealed else b""
    content = PersonRecord.unpack(body) if body else head.site
    return Record(head.key, head.revision, head.receipt, content)


def write(store: Store, records: Iterable[Record]) -> None:
    for key, revision, receipt, content in records:
        one_time_pin = None
        if isinstance(content, Site):
            _narrow_to(store, content)
        elif content:
            _put_person(store, content)
            one_time_pin = content.pin_hash if content.pin_once else None
        elif store.people.get(key):
            store.people.forget(key)
        store.replication.hold(key, revision, receipt, one_time_pin)


def finish(store: Store) -> None:
    """Once the whole list is here, the groups and the calendar may allow more than before."""
    if pending := store.replication.get(_PENDING_SITE):
        groups = {group.token: group for group in map(group_from_json, pending["groups"])}
        for group in store.groups.all():
            if group.token in groups:
                store.groups.put(groups[group.token])
            else:
                store.groups.remove(group.token)
        store.settings.put(CALENDAR, pending["calendar"])
        store.replication.set(_PENDING_SITE, None)


def learn(
    store: Store, keys: SiteKeys, receipts: Collection[bytes], known: Container[str]
) -> set[str]:
    """Revokes again what a follower knows to be revoked. It gives the keys that had news."""
    marks = {each.mark for each in store.revocations.all()} if receipts else set()
    doors = {door.token for door in store.doors.all()}
    key, news = keys.receipt_key(), set()
    for sealed in receipts:
        try:
            receipt = _Receipt.model_validate_json(unseal(key, "receipt", sealed))
        except ValueError:
            continue
        new_doors = [door for door in receipt.doors if door.token not in doors]
        is_known = marks.issuperset(each.mark for each in receipt.revocations)
        if is_known and receipt.key in known and not new_doors:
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


def _narrow_to(store: Store, site: Site) -> None:
    """Allows only what both `site` and the store allow, and leaves the rest to `finish`.

    Until then a revocation may be missing, and its subject must gain nothing from that.
    """
    old, new = store.settings.calendar(), Calendar.from_json(site.calendar)
    closures = tuple(sorted({*old.closures, *new.closures}))
    calendar = replace(new if new.country else old, closures=closures)
    store.settings.put(CALENDAR, calendar.to_json())
    other_holidays = old.country and replace(old, closures=closures) != calendar

    held = {group.token: group for group in store.groups.all()}
    # A group that has gone stays while it has members, since a person with no group may use every
    # door. Its name may be another's by now.
    for group in held.values():
        store.groups.put(_nowhere(replace(group, name=group.token)))
    for group in map(group_from_json, site.groups):
        both = narrower_group(group, held.get(group.token, group))
        fits = is_within(both.hours, group.hours) and (both.on_holidays or not other_holidays)
        store.groups.put(both if fits else _nowhere(both))
    for door in site.doors:
        store.doors.put(door)
    store.replication.set(_PENDING_SITE, site.model_dump(include={"groups", "calendar"}))


def _nowhere(group: Group) -> Group:
    return replace(group, doors=frozenset())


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
