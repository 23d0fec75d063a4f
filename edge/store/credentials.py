"""PINs and cards."""

import json
import secrets
from collections.abc import Iterable

from edge.access.keypad import PIN_DIGITS, is_trivial
from edge.access.rules import Account
from edge.errors import InputError
from edge.store.connection import Connection, Repository
from edge.store.faces import Faces
from edge.store.people import People, card_token
from edge.store.records import marks
from edge.store.records.repository import Records
from edge.store.records.subjects import CardValues, Holder, Pin
from edge.store.throttles import Throttles


def random_pin() -> str:
    while is_trivial(pin := f"{secrets.randbelow(10**PIN_DIGITS):0{PIN_DIGITS}}"):
        pass
    return pin


class Credentials(Repository):
    """When a PIN or a card is taken away, so are the faces that the door learned with it."""

    def __init__(
        self, db: Connection, records: Records, people: People, faces: Faces, throttles: Throttles
    ) -> None:
        super().__init__(db)
        self._records, self._people = records, people
        self._faces, self._throttles = faces, throttles

    def set_pin(self, token: str, pin_hash: str | None, once: bool = False) -> None:
        with self._db.transaction():
            if any(self._column("SELECT pin_hash FROM people WHERE token = ?", token)):
                self._faces.unlearn(token)
            self._people.set(token, pin=Pin(pin_hash, once))

    def spend_pin(self, account: Account) -> bool:
        """Uses up a one-time PIN, durably and without the write lock.

        It gives False if the PIN had been used already.
        """
        return self._throttles.spend(account.pin_hash or "")

    def spent_pins(self) -> dict[str, str]:
        """Gives the hashes of the one-time PINs that were used and are still on record."""
        query = "SELECT token, pin_hash FROM people WHERE pin_once AND pin_hash NOT NULL"
        rows = self._sql.execute(query).fetchall()
        return {token: pin for token, pin in rows if self._throttles.is_spent(pin)}

    def clear_spent_pins(self) -> None:
        """Puts on record what `spend_pin` has done, for backups and other doors."""
        if self.spent_pins():
            with self._db.transaction():
                for token, spent in self.spent_pins().items():
                    self._people.set(token, pin=Pin(once=True, spent=spent))

    def add_card(self, token: str, card: str, listed: bool = False) -> None:
        """`listed` says that it is on the members' list. A card that was lost no longer is."""
        with self._db.transaction():
            if (holder := self._people.with_card(card)) and holder.person.token != token:
                raise InputError(f"the card {card} belongs to {holder.person.name}")
            self._records.lift([marks.of_lost_card(card)])
            self._records.decide(_subject(card), {"holder": Holder(token, card, listed)})

    def revoke_card(self, card: str, lost: bool = True) -> None:
        """No list gives out a `lost` card again, and no undo does."""
        with self._db.transaction():
            if not (holder := self._people.with_card(card)):
                raise InputError(f"nobody has the card {card}")
            left = marks.as_values([marks.of_lost_card(card)] * lost)
            self._records.decide(_subject(card), {"holder": None, **left})
            self._faces.unlearn(holder.person.token)

    def is_lost(self, card: str) -> bool:
        return bool(self._records.marked([marks.of_lost_card(card)]))

    def is_free(self, card: str) -> bool:
        """Says whether a member may take this card as their own, with no admin to ask."""
        return not (self._people.with_card(card) or self.is_lost(card))

    def card_subjects(self, token: str) -> set[str]:
        return set(self._column("SELECT 'card:' || token FROM cards WHERE person = ?", token))

    def listed_cards(self, of: Iterable[str]) -> set[str]:
        query = "SELECT card FROM cards WHERE listed AND person IN (SELECT value FROM json_each(?))"
        return set(self._column(query, json.dumps(list(of))))


def _subject(card: str) -> str:
    return CardValues.subject(card_token(card))
