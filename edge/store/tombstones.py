"""Digests of what has been erased, so that no folder, gallery, list or restore brings it back.

A face is known by its crop and by the photo that it came from, which outlasts a change of locator.
"""

from collections.abc import Container, Iterable
from dataclasses import replace

from edge.access.person import Person
from edge.access.rules import Account, Rules
from edge.store.encoding import group_from_json, rules_from_json
from edge.store.faces import FaceDigests, Origin
from edge.store.names import digest, free_name, member_key, name_digests, name_key
from edge.store.subject import Subject


def of_identity(name: str, member_id: str | None) -> list[bytes]:
    member = [_of("member", member_key(member_id))] if member_id else []
    return [*name_digests(name), *member]


def of_card(card: str) -> bytes:
    return _of("card", card)


def of_pin(short_digest: str | None) -> bytes:
    """Of a PIN that has been replaced."""
    return _of("pin", short_digest or "")


def of_faces_named(name: str) -> bytes:
    """Stands for any face under this name, until one is enrolled by hand."""
    return _of("faces", name_key(name))


def of_faces_owned(token: str) -> bytes:
    """Stands for every face that a backup from before the erasure has of this person."""
    return _of("faces", token)


def of_learned(token: str) -> bytes:
    """Stands for all that the door had learned of this person when a face of theirs was erased."""
    return _of("learned", token)


def of_misfiled(token: str, face: bytes) -> bytes:
    """For one person alone, since the photo may rightly be somebody else's."""
    return _of("face", token + face.hex())


def match_face(tombstoned: Container[bytes], token: str, face: FaceDigests) -> bool:
    """Whether these tombstones keep this face from this person."""
    digests = [of_faces_owned(token), *face.both, *(of_misfiled(token, d) for d in face.both)]
    digests += [of_learned(token)] if face.origin == Origin.LEARNED else []
    return any(each in tombstoned for each in digests)


class Tombstones(Subject):
    def has_person(self, name: str, member_id: str | None = None) -> bool:
        """Whether somebody of this name or id was removed, and has not been added since."""
        return self.has(of_identity(name, member_id))

    def has_faces(self, name: str, digests: Iterable[bytes] = ()) -> bool:
        """Whether a folder or gallery must leave them out. `digests` are of crops and photos."""
        return self.has([*name_digests(name), of_faces_named(name), *digests])

    def has_face(self, token: str, digests: Iterable[bytes]) -> bool:
        """Whether this one face was removed from this person."""
        return self.has(of_misfiled(token, each) for each in digests)

    def has_card(self, card: str) -> bool:
        return self.has([of_card(card)])

    def add(self, digests: Iterable[bytes], revocation: str) -> None:
        self._sql.executemany(
            "REPLACE INTO tombstones VALUES (?, ?)", [(each, revocation) for each in digests]
        )

    def clear(self, digests: Iterable[bytes]) -> None:
        self._sql.executemany("DELETE FROM tombstones WHERE digest = ?", zip(digests))

    def on_added(self, person: Person, member_id: str | None) -> None:
        """An admin has added them."""
        digests = of_identity(person.name, member_id)
        self.clear(digests)
        self._inherit(person.token, digests)

    def on_faces_added(self, token: str, faces: Iterable[FaceDigests]) -> None:
        """An admin has enrolled these."""
        [name] = self._column("SELECT name FROM people WHERE token = ?", token)
        digests = [each for face in faces for each in face.both]
        self.clear([*name_digests(name), of_faces_named(name), *digests])
        self.clear(of_misfiled(token, each) for each in digests)
        self._inherit(token, digests)

    def leave_traces(self, account: Account) -> None:
        """Of somebody whom a restore is about to drop, so that their limits can follow them."""
        token, revocations = account.person.token, self._store.revocations
        has_limits = account.rules != Rules() or account.groups or account.person.twin
        if has_limits and not revocations.limits(token):
            revocations.record_people([token])  # they were added with these limits
        digests = of_identity(account.person.name, account.member_id)
        digests += [each for face in self._store.faces.digests(token) for each in face.both]
        self._sql.executemany("REPLACE INTO traces VALUES (?, ?)", [(d, token) for d in digests])

    def traces(self) -> dict[bytes, str]:
        return dict(self._sql.execute("SELECT digest, person FROM traces"))

    def put_traces(self, traces: dict[bytes, str]) -> None:
        self._sql.executemany("INSERT OR IGNORE INTO traces VALUES (?, ?)", traces.items())
        self._sql.execute("DELETE FROM traces WHERE person IN (SELECT token FROM people)")

    def _inherit(self, token: str, digests: Iterable[bytes]) -> None:
        """Gives a new person the limits of the same person as a restore dropped them."""
        store, query = self._store, "SELECT person FROM traces WHERE digest = ?"
        for former in {former for each in digests for former in self._column(query, each)}:
            limits, account = store.revocations.limits(former), store.people.get(token)
            if not (limits and account and token in store.change.added):
                continue
            store.people.set_rules(
                token, _inherited(rules_from_json(limits["rules"]), account.rules)
            )
            if limits.get("groups") and not account.groups:
                store.people.set_groups(token, filter(self._restore_group, limits["groups"]))
            if limits.get("twin") and not account.person.twin:
                store.people.update_access(token, twin=limits["twin"])
            store.revocations.record_people([token])
            self._sql.execute("DELETE FROM traces WHERE person = ?", [former])

    def _restore_group(self, token: str) -> bool:
        """Whether the group is there, once one that the restore dropped too is put back."""
        groups = self._store.groups
        if not groups.get(token) and (rows := self._store.revocations.of(token)):
            group = group_from_json(rows[-1].limits)
            groups.put(replace(group, name=free_name(group.name, groups.named)))
        return bool(groups.get(token))

    def has(self, digests: Iterable[bytes]) -> bool:
        query = "SELECT 1 FROM tombstones WHERE digest = ?"
        return any(self._column(query, each) for each in digests)


def _inherited(former: Rules, given: Rules) -> Rules:
    """The limits that the admin has just given, and for the rest the former ones."""
    rules = replace(
        given, hours=given.hours or former.hours, suspended=given.suspended or former.suspended
    )
    if given.first_day or given.last_day:
        return rules
    return replace(former, hours=rules.hours, suspended=rules.suspended, pin_alone=given.pin_alone)


def _of(kind: str, key: str) -> bytes:
    return digest(f"{kind}\0{key}".encode())
