"""A follower's side of the list: what it holds, and taking in what the primary sends."""

from collections.abc import Iterable, Mapping

from edge.bridge import protocol
from edge.bridge.joining import Membership
from edge.bridge.protocol import BUCKETS, MAX_BYTES, Holding, Receipt, RoleChangedError, bucket_of
from edge.store.audit import Action
from edge.store.bundles import Bundle, take_bundle
from edge.store.records.subjects import (
    CardValues,
    ModeValues,
    PersonValues,
    checked_fields,
    kind_of,
    token_of,
)
from edge.store.store import Store

MAX_HOLDINGS = 1000  # after which a report takes no more buckets


class Replica:
    def __init__(self, store: Store, member: Membership) -> None:
        self._store, self._member = store, member
        # Each label has the digest in its receipt, and that of the copy in the store.
        self._buckets: list[dict[str, tuple[int, int]]] = [{} for _ in range(BUCKETS)]
        self._manifest, self._revision = 0, -1
        self._subjects = store.replication.card_subjects()
        self._labels = {subject: label for label, subject in self._subjects.items()}
        for label, digest in store.replication.receipt_digests().items():
            self._note(label, receipt=digest)

    def manifest(self) -> int:
        """The manifest is made from the store itself, so any difference from the primary shows."""
        if (revision := self._store.revision()) != self._revision:
            for subject, digest in self._store.records.digests(self._revision).items():
                if protocol.is_shared(subject):
                    self._note(self._labels.get(subject, subject), content=digest)
            self._revision = revision
        return self._manifest

    def holdings(self, buckets: Iterable[int]) -> dict[int, dict[str, Holding]]:
        found, amount = {}, 0
        for number in buckets:
            if amount > MAX_HOLDINGS:
                break
            held = self._buckets[number].items()
            found[number] = {each: self._holding(each, *both) for each, both in held if any(both)}
            amount += len(found[number]) if number else 0  # the first may wait for the others
        return found

    def pictures(self, subjects: Iterable[str]) -> dict[str, list[bytes]]:
        found, size = {}, 0
        for subject in subjects:
            if size < MAX_BYTES:
                found[subject] = list(self._store.faces.pictures(token_of(subject)).values())
                size += sum(map(len, found[subject]))
        return found

    def take(self, receipts: Mapping[str, Receipt], bundles: Mapping[str, Bundle]) -> None:
        """Takes receipts and bundles by label, and forgets each subject that has no bundle."""
        store, member = self._store, self._member

        def change() -> None:
            if store.doors.own() != member.door or not store.doors.primary_name():
                raise RoleChangedError
            was_locked_down = store.doors.mode().lockdown
            for label, receipt in receipts.items():
                store.replication.keep_receipt(label, *receipt)
                nothing = Bundle(self._subjects.get(label, label), "{}", {}, [], {})
                subject = (bundle := bundles.get(label, nothing)).subject
                # The primary has merged this door's copy already, but an admin here may have
                # changed the mode since.
                is_own = subject == ModeValues.subject(member.door)
                take_bundle(store, bundle, checked_fields(subject, bundle.text), replace=not is_own)
                if label not in bundles and kind_of(subject) is CardValues:
                    store.replication.forget_card(label, subject)
                elif label != subject:
                    store.replication.label_card(label, subject)
            if (is_locked_down := store.doors.mode().lockdown) != was_locked_down:
                action = Action.LOCKDOWN if is_locked_down else Action.LOCKDOWN_ENDED
                store.audit.add(f"an admin at {member.primary}", action)

        store.with_disk_reserve(change)
        for label, receipt in receipts.items():
            self._note(label, receipt=receipt.digest)
            if kind_of(label) is CardValues:
                self._relabel(label, bundles[label].subject if label in bundles else None)

    def _relabel(self, label: str, subject: str | None) -> None:
        self._labels.pop(self._subjects.pop(label, ""), None)
        self._note(subject or label, content=0)
        if subject:
            self._subjects[label], self._labels[subject] = subject, label
            self._note(label, content=self._store.records.digest(subject))

    def _holding(self, label: str, receipt: int, content: int) -> Holding:
        store, is_person = self._store, content and kind_of(label) is PersonValues
        pictures = tuple(store.faces.digests(token_of(label))) if is_person else ()
        return Holding(Receipt(receipt, store.replication.receipt(label)), content, pictures)

    def _note(self, label: str, receipt: int | None = None, content: int | None = None) -> None:
        bucket = self._buckets[bucket_of(label)]
        old = bucket.get(label, (0, 0))
        new = old[0] if receipt is None else receipt, old[1] if content is None else content
        bucket[label] = new
        self._manifest ^= protocol.manifest_part(label, old[0] ^ new[0], old[1] ^ new[1])
