"""Assigning and revoking cards."""

import time

from edge.access.policy import WITH_CARD
from edge.access.rules import Account
from edge.admin.changes import account_of, editing, revoking
from edge.config import Config
from edge.errors import InputError
from edge.hardware.sockets import Ask
from edge.store.audit import Action
from edge.store.store import Store

MAX_CARDS = 10  # of one person
TAP_SECONDS = 20


def policy_remarks(config: Config) -> list[str]:
    """For whoever gives out cards at a door that takes none."""
    if config.door.policy & WITH_CARD:
        return []
    policy = config.door.policy_text
    return [f"Cards do not open this door yet, because its door.policy is {policy}."]


def tapped_card(config: Config, ask: Ask) -> str:
    """The next card at the running door's reader. That tap opens nothing."""
    if not config.has_reader:
        raise InputError("this door has no card reader; type the card's number instead")
    deadline = time.monotonic() + TAP_SECONDS
    while time.monotonic() < deadline:
        if card := ask("read_card")["card"]:
            return str(card)
        time.sleep(0.1)
    raise InputError(f"no card was held to the reader within {TAP_SECONDS} seconds")


def assign(store: Store, actor: str, token: str, card: str) -> Account:
    with editing(store):
        account = account_of(store, token)
        if card not in account.cards:
            require_few_cards(len(account.cards) + 1)
            write_card(store, actor, token, card, listed=False)
        return account_of(store, token)


def revoke(store: Store, actor: str, token: str, card: str | None = None) -> Account:
    """That card, or all of theirs. No members' list or backup gives them out again."""

    def change() -> Account:
        account = account_of(store, token)
        if not account.cards or card not in (None, *account.cards):
            raise InputError(f"{account.person.name} has no card {card or 'at all'}")
        for each in [card] if card else account.cards:
            take_card(store, actor, token, each, lost=True)
        return account_of(store, token)

    return revoking(store, change)


def require_few_cards(cards: int) -> None:
    if cards > MAX_CARDS:
        raise InputError(f"a person may have {MAX_CARDS} cards at most")


def write_card(store: Store, actor: str, token: str, card: str, listed: bool) -> None:
    store.credentials.add_card(token, card, listed)
    store.audit.add(actor, Action.CARD_ASSIGNED, token, _ending(card))


def take_card(store: Store, actor: str, token: str, card: str, lost: bool) -> None:
    store.credentials.revoke_card(card, lost)
    store.audit.add(actor, Action.CARD_REVOKED, token, _ending(card))


def _ending(card: str) -> str:
    """A whole number is enough to copy the card, and the trail outlives its holder."""
    return f"ending in {card[-3:]}"
