"""Making, listing and revoking invitations."""

import time

import pytest

from edge.admin import undo
from edge.admin.actors import Actor, NotAllowedError, full_admin
from edge.admin.people import accounts, invitations
from edge.errors import InputError
from edge.store import hashing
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


def test_the_command_invites_lists_and_revokes(foveagate, store):
    store.people.add("eve")
    store.people.add("gone", membership="lapsed")
    made = foveagate("invite", "--missing", "--json")
    assert [(each["name"], len(each["code"])) for each in made.records] == [("eve", 19)]
    assert all(limit in made.err for limit in ("no keypad", "Without the networks"))
    assert foveagate("invite", "--missing", "--json").records == []
    [listed] = foveagate("invite", "--list", "--json").records
    assert (listed["name"], "code" in listed) == ("eve", False)
    assert [foveagate("invite", "eve", "--revoke").status for _ in range(2)] == [0, 1]
    assert foveagate("invite", "--missing", "--revoke").status == 2


def test_a_list_invites_its_members_who_have_no_way_in(foveagate, store, tmp_path):
    store.people.add("not on the list")
    (file := tmp_path / "list.csv").write_text("name,id\neve,7\n")
    assert "eve (number 5): " in foveagate("import", file, "--invite").out
    assert [each.account.person.name for each in invitations.pending(store, ADMIN)] == ["eve"]


@pytest.mark.parametrize(
    ("typed", "said"), [("402917", ""), ("111111", "too easy"), ("٤٠٢٩١٧", "6 digits")]
)
def test_the_command_sets_a_chosen_pin(foveagate, store, typing, typed, said):
    typing(typed)
    assert said in foveagate("pin", "ann", "--choose").err
    assert hashing.matches(accounts.find(store, "ann").pin_hash or "", typed) == (not said)
