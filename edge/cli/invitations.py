"""The command that invites people to enrol themselves at the door."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from edge.cli import env
from edge.cli.options import csv_option, either, flag, foveagate, json_option
from edge.errors import InputError, UsageError
from edge.terminal import note, progress, result, write_csv

if TYPE_CHECKING:
    from collections.abc import Sequence

    from edge.admin.people.invitations import Invited, Pending
    from edge.store.store import Store


@foveagate.command()
@click.argument("name", required=False)
@flag("--missing", help="Invite everybody who has no face, no PIN and no invitation.")
@flag("--list", "as_list", help="List the invitations that still work.")
@flag("--revoke", help="Make this person's invitation stop working.")
@click.option("--days", type=int, metavar="N", help="How long it works: 7 by default, 30 at most.")
@json_option
@csv_option
def invite(
    name: str | None,
    missing: bool,
    as_list: bool,
    revoke: bool,
    days: int | None,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Make a code with which somebody enrols at the door, and show it once."""
    from edge.admin.people import accounts, invitations

    either("name", "missing", "as_list", required=True)
    either("days", "as_list", "revoke")
    either("as_json", "as_csv")
    if revoke and name is None:
        raise UsageError("--revoke goes with a NAME")
    actor = env.actor()
    with env.store() as store:
        if as_list:
            _show(pending := invitations.pending(store, actor), as_json, as_csv)
            if not pending:
                note("Nobody has an invitation.")
            return
        chosen = invitations.awaiting(store) if name is None else [accounts.find(store, name)]
        tokens = [account.person.token for account in chosen]
        if revoke:
            if not invitations.revoke(store, actor, tokens[0]):
                raise InputError(f"{name}: they have no invitation")
            note("The invitation is revoked.")
            return
        days = invitations.DAYS if days is None else days
        _invite(store, tokens, days, as_json, as_csv)


def invite_members() -> None:
    """Invites those on the members' list who have no face, no PIN and no invitation."""
    from edge.admin.people import invitations

    with env.store() as store:
        members = invitations.awaiting(store, listed_only=True)
        _invite(store, [each.person.token for each in members], invitations.DAYS, False, False)


def _invite(store: Store, tokens: list[str], days: int, as_json: bool, as_csv: bool) -> None:
    from edge.admin.people import invitations

    config = env.config()
    _show(invitations.invite_all(store, env.actor(), tokens, days, progress), as_json, as_csv)
    if tokens:
        for sentence in invitations.how_to_use(config), *invitations.limits(store, config):
            note(sentence)
    else:
        note("Nobody is waiting for an invitation.")


def _show(found: Sequence[Invited | Pending], as_json: bool, as_csv: bool) -> None:
    from edge.admin.reports.invitation_list import csv_lines, record_of

    zone = env.config().clock.zone
    if as_csv:
        write_csv(csv_lines(found, zone))
        return
    for record in (record_of(each, zone) for each in found):
        code = f": {record['code']}" if "code" in record else ""
        until = str(record["until"])[:16].replace("T", " ")
        result(
            as_json, record, f"{record['name']} (number {record['number']}){code}, until {until}"
        )
