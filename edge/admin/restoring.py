"""A restore replaces everything, and then takes away again what was taken since the backup."""

import itertools
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from edge.access.rules import Account, Group
from edge.errors import InputError
from edge.formats.backup import Contents, Cover
from edge.formats.records import FaceRecord, PersonRecord, put_faces
from edge.store import audit, tombstones
from edge.store.doors import OWN_DOOR, Door
from edge.store.encoding import Json, group_from_json, group_to_json
from edge.store.faces import FaceDigests, Origin
from edge.store.ledger import Kind, Revocation
from edge.store.limits import allows_more, held_to, limits_of, narrower_group, short_digest
from edge.store.names import free_name, member_key, name_key
from edge.store.settings import ON_ACCESS
from edge.store.store import Store
from edge.store.templates import template_owners


class StalePlanError(InputError):
    """Something has changed since the preview, so show a new one."""


class Entry(NamedTuple):
    """A person without the pictures of their faces."""

    account: Account
    faces: list[FaceDigests]

    @property
    def digests(self) -> list[bytes]:
        """All by which a tombstone or a trace may know them."""
        return [*self.identity, *(each for face in self.faces for each in face.both)]

    @property
    def identity(self) -> list[bytes]:
        return tombstones.of_identity(self.account.person.name, self.account.member_id)


@dataclass
class Backup:
    """All of a backup that a restore is decided by."""

    cover: Cover
    groups: dict[str, Group]
    people: dict[str, Entry]
    listed: set[str]

    @staticmethod
    def read(contents: Contents) -> "Backup":
        cover, people, listed = contents.cover, {}, set()
        groups = {group.token: group for group in map(group_from_json, cover.groups)}
        if len({name_key(group.name) for group in groups.values()}) < len(cover.groups):
            raise InputError("the backup is damaged: a group is in it twice")
        names: set[str] = set()
        taken: set[object] = set()
        for record in map(operator.call, contents.people):
            # An earlier format told apart names that differ only by an invisible mark.
            record.name = free_name(record.name, lambda name: name_key(name) in names)
            names.add(name_key(record.name))
            keys = {record.token, record.number, *(("card", card) for card in record.cards)}
            keys |= {("id", member_key(record.member_id))} if record.member_id else set()
            if keys & taken:
                raise InputError(f"the backup is damaged: {record.name} is in it twice")
            taken |= keys
            people[record.token] = Entry(record.account(groups), [f.digests for f in record.faces])
            listed |= {record.token} if record.listed else set()
        return Backup(cover, groups, people, listed)


class Restore:
    """What a backup makes of a store. Make it in one snapshot; only `write` changes anything."""

    def __init__(self, store: Store, backup: Backup, ledger: Iterable[Revocation]) -> None:
        self.backup, self.version = backup, version_of(store)
        faces = store.faces.all_digests()
        self.present = {
            each.person.token: Entry(each, faces.get(each.person.token, []))
            for each in store.people.all()
        }
        self.present_groups = {group.token: group for group in store.groups.all()}
        self.present_settings = store.settings.shared()
        self._sort_revocations(store.revocations.all(), ledger)

        self.groups = {token: self._held_group(group) for token, group in backup.groups.items()}
        self.left_out = {token for token, each in backup.people.items() if self._is_removed(each)}
        kept = {token: each for token, each in backup.people.items() if token not in self.left_out}
        self.dropped = {token: each for token, each in self.present.items() if token not in kept}
        self.unknown = kept.keys() - self.present.keys() - store.people.former().keys()
        self._lost_traces = {  # of those who were added since the backup to a store that is lost
            bytes.fromhex(each.limits["name"]): each.subject
            for each in self._lost
            if each.kind == Kind.PERSON and "name" in each.limits
            if each.subject not in kept and each.subject not in self._removed
        }
        self._traces = self._lost_traces | store.tombstones.traces()
        self._traces |= {d: token for token, each in self.dropped.items() for d in each.digests}
        self._changed: set[str] = set()  # whose limits no revocation has yet
        self.people = {token: self._held_person(each) for token, each in kept.items()}
        self.settings = self._settings()

    def write(self, store: Store, records: Iterable[Callable[[], PersonRecord]]) -> None:
        """Inside a transaction. `records` are the backup's, read again for their faces."""
        store.raise_revision()
        store.replication.reset()
        self._write_revocations(store)
        for token, each in self.dropped.items():
            if token not in self._removed:
                store.people.drop(each.account)
        store.groups.put_all(self.groups.values())
        for token in self._diverged & self.groups.keys():
            store.revocations.record(Kind.GROUP, token, group_to_json(self.groups[token]))
        self._write_people(store)
        self._write_faces(store, records)
        self._write_the_rest(store)

    def _sort_revocations(self, stored: list[Revocation], ledger: Iterable[Revocation]) -> None:
        """Sorts the revocations into those that only this door, or only the backup, knows."""
        marks = {each.mark for each in stored}
        self._lost = [each for each in ledger if each.mark not in marks]  # with a damaged store
        ours, theirs = [*stored, *self._lost], self.backup.cover.revocations
        marks |= {each.mark for each in self._lost}
        known = {each.mark for each in theirs}
        later = [each for each in ours if each.mark not in known]
        self._backup_only = [each for each in theirs if each.mark not in marks]
        self._latest = {(each.kind, each.subject): each for each in ours}
        self._later = {key: r.limits for key, r in self._latest.items() if r.mark not in known}
        self._diverged = {
            each.subject
            for each in self._backup_only
            if each.kind != Kind.ERASED and (each.kind, each.subject) in self._later
        }
        self._removed = {each.subject for each in (*ours, *theirs) if each.kind == Kind.REMOVED}
        self._later_tombstones, self._backup_tombstones = (
            _digests(later),
            _digests(self._backup_only),
        )
        self._removed_digests = _digests(each for each in later if each.kind == Kind.REMOVED)
        self._all_tombstones = _digests(ours) | self._backup_tombstones

    def _is_removed(self, saved: Entry) -> bool:
        """Perhaps under another token, as when they were enrolled on two cards."""
        token = saved.account.person.token
        if token in self._removed or token in self.present or not self._later_tombstones:
            return token in self._removed
        by_name = not self._later_tombstones.isdisjoint(saved.identity)
        return by_name or not self._removed_digests.isdisjoint(saved.digests)

    def _held_group(self, saved: Group) -> Group:
        limits = self._later.get((Kind.GROUP, saved.token))
        return narrower_group(saved, group_from_json(limits)) if limits else saved

    def _group(self, token: str) -> Group | None:
        """One that the backup lacks stays for those who have been moved into it since."""
        if token not in self.groups and (latest := self._latest.get((Kind.GROUP, token))):
            group = group_from_json(latest.limits)
            names = {name_key(each.name) for each in self.groups.values()}
            name = free_name(group.name, lambda name: name_key(name) in names)
            self.groups[token] = replace(group, name=name)
        return self.groups.get(token)

    def _held_person(self, saved: Entry) -> Entry:
        account, token = saved.account, saved.account.person.token
        now = self.present.get(token)
        account = account._replace(groups=tuple(self.groups[g.token] for g in account.groups))
        if limits := self._later.get((Kind.PERSON, token)):
            if tombstones.of_pin(limits.get("pin")) in self._backup_tombstones:
                limits = {key: value for key, value in limits.items() if key != "pin"}
            account = held_to(limits, account, now.account if now else None, self._group)
        for limits in () if now else self._limits_of_doubles(saved):
            account = held_to(limits, account, None, self._group)
            self._changed.add(token)
        if token in self._diverged:
            self._changed.add(token)
            if allows_more(account, saved.account):  # the two cards' limits do not fit together
                account = account._replace(rules=replace(account.rules, suspended=True))
        if self._later_tombstones:
            cards = (
                card
                for card in account.cards
                if tombstones.of_card(card) not in self._later_tombstones
            )
            account = account._replace(cards=tuple(cards))
            if tombstones.of_pin(short_digest(account.pin_hash)) in self._later_tombstones:
                account = account._replace(pin_hash=None, pin_once=False)
        return self._with_faces(account, saved, now)

    def _limits_of_doubles(self, saved: Entry) -> list[Json]:
        """Of the same person under other tokens, whom this restore or an earlier one drops."""
        doubles = {self._traces.get(each) for each in saved.digests} if self._traces else set()
        found: list[Json] = []
        for token in sorted(filter(None, doubles - {saved.account.person.token})):
            now, latest = self.present.get(token), self._latest.get((Kind.PERSON, token))
            limits = limits_of(now.account) if now else latest.limits if latest else {}
            found.append({key: limits[key] for key in ("rules", "groups", "twin") if key in limits})
        return found

    def _with_faces(self, account: Account, saved: Entry, now: Entry | None) -> Entry:
        token, faces = account.person.token, saved.faces
        if self._later_tombstones and tombstones.of_faces_owned(token) in self._later_tombstones:
            account = account._replace(consent_day=now.account.consent_day if now else None)
            faces = _not_erased(token, now.faces if now else [], self._backup_tombstones)
        elif self._later_tombstones:
            faces = _not_erased(token, faces, self._later_tombstones)
        enrolled = [face for face in faces if face.origin != Origin.LEARNED]
        same_pin = account.pin_hash == saved.account.pin_hash
        if not (enrolled and same_pin and set(saved.account.cards) <= set(account.cards)):
            faces = enrolled
        return Entry(account._replace(faces=len(enrolled)), faces)

    def _settings(self) -> Json:
        """Those that the backup lacks, such as the secret of a site, stay."""
        unset = dict.fromkeys([*ON_ACCESS, OWN_DOOR])
        later = {
            key: each["value"] for (kind, key), each in self._later.items() if kind == Kind.SETTING
        }
        return self.present_settings | unset | self.backup.cover.settings | later

    def _write_revocations(self, store: Store) -> None:
        store.revocations.add(self._lost)
        store.change.revocations.clear()  # the ledger has them
        store.revocations.add(self._backup_only)
        for token in self._removed & (self.present.keys() | store.people.former().keys()):
            store.people.forget(token)
        for token in {each.subject for each in self._backup_only if each.kind == Kind.ERASED}:
            store.erasures.erase_tombstoned(token, self._backup_tombstones)
        for each in self._lost:  # the ledger of format 2 had no tombstones
            if each.subject in self.left_out and each.kind == Kind.REMOVED and not each.tombstones:
                digests = self.backup.people[each.subject].digests
                store.revocations.record(Kind.REMOVED, each.subject, digests=digests)
        store.change.changed = set(self._changed)

    def _write_people(self, store: Store) -> None:
        listed = store.people.listed()
        stored = {each.person.token: each for each in store.people.all()}
        differing = {
            token: each.account
            for token, each in self.people.items()
            if stored.get(token) != each.account
            or (token in listed) != (token in self.backup.listed)
        }
        store.people.vacate(differing)
        for token, account in differing.items():
            store.people.put(account, token in self.backup.listed)
        for each in self.people.values() if self._all_tombstones else ():
            name, cards = each.account.person.name, each.account.cards
            digests = [*each.digests, *map(tombstones.of_card, cards)]
            digests += [tombstones.of_faces_named(name)] if each.faces else []
            store.tombstones.clear(self._all_tombstones.intersection(digests))

    def _write_faces(self, store: Store, records: Iterable[Callable[[], PersonRecord]]) -> None:
        stored, trained = store.faces.all_digests(), template_owners(store)
        for token, read in itertools.zip_longest(self.backup.people, records):
            faces = self.people[token].faces if token in self.people else None
            if faces is None or (
                faces == stored.get(token, []) and (token in trained or not faces)
            ):
                continue
            if not read or (record := read()).token != token:
                raise StalePlanError(
                    "the copy has changed since the preview, so nothing was restored"
                )
            wanted = {face.digest for face in faces}
            if wanted != {face.digest for face in record.faces}:
                both = [*record.faces, *map(FaceRecord.of, store.faces.of(token))]
                record.faces, record.templates = [f for f in both if f.digest in wanted], []
            put_faces(store, record)

    def _write_the_rest(self, store: Store) -> None:
        cover = self.backup.cover
        store.people.reserve_numbers(cover.last_number)
        store.credentials.put_listed(cover.listed_cards)
        former = {
            token: name
            for token, name in cover.former.items()
            if token not in self.people and token not in self._removed
            if self._later_tombstones.isdisjoint(tombstones.of_identity(name, None))
        }
        for token, name in former.items():
            store.people.put_former(token, name)
        store.tombstones.put_traces(self._lost_traces)  # first, since they are the newer
        store.tombstones.put_traces(
            {each: token for each, token in cover.traces if token in former}
        )
        for key, value in self.settings.items():
            store.settings.put(key, value)
            if key in self._diverged:
                store.settings.set(key, value)
        expelled = [
            Door(token, limits["name"], limits["number"], expelled=True)
            for (kind, token), limits in self._later.items()
            if kind == Kind.EXPELLED
        ]
        for door in *cover.doors, *expelled:
            store.doors.put(door)
        store.audit.learn(audit.Entry(*row) for row in cover.audit)


def version_of(store: Store) -> tuple[str, int] | None:
    """None for any store that has never been changed."""
    return (store.identity(), revision) if (revision := store.revision()) else None


def _digests(revocations: Iterable[Revocation]) -> set[bytes]:
    return {bytes.fromhex(digest) for each in revocations for digest in each.tombstones}


def _not_erased(token: str, faces: list[FaceDigests], tombstoned: set[bytes]) -> list[FaceDigests]:
    return [face for face in faces if not tombstones.match_face(tombstoned, token, face)]
