"""Inviting people to enrol themselves at the door."""

import time
from typing import NamedTuple

from edge.access.rules import Account
from edge.admin.actors import Actor
from edge.admin.changes import account_of, editing, require_admin, require_editor, revoking
from edge.config import Config
from edge.errors import InputError
from edge.recognition.recogniser import NETWORKS
from edge.store.audit import Action
from edge.store.invitations import make_code
from edge.store.records.subjects import Invitation
from edge.store.store import Store

DAYS, MAX_DAYS = 7, 30


class Invited(NamedTuple):
    account: Account
    code: str  # in groups of four digits. This is the only time that it can be read
    until: float  # seconds since 1970


class Pending(NamedTuple):
    account: Account
    until: float


def invite(store: Store, actor: Actor, token: str, days: int = DAYS) -> Invited:
    """Makes a code that works once. Any earlier one of this person stops working."""
    require_editor(store, actor)
    if not 1 <= days <= MAX_DAYS:
        raise InputError(f"an invitation lasts from 1 to {MAX_DAYS} days")
    code, code_hash = make_code(account_of(store, token).person.token)
    until = int(time.time()) + days * 24 * 3600
    with editing(store, actor):
        store.people.set(token, invitation=Invitation(code_hash, until))
        store.audit.add(actor.name, Action.INVITED, token, f"for {days} day{'s' * (days > 1)}")
        in_groups = " ".join(code[start : start + 4] for start in range(0, len(code), 4))
        return Invited(account_of(store, token), in_groups, until)


def pending(store: Store, actor: Actor) -> list[Pending]:
    """Lists the invitations that would still work, in the order of their owners' names."""
    require_admin(actor)
    with store.snapshot():
        until = {token: each.until for token, each in store.invitations.all().items()}
        accounts = store.people.among(token for token in until if until[token] > time.time())
    return [Pending(account, until[account.person.token]) for account in accounts]


def valid_until(store: Store, token: str) -> float | None:
    """Says when this person's invitation ends, if they have one that would still work."""
    invitation = store.people.values(token).invitation
    return invitation.until if invitation and invitation.until > time.time() else None


def revoke(store: Store, actor: Actor, token: str) -> bool:
    """Says whether they had an invitation. No undo or restore brings it back."""

    def change() -> bool:
        account_of(store, token)
        if had_one := bool(store.people.values(token).invitation):
            store.people.set(token, invitation=None)
            store.audit.add(actor.name, Action.INVITATION_REVOKED, token)
        return had_one

    return revoking(store, actor, change)


def limits(store: Store, config: Config) -> list[str]:
    """Gives a sentence for each thing that an invitation cannot do at this door."""
    if not config.has_keypad:
        return [
            "This door has no keypad, so the code cannot be typed here. Set screen = true or "
            "usb = true under [keypad]."
        ]
    if config.door.uses_faces and store.setup() != NETWORKS:
        return [
            "Without the networks this door cannot tell a face from a photograph, so an invitation "
            "gives only a PIN or a card here. Run `foveagate models install` to change that."
        ]
    return []
