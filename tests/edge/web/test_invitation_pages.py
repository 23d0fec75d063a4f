"""Invitations and chosen PINs in the console, and the screen's part in an enrolment."""

import re

from edge.admin.people import accounts, invitations
from edge.store import hashing


def test_a_code_is_on_the_sheet_only_while_it_works(manager, store, page_of):
    token = store.people.add("=eve").token
    assert "person who has no face or PIN" in manager.get("/admin/invitations").text
    manager.post("/invitations", days="2")
    [code] = re.findall(r">(\d{4} \d{4} \d{4} \d{4})<", manager.get("/admin/invitations").text)
    assert store.invitations.with_code(code.replace(" ", ""))[0] == token
    assert f"'=eve,4,,{code}" in manager.get("/admin/invitations.csv").text
    assert "code that works until" in manager.get(f"/admin{page_of('=eve')}").text
    manager.post("/invitations/revoke", person=token)
    assert code not in manager.get("/admin/invitations").text
    assert invitations.valid_until(store, token) is None


def test_an_admin_sets_a_chosen_pin_unless_it_is_trivial(manager, store, page_of):
    assert "too easy" in manager.post(f"{page_of('ann')}/pin", chosen="123456").text
    manager.post(f"{page_of('ann')}/pin", chosen="402 917")
    assert hashing.matches(accounts.find(store, "ann").pin_hash, "402917")
