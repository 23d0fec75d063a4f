"""The primary's side of the list: what each follower should hold, and what each hands back."""

import functools
import operator
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from edge.admin.actors import full_admin
from edge.admin.changes import settle_doubles
from edge.bridge import protocol
from edge.bridge.protocol import BUCKETS, MAX_BYTES, Holding, Receipt, Report, bucket_of
from edge.bridge.receipts import Receipts
from edge.formats import bundles
from edge.formats.site_keys import NotAuthenticError, SiteKeys
from edge.store.audit import Action
from edge.store.bundles import bundle_of
from edge.store.names import digest
from edge.store.records import merging
from edge.store.records.merging import Fields
from edge.store.records.subjects import (
    CardValues,
    GroupValues,
    ModeValues,
    PersonValues,
    SiteValues,
    checked_fields,
    kind_of,
    token_of,
)
from edge.store.store import Store

Audience = frozenset[str] | None  # the doors that may read a subject; None is every door
Holdings = Mapping[int, Mapping[str, Holding]]
_FOLLOWER = full_admin("a follower")
_DOUBLE = "it brought back a number or a group's name that was taken; see the audit trail"
_FAR_FUTURE = merging.stamp_of(1 << 58)  # a stolen door must not run the stamps up to their end


class _Entry(NamedTuple):
    subject: str = ""
    digest: int = 0  # of its records
    receipt: int = 0  # the digest in its receipt
    audience: Audience = frozenset()

    def is_for(self, door: str) -> bool:
        return self.audience is None or door in self.audience


class _Difference(NamedTuple):
    label: str
    held: Holding
    entry: _Entry


class Updates(NamedTuple):
    receipts: dict[str, Receipt]
    subjects: dict[str, str]
    bundles: list[bytes]
    wanted: list[str]


class Catalogue:
    def __init__(self, store: Store, keys: SiteKeys) -> None:
        self._store, self._receipts = store, Receipts(keys)
        self._buckets: list[dict[str, _Entry]] = [{} for _ in range(BUCKETS)]  # by label
        self._common = 0  # the receipts' part of every manifest
        self._contents: dict[Audience, int] = defaultdict(int)
        self._group_doors: dict[str, Audience] = {}
        self._changed: set[int] = set()
        self._revision = -1
        self.refresh()

    def manifest(self, door: str) -> int:
        own = (part for doors, part in self._contents.items() if doors is None or door in doors)
        return functools.reduce(operator.xor, own, self._common)

    def take_changed(self) -> set[int]:
        """Gives the buckets that have changed since the last call."""
        self.refresh()
        changed, self._changed = self._changed, set()
        return changed

    def refresh(self) -> None:
        store = self._store
        if store.revision() == self._revision:
            return
        with store.snapshot():
            doors = {group.token: group.doors for group in store.groups.all()}
            digests = store.records.digests(self._revision if doors == self._group_doors else -1)
            self._revision, self._group_doors = store.revision(), doors
            groups = store.replication.groups_of(digests)
        for subject in filter(protocol.is_shared, digests.keys() | groups.keys()):
            old = self._entry(label := self._receipts.label(subject))
            content, audience = digests.get(subject, old.digest), self._audience(subject, groups)
            new = _Entry(subject, content, self._receipts.digest(content), audience)
            if new != old:
                self._buckets[bucket_of(label)][label] = new
                self._changed.add(bucket_of(label))
                for each in old, new:
                    self._common ^= protocol.manifest_part(label, receipt=each.receipt)
                    self._contents[each.audience] ^= protocol.manifest_part(label, 0, each.digest)

    def learn(self, door: str, report: Report, warn: Callable[[str], None]) -> bool:
        """Merges what a follower knows, as after a restore, and says whether any was news."""
        store, handed = self._store, self._handed_back(report.holdings)
        if (mode := ModeValues.subject(door)) and report.mode != store.records.text(mode):
            own = checked_fields(mode, report.mode)
            own = {f: it for f, it in own.items() if f in ModeValues.model_fields}
            if all(record.stamp < _FAR_FUTURE for record in own.values()):
                handed[mode] = merging.merge(handed.get(mode, {}), own)
        news = {
            subject: fields
            for subject, fields in handed.items()
            if merging.merge(ours := store.records.get(subject), fields) != ours
        }

        def change() -> None:
            for subject, fields in news.items():
                store.records.merge(subject, fields)
            for subject, crops in report.pictures.items():  # only those on record are taken
                store.records.merge(subject, {}, {digest(crop).hex(): crop for crop in crops})
            if amount := len(news.keys() - {mode}):
                store.audit.add(_FOLLOWER.name, Action.HANDED_BACK, detail=f"{amount} in all")
                if settle_doubles(store, _FOLLOWER, news):
                    warn(_DOUBLE)

        if is_news := bool(news or report.pictures):
            store.with_disk_reserve(change)
        return is_news

    def updates(self, door: str, report: Report) -> Updates:
        """Gives what the door lacks in the reported buckets, as far as one message holds it."""
        store, found, size = self._store, Updates({}, {}, [], []), 0
        if not report.holdings:
            return found
        with store.snapshot():
            self.refresh()
            for label, held, entry in self._in_turn(door, report):
                if size > MAX_BYTES:
                    break
                subject, text = entry.subject, store.records.text(entry.subject)
                receipt = entry.digest and self._receipts.make(subject, entry.digest, text)
                found.receipts[label] = receipt or Receipt()
                size += len(text)
                if entry.digest and entry.is_for(door):
                    bundle = bundle_of(store, subject, text, learned=False, held=held.pictures)
                    found.subjects[label] = subject
                    found.bundles.append(bundles.pack(bundle))
                    size += len(found.bundles[-1])
                    if held.pictures and store.faces.lacking(token_of(subject)) & {*held.pictures}:
                        found.wanted.append(subject)
        return found

    def _entry(self, label: str) -> _Entry:
        return self._buckets[bucket_of(label)].get(label, _Entry())

    def _in_turn(self, door: str, report: Report) -> list[_Difference]:
        """Newcomers come last, so that a revocation never waits behind their pictures.

        A change to a group or the calendar waits for every bucket that differs. Otherwise its
        longer hours could reach somebody whose removal the broker then withholds.
        """
        first, rules, newcomers = [], [], []
        for each in self._differences(door, report.holdings):
            if each.held.content and kind_of(each.label) in (GroupValues, SiteValues):
                rules.append(each)
            elif bucket_of(each.label) and each.held == Holding():
                newcomers.append(each)
            else:
                first.append(each)
        differing = protocol.differing_buckets(self.manifest(door), int.from_bytes(report.manifest))
        return first + (rules if report.holdings.keys() >= set(differing) else []) + newcomers

    def _differences(self, door: str, holdings: Holdings) -> list[_Difference]:
        found = []
        for number, held in holdings.items():
            bucket = self._buckets[number]
            for label in filter(protocol.is_shared, bucket.keys() | held.keys()):
                entry, holding = self._entry(label), held.get(label, Holding())
                due = entry.receipt, entry.digest * entry.is_for(door)
                if (holding.receipt.digest, holding.content) == due:
                    continue
                # A door that has just been upgraded knows no card's label yet.
                if not entry.digest and self._entry(known := self._receipts.label(label)).is_for(
                    door
                ):
                    label, entry = known, self._entry(known)
                found.append(_Difference(label, holding, entry))
        return found

    def _handed_back(self, holdings: Holdings) -> dict[str, Fields]:
        found: dict[str, Fields] = {}
        for held in holdings.values():
            for label, ((known, sealed), *_) in held.items():
                if sealed and known != self._entry(label).receipt:
                    with suppress(NotAuthenticError):
                        found.update([self._receipts.read(sealed)])
        return found

    def _audience(self, subject: str, groups: Mapping[str, list[str]]) -> Audience:
        """A door gets nothing that it can read of somebody who may not use it."""
        if kind_of(subject) is ModeValues:
            return frozenset([token_of(subject)])
        if kind_of(subject) not in (PersonValues, CardValues):
            return None
        if subject not in groups:
            return frozenset()
        each = [self._group_doors.get(group, frozenset()) for group in groups[subject]]
        return None if not each or None in each else frozenset().union(*filter(None, each))
