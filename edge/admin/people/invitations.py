"""Inviting people to enrol themselves at the door."""

import time
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from edge.access.rules import Account
from edge.admin.actors import Actor
from edge.admin.changes import (
    Progress,
    account_of,
    editing,
    no_progress,
    require_admin,
    require_editor,
    revoking,
)
from edge.config import Config
from edge.errors import InputError
from edge.hardware.clock import Clock
from edge.languages import translatable
from edge.recognition.recogniser import NETWORKS
from edge.recognition.workers import on_every_core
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
    return invite_all(store, actor, [token], days)[0]


def invite_all(
    store: Store,
    actor: Actor,
    tokens: Sequence[str],
    days: int = DAYS,
    progress: Progress = no_progress,
) -> list[Invited]:
    """Invites all of these people or none, as one change."""
    require_editor(store, actor)
    if not 1 <= days <= MAX_DAYS:
        raise InputError(f"an invitation lasts from 1 to {MAX_DAYS} days")
    known = [account_of(store, token).person.token for token in dict.fromkeys(tokens)]
    codes = list(progress(on_every_core(make_code, known), "codes", len(known)))
    until, invited = time.time() + days * 24 * 3600, []
    with editing(store, actor):
        for token, (code, code_hash) in zip(known, codes, strict=True):
            store.people.set(token, invitation=Invitation(code_hash, until))
            store.audit.add(actor.name, Action.INVITED, token, f"for {days} day{'s' * (days > 1)}")
            in_groups = " ".join(code[start : start + 4] for start in range(0, len(code), 4))
            invited.append(Invited(account_of(store, token), in_groups, until))
    return invited


def awaiting(store: Store, listed_only: bool = False) -> list[Account]:
    """Finds those who may enter, but have no face, no PIN and no invitation that works."""
    pinless = store.people.without_pin()
    listed = store.people.listed(each.person.token for each in pinless)
    invited = {token for token, each in store.invitations.all().items() if each.until > time.time()}
    return [
        account
        for account in pinless
        if not listed_only or account.person.token in listed
        if not (account.faces or account.person.token in invited)
        if not (account.rules.suspended or account.rules.lapsed)
        if (account.rules.last_day or date.max) >= date.today()
    ]


def still_valid(store: Store, invited: Iterable[Invited]) -> list[Invited]:
    """Leaves out the codes that have been used, replaced or revoked."""
    return [each for each in invited if valid_until(store, each.account.person.token) == each.until]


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
    holds = {
        "This door has no keypad, so the code cannot be typed here. Turn one on in the "
        "settings.": not config.has_keypad,
        "This door takes no invitation until its clock is trusted. Set the clock, or connect "
        "the door to a time server.": not Clock(config.clock)(),
        "Without the networks this door cannot tell a face from a photograph, so an invitation "
        "gives only a PIN or a card here. Run `foveagate models install` to change that.": (
            config.door.uses_faces and store.setup() != NETWORKS
        ),
        "The door needs a screen, on which the member reads what they agree to.": (
            not config.keypad.screen
        ),
    }
    return [sentence for sentence in holds if holds[sentence]]


def how_to_use(config: Config) -> str:
    """Gives the sentence that goes to a member with their code."""
    if config.keypad.screen:
        return translatable("At the door, tap “Use number and PIN” and type the code instead.")
    return translatable("Type the code on the door's keypad, and press Enter (or #).")
