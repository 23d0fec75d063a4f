"""Making, listing and revoking invitations."""

import time

import pytest

from edge.admin import undo
from edge.admin.actors import Actor, NotAllowedError, full_admin
from edge.admin.people import accounts, invitations
from edge.errors import InputError
from edge.store.admins import Role

ADMIN = full_admin("test")


@pytest.fixture
def ann(store):
    return accounts.find(store, "ann").person.token


def test_an_invitation_is_listed_until_it_ends_and_its_code_is_stored_nowhere(
    store, state, ann, monkeypatch
):
    invited = invitations.invite(store, ADMIN, ann, days=2)
    assert invitations.pending(store, ADMIN) == [(invited.account, invited.until)]
    assert invited.until == pytest.approx(time.time() + 2 * 24 * 3600, abs=60)
    secret = invited.code.replace(" ", "")[5:].encode()
    assert not any(secret in file.read_bytes() for file in state.rglob("*") if file.is_file())
    monkeypatch.setattr(time, "time", lambda: invited.until)
    assert (invitations.pending(store, ADMIN), invitations.valid_until(store, ann)) == ([], None)


def test_making_an_invitation_can_be_undone_and_revoking_one_cannot(store, ann):
    invitations.invite(store, ADMIN, ann)
    undo.undo(store, ADMIN, undo.plan(store, ADMIN, undo.last_change(store)))
    assert not invitations.revoke(store, ADMIN, ann)
    invitations.invite(store, ADMIN, ann)
    before = store.history.changes()
    assert invitations.revoke(store, ADMIN, ann)
    assert (store.history.changes(), invitations.pending(store, ADMIN)) == (before, [])


def test_only_an_admin_invites_and_only_for_a_few_days(store, ann):
    with pytest.raises(NotAllowedError):
        invitations.invite(store, Actor("desk", Role.OPERATOR), ann)
    for days in 0, 31:
        with pytest.raises(InputError, match="from 1 to 30 days"):
            invitations.invite(store, ADMIN, ann, days)
