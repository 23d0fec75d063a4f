"""Assigning and revoking cards."""

import secrets
import time

from edge.access.cards import Mismatch, other_numbers
from edge.access.policy import WITH_CARD
from edge.access.rules import Account
from edge.admin.actors import Actor
from edge.admin.changes import NoSuchPersonError, account_of, editing, require_admin, revoking
from edge.config import Config
from edge.errors import InputError, about
from edge.hardware.sockets import Ask
from edge.store.audit import Action
from edge.store.store import Store

MAX_CARDS = 10  # of one person
TAP_SECONDS = 20
_MISMATCHES = {
    Mismatch.REVERSED: "with its bytes in the opposite order. If all your cards are like that, "
    "revoke this one and change reader.reverse_bytes in the settings",
    Mismatch.HEXADECIMAL: "if the reader types in hexadecimal. If it does, revoke this one and "
    "turn on reader.hexadecimal in the settings",
    Mismatch.DECIMAL: "if that was written in hexadecimal. Import such cards with 0x before each",
    Mismatch.NO_FACILITY: "with a facility code before it. Import such cards with their facility "
    "code, like 123:306",
}


class LostCardError(InputError):
    """The card was revoked as lost, and the admin has not said that it is found."""


def policy_remarks(config: Config) -> list[str]:
    """Warns whoever gives out cards at a door that takes none."""
    if config.door.policy & WITH_CARD:
        return []
    policy = config.door.policy_text
    return [f"Cards do not open this door yet, because its door.policy is {policy}."]


def poll_reader(actor: Actor, config: Config, ask: Ask, listener: str) -> str | None:
    """Gives the card that was tapped since this listener last asked. That tap opens nothing.

    The door stops listening two seconds after the last call.
    """
    require_admin(actor)
    if not config.has_reader:
        raise InputError("this door has no card reader; type the card's number instead")
    answer = ask("read_card", listener=listener)
    if cause := answer.get("misread"):
        raise InputError(cause)
    return answer["card"]


def tapped_card(actor: Actor, config: Config, ask: Ask) -> str:
    """Waits for the next card at the running door's reader."""
    deadline, listener = time.monotonic() + TAP_SECONDS, secrets.token_hex(8)
    while time.monotonic() < deadline:
        if card := poll_reader(actor, config, ask, listener):
            return card
        time.sleep(0.1)
    raise InputError(f"no card was held to the reader within {TAP_SECONDS} seconds")


def tap_remarks(store: Store, card: str) -> list[str]:
    """Says what the reader sent, and whether the door has that card under another number."""
    remarks = [
        f"That may be the card {other} of {holder.person.name}, {_MISMATCHES[mismatch]}."
        for other, mismatch in other_numbers(card).items()
        if (holder := store.people.with_card(other))
    ]
    seen = f"The reader sent {card}, which is 0x{int(card):X} in hexadecimal"
    if 1 << 16 <= int(card) < 1 << 24:
        seen += f", and {int(card) >> 16}:{int(card) & 0xFFFF} as a facility code and a number"
    return [f"{seen}.", *remarks]


@about("card")
def holder_of(store: Store, card: str) -> Account:
    if holder := store.people.with_card(card):
        return holder
    raise NoSuchPersonError(f"nobody has the card {card}")


def assign(store: Store, actor: Actor, token: str, card: str, found: bool = False) -> Account:
    with editing(store, actor):
        account = account_of(store, token)
        if card not in account.cards:
            require_few_cards(len(account.cards) + 1)
            if not found and store.credentials.is_lost(card):
                raise LostCardError(f"the card {card} was revoked as lost")
            write_card(store, actor, token, card, listed=False)
        return account_of(store, token)


def revoke(store: Store, actor: Actor, token: str, card: str | None = None) -> Account:
    """Revokes that card, or all of theirs. No members' list or backup gives them out again."""

    def change() -> Account:
        account = account_of(store, token)
        if not account.cards or card not in (None, *account.cards):
            raise InputError(f"{account.person.name} has no card {card or 'at all'}")
        for each in [card] if card else account.cards:
            take_card(store, actor, token, each, lost=True)
        return account_of(store, token)

    return revoking(store, actor, change)


def require_few_cards(cards: int) -> None:
    if cards > MAX_CARDS:
        with about("cards"):
            raise InputError(f"a person may have {MAX_CARDS} cards at most")


def write_card(store: Store, actor: Actor, token: str, card: str, listed: bool) -> None:
    store.credentials.add_card(token, card, listed)
    store.audit.add(actor.name, Action.CARD_ASSIGNED, token, _ending(card))


def take_card(store: Store, actor: Actor, token: str, card: str, lost: bool) -> None:
    store.credentials.revoke_card(card, lost)
    store.audit.add(actor.name, Action.CARD_REVOKED, token, _ending(card))


def _ending(card: str) -> str:
    """A whole number is enough to copy the card, and the trail outlives its holder."""
    return f"ending in {card[-3:]}"
