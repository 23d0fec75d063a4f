"""Erasing people and faces from every file in the state folder."""

from collections.abc import Container

from edge.errors import InputError
from edge.store import ledger, tombstones
from edge.store.faces import digests_of
from edge.store.ledger import Kind
from edge.store.names import name_digests, name_key
from edge.store.snapshots import Erasure
from edge.store.subject import Subject

READER_SECONDS = 3.0  # that an erasure waits for readers, before it leaves the rest to the door


class Erasures(Subject):
    def erase_person(self, token: str, for_good: bool = True) -> None:
        """One whom a restore has dropped too. `for_good` leaves tombstones."""
        store = self._store
        with store.transaction():
            account = store.people.get(token)
            name = account.person.name if account else store.people.former().get(token)
            if for_good:
                digests = self._column("SELECT digest FROM traces WHERE person = ?", token)
                digests += [each for face in store.faces.digests(token) for each in face.both]
                if name:
                    digests += tombstones.of_identity(name, account.member_id if account else None)
                store.revocations.record(Kind.REMOVED, token, digests=digests)
            self._delete(token)
            if name:
                self._schedule(token, name, whole=True)
                if for_good and account:
                    self.erase_named(name)

    def erase_named(self, name: str) -> bool:
        """Erases whoever only a snapshot or the logs still have by this name, if anybody."""
        store = self._store
        with store.transaction():
            tokens, faces = store.snapshots.traces(name)
            query = "SELECT token FROM former_people WHERE name_key = ?"
            tokens.update(self._column(query, name_key(name)))
            tokens -= {each.person.token for each in store.people.among(tokens)}  # renamed since
            for token in tokens:
                traces = self._column("SELECT digest FROM traces WHERE person = ?", token)
                digests = [*name_digests(name), *faces.get(token, []), *traces]
                store.revocations.record(Kind.REMOVED, token, digests=digests)
                self._delete(token)
                self._schedule(token, name, whole=True)
            return bool(tokens)

    def erase_faces(self, token: str, for_good: bool) -> None:
        store = self._store
        with store.transaction():
            store.people.set_consent(token, None)
            [name] = self._column("SELECT name FROM people WHERE token = ?", token)
            if for_good:
                digests = [tombstones.of_faces_owned(token), tombstones.of_faces_named(name)]
                digests += [each for face in store.faces.digests(token) for each in face.both]
                digests += store.snapshots.traces(name)[1].get(token, [])
                store.revocations.record(Kind.ERASED, token, digests=digests)
            store.faces.put(token, [])
            self._schedule(token, name, whole=False)

    def erase_face(self, token: str, id: int) -> None:
        store = self._store
        with store.transaction():
            if not (face := store.faces.get(token, id)):
                raise InputError("that face has been removed already")
            known = digests_of(face)
            digests = [tombstones.of_misfiled(token, each) for each in known.both]
            # A wrong face may have taught the door more.
            digests.append(tombstones.of_learned(token))
            store.revocations.record(Kind.ERASED, token, digests=digests)
            self._delete_face(token, id, known.digest)

    def erase_tombstoned(self, token: str, tombstoned: Container[bytes]) -> None:
        """Those of a person's faces and cards that another door knows to be gone."""
        store = self._store
        for face in store.faces.of(token):
            if tombstones.match_face(tombstoned, token, digests := digests_of(face)):
                self._delete_face(token, face.id, digests.digest)
        for card in self._column("SELECT card FROM cards WHERE person = ?", token):
            if tombstones.of_card(card) in tombstoned:
                store.credentials.revoke_card(card, lost=False)

    def pending(self) -> bool:
        """Whether erased bytes may still be on the disk, as when a backup was being read."""
        return bool(self._column("SELECT 1 FROM erasures LIMIT 1"))

    def finish(self, seconds: float | None = None) -> bool:
        """Overwrites what is pending, and says whether that is done. A commit calls it."""
        store = self._store
        query = "SELECT id, token, name_digest, whole, face FROM erasures ORDER BY id"
        if not (rows := self._sql.execute(query).fetchall()) or not store.is_writable:
            return True
        erasures = [Erasure(*row[1:]) for row in rows]
        store.snapshots.erase(erasures)
        ledger.erase_limits(store.folder, {each.token for each in erasures if each.whole})
        if not store.flush(READER_SECONDS if seconds is None else seconds):
            return False
        delete = "DELETE FROM erasures WHERE id <= ?"
        store.with_disk_reserve(lambda: self._sql.execute(delete, [rows[-1][0]]))
        return True

    def _delete(self, token: str) -> None:
        self._sql.execute("DELETE FROM people WHERE token = ?", [token])
        self._sql.execute("DELETE FROM traces WHERE person = ?", [token])
        self._sql.execute(
            "REPLACE INTO former_people VALUES (?, NULL, NULL, ?)",
            [token, self._store.raise_revision()],
        )
        self._store.revocations.forget_limits(token)

    def _delete_face(self, token: str, id: int, digest: bytes) -> None:
        faces = self._store.faces
        faces.delete(token, [id])
        if not faces.enrolled(token):  # there is nothing left to hold the learned ones to
            faces.drop_learned(token)
        [name] = self._column("SELECT name FROM people WHERE token = ?", token)
        self._schedule(token, name, whole=False, face=digest)

    def _schedule(self, token: str, name: str, whole: bool, face: bytes | None = None) -> None:
        self._sql.execute(
            "INSERT INTO erasures (token, name_digest, whole, face) VALUES (?, ?, ?, ?)",
            [token, name_digests(name)[0], whole, face],
        )
        self._store.change.erases = True
