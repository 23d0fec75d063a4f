"""PINs and cards."""

from collections.abc import Collection

from edge.access.rules import Account
from edge.errors import InputError
from edge.store import tombstones
from edge.store.ledger import Kind
from edge.store.limits import short_digest
from edge.store.subject import Subject


class Credentials(Subject):
    def set_pin(self, token: str, pin_hash: str | None, once: bool = False) -> None:
        """What the old PIN taught the door goes with it."""
        store = self._store
        with store.transaction():
            old = self._column("SELECT pin_hash FROM people WHERE token = ?", token)
            store.people.update_access(token, pin_hash=pin_hash, pin_once=bool(once and pin_hash))
            if any(old):
                store.faces.drop_learned(token)
                replaced = tombstones.of_pin(short_digest(old[0]))
                store.revocations.record(Kind.ERASED, token, digests=[replaced])

    def spend_pin(self, account: Account) -> bool:
        """Uses up a one-time PIN, durably and without the write lock. False if it was used."""
        return self._store.throttles.spend(account.pin_hash or "")

    def clear_spent_pins(self) -> None:
        """Puts on record what `spend_pin` has done, for backups and other doors."""
        rows = self._sql.execute("SELECT token, pin_hash FROM people WHERE pin_once").fetchall()
        for token, pin_hash in rows:
            if self._store.throttles.is_spent(pin_hash):
                with self._store.transaction():
                    if self._column("SELECT pin_hash FROM people WHERE token = ?", token) == [
                        pin_hash
                    ]:
                        self._store.people.update_access(token, pin_hash=None, pin_once=False)

    def add_card(self, token: str, card: str, listed: bool = False) -> None:
        """`listed` says that it is on the members' list. A card that was lost no longer is."""
        store = self._store
        with store.transaction():
            for holder in self._column(
                """SELECT name FROM cards JOIN people ON token = person
                WHERE card = ? AND person != ?""",
                card,
                token,
            ):
                raise InputError(f"the card {card} belongs to {holder}")
            store.people.update_access(token)
            self._sql.execute("REPLACE INTO cards VALUES (?, ?, ?)", [card, token, listed])
            store.tombstones.clear([tombstones.of_card(card)])

    def revoke_card(self, card: str, lost: bool = True) -> None:
        """No list and no restore gives a `lost` card to anybody. What it taught goes too."""
        store = self._store
        with store.transaction():
            holders = self._column("DELETE FROM cards WHERE card = ? RETURNING person", card)
            if not holders:
                raise InputError(f"nobody has the card {card}")
            store.people.update_access(holders[0])
            store.faces.drop_learned(holders[0])
            if lost:
                store.revocations.record(
                    Kind.ERASED, holders[0], digests=[tombstones.of_card(card)]
                )

    def listed_cards(self) -> set[str]:
        return set(self._column("SELECT card FROM cards WHERE listed"))

    def put_cards(self, token: str, cards: Collection[str]) -> None:
        """Part of `People.put`. A card that somebody else holds changes hands."""
        held = set(self._column("SELECT card FROM cards WHERE person = ?", token))
        self._sql.executemany("DELETE FROM cards WHERE card = ?", zip(held - set(cards)))
        self._sql.executemany(
            "REPLACE INTO cards VALUES (?, ?, 0)", [(card, token) for card in set(cards) - held]
        )

    def put_listed(self, cards: Collection[str]) -> None:
        self._sql.execute("UPDATE cards SET listed = 0 WHERE listed")
        self._sql.executemany("UPDATE cards SET listed = 1 WHERE card = ?", zip(cards))
