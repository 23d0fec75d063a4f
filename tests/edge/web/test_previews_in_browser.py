"""A manager undoes changes, and says who somebody is, in Chromium at a phone's size."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from edge.admin.actors import full_admin
from edge.admin.backup import saving
from edge.admin.people import accounts
from edge.admin.people.terms import Terms
from edge.store.store import Store

pytestmark = pytest.mark.slow

PASSPHRASE = "a long passphrase for a test"


@pytest.fixture
def console(pages):
    pages.configure()
    pages.start_web()
    tab = pages.console()
    tab.log_in()
    return tab


def fits(console):
    return console.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_change_is_undone_from_its_notice_and_from_the_audit_trail(console, store):
    console.follow("People", "ann")
    console.press("Suspend")
    console.sees("Undo this")
    assert fits(console)
    console.follow("Undo this")
    expect(console.find("#changes li")).to_have_text(["ann will no longer be suspended."])
    assert fits(console)
    assert accounts.find(store, "ann").rules.suspended
    console.press("Undo")
    console.sees("It is undone")
    assert not accounts.find(store, "ann").rules.suspended

    accounts.rename(
        store, full_admin("another admin"), accounts.find(store, "bob").person.token, "Rob"
    )
    console.follow("More", "Audit trail")
    console.sees("another admin")
    assert fits(console)
    console.find(".rows li", has_text="another admin").get_by_role("link", name="Undo").click()
    console.sees("will have their name changed from Rob to bob")
    console.press("Undo")
    console.sees("It is undone")
    assert [each.person.name for each in store.people.all()] == ["ann", "bob", "cy"]


def test_the_previews_ask_who_somebody_is(console, store, tmp_path):
    admin = full_admin("another admin")
    bob = accounts.find(store, "bob").person.token
    store.credentials.add_card(bob, "1002")
    accounts.suspend(store, admin, bob)
    accounts.remove(store, admin, accounts.find(store, "cy").person.token)
    (members := tmp_path / "list.csv").write_text("name,card\nRobert,1002\ncy,1003\ndee,1004\n")
    console.open("/members")
    console.find("[name=list]").set_input_files(members)
    console.find("form:has([name=list]) button").first.click()
    console.sees("To add: 1")
    assert fits(console)
    console.field("Robert, in row 2, has the card of bob").select_option("same")
    expect(console.button("Import the list")).to_have_count(0)  # it would ignore that answer
    console.press("Use these answers")
    console.sees("renamed from bob")
    console.sees("One person is left out")
    assert fits(console)
    console.press("Import the list")
    console.sees("The list is imported")
    assert [each.person.name for each in store.people.all()] == ["ann", "dee", "Robert"]
    assert store.people.with_card("1002").rules.suspended

    with closing(Store(tmp_path / "another door")) as other:
        for name in "ann", "cy":
            accounts.add(other, admin, name, Terms())
        pieces = saving.download(other.folder, admin, None, PASSPHRASE)
        (backup := tmp_path / "other.backup").write_bytes(b"".join(pieces))
    console.follow("More", "Backup")
    console.upload_backup(backup, PASSPHRASE)
    console.sees("Nothing will change for anybody")
    assert fits(console)
    console.field("has the name of ann").select_option("new")
    console.press("Use these answers")
    expect(console.find("#changes li")).to_contain_text(["will be added"])
    assert fits(console)
    console.press("Restore")
    console.sees("The people are restored")
    assert [each.person.name for each in store.people.all()] == ["ann", "ann", "dee", "Robert"]
    console.follow("Undo this")
    console.sees("will be erased")
    console.press("Undo")
    console.sees("It is undone")
    assert [each.faces for each in store.people.named("ann")] == [5]


def test_no_form_can_be_used_before_its_script_has_come(console):
    held = []
    console.page.route("**/drafts.js", lambda route: held.append(route))
    console.page.goto("/admin/members", wait_until="commit")
    expect(console.button("Show the changes")).to_have_css("pointer-events", "none")
    while not held:
        console.page.wait_for_timeout(20)
    held[0].continue_()
    expect(console.button("Show the changes")).to_have_css("pointer-events", "auto")
