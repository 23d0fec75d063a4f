"""What admins have taken away, so that a restore can take it away again.

The store's own writes record them. Each change to somebody's access records the most that they
may do from then on, so only a subject's last row counts; the earlier marks tell backups' ages.
"""

import json
import secrets
from collections.abc import Collection, Iterable

from edge.store.doors import Door
from edge.store.encoding import Json, group_from_json
from edge.store.ledger import Kind, Revocation
from edge.store.limits import held_to, limits_of, narrower_group
from edge.store.subject import Subject
from edge.store.tombstones import of_pin

_ROWS = """SELECT mark, kind, subject, limits,
    (SELECT group_concat(lower(hex(digest))) FROM tombstones WHERE revocation = mark)
    FROM revocations"""


class Revocations(Subject):
    def all(self) -> list[Revocation]:
        """The oldest first."""
        return self._where("true")

    def of(self, subject: str) -> list[Revocation]:
        return self._where("subject = ?", subject)

    def limits(self, token: str) -> Json | None:
        """As an admin last left this person."""
        rows = self._where("subject = ? AND kind = ?", token, Kind.PERSON)
        return rows[-1].limits if rows else None

    def record(
        self, kind: Kind, subject: str, limits: Json | None = None, digests: Iterable[bytes] = ()
    ) -> None:
        tombstones = [each.hex() for each in digests]
        self.add([Revocation(secrets.token_hex(16), kind, subject, limits or {}, tombstones)])

    def record_people(self, tokens: Collection[str]) -> None:
        for account in self._store.people.among(tokens) if tokens else ():
            self.record(Kind.PERSON, account.person.token, limits_of(account))

    def record_expulsion(self, door: Door) -> None:
        if not self.of(door.token):
            self.record(Kind.EXPELLED, door.token, {"name": door.name, "number": door.number})

    def add(self, revocations: Iterable[Revocation]) -> list[Revocation]:
        """Keeps those that are new here, with their tombstones, and gives them back."""
        new, revocations = [], list(revocations)
        removed = {each.subject for each in revocations if each.kind == Kind.REMOVED}
        with self._store.transaction():
            for each in revocations:
                if each.subject in removed or self._is_removed(each.subject):
                    each = each._replace(limits={})  # an older backup still has them
                if self._sql.execute(
                    """INSERT OR IGNORE INTO revocations (mark, kind, subject, limits)
                    VALUES (?, ?, ?, ?)""",
                    [each.mark, str(each.kind), each.subject, json.dumps(each.limits)],
                ).rowcount:
                    self._store.tombstones.add(map(bytes.fromhex, each.tombstones), each.mark)
                    new.append(each)
            self._store.change.revocations += new
        return new

    def learn(self, revocations: Iterable[Revocation]) -> list[Revocation]:
        """As `add`, and takes away what the new ones took. Give each subject's oldest first."""
        with self._store.transaction():
            new = self.add(revocations)
            for each in {(each.kind, each.subject): each for each in new}.values():
                self._apply(each)
            tombstoned = {bytes.fromhex(digest) for each in new for digest in each.tombstones}
            for token in {each.subject for each in new if each.kind == Kind.ERASED}:
                self._store.erasures.erase_tombstoned(token, tombstoned)
        return new

    def forget_limits(self, token: str) -> None:
        """Of somebody who is erased."""
        self._sql.execute("UPDATE revocations SET limits = '{}' WHERE subject = ?", [token])

    def _is_removed(self, token: str) -> bool:
        query = "SELECT 1 FROM revocations WHERE subject = ? AND kind = ?"
        return bool(self._column(query, token, str(Kind.REMOVED)))

    def _apply(self, revocation: Revocation) -> None:
        store, (_, kind, subject, limits, _) = self._store, revocation
        if kind == Kind.REMOVED:
            store.erasures.erase_person(subject, for_good=False)
        elif kind == Kind.PERSON and (now := store.people.get(subject)):
            is_stale = store.tombstones.has([of_pin(limits.get("pin"))])  # replaced here since
            current = {key: limits[key] for key in limits if key != "pin" or not is_stale}
            if (held := held_to(current, now, None, store.groups.get)) != now:
                store.people.put(held, subject in store.people.listed())
            if held.pin_hash != now.pin_hash:
                store.faces.drop_learned(subject)
            if limits_of(held) != limits:
                store.change.changed.add(subject)
        elif kind == Kind.GROUP and (group := store.groups.get(subject)):
            store.groups.save(narrower_group(group, group_from_json(limits)))
        elif kind == Kind.SETTING:
            store.settings.put(subject, limits["value"])
        elif kind == Kind.EXPELLED:
            store.doors.put(Door(subject, limits["name"], limits["number"], expelled=True))

    def _where(self, condition: str, *values: object) -> list[Revocation]:
        rows = self._sql.execute(f"{_ROWS} WHERE {condition} ORDER BY id", values)
        return [
            Revocation(
                mark, kind, subject, json.loads(limits), digests.split(",") if digests else []
            )
            for mark, kind, subject, limits, digests in rows
        ]
