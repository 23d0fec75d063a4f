"""A manager on a phone, in Chromium, in front of the real `run` and `web` processes."""

import csv
import re
import ssl

import pytest
from browsing import PASSWORD
from playwright.sync_api import expect
from rig import free_port, wait_for

from edge.admin.actors import full_admin
from edge.admin.people import accounts
from edge.admin.people.terms import Terms
from edge.admin.system import logins
from edge.store.events import Event

pytestmark = pytest.mark.slow

NAME = "<b>Zoë</b> O'Neil"
LONG_NAME = "Wolfeschlegelsteinhausenbergerdorff"
PASSPHRASE = "a long passphrase"
# What reaches past the edge of the page, or of its own box.
OVERFLOWING = """() =>
    [...document.body.querySelectorAll(":not(.scroll, .scroll *, input, svg *)")]
    .filter((part) => part.checkVisibility() && (
        part.getBoundingClientRect().right > innerWidth + 1 ||
        (part.clientWidth && part.scrollWidth > part.clientWidth + 1)
    )).map((part) => part.outerHTML.slice(0, 80))"""


def enrolled(store):
    return [account.person.name for account in store.people.all()]


def test_a_person_from_a_guided_capture_to_erasure(pages, rig, store):
    pages.start(seconds=2.5)
    screen, console = pages.screen(), pages.console()
    console.log_in()

    def begin_capture():
        console.fill({"Name": NAME})
        console.field("They consent").check()
        console.press("Add")
        screen.sees("You are being enrolled")
        expect(console.find("progress")).to_have_attribute("value", re.compile("[1-4]"))

    rig.show("stranger")
    console.follow("People", "Add a person")
    console.fill({"Name": NAME})
    console.press("Add")
    console.sees("only with its owner's consent")
    begin_capture()
    console.press("Cancel")
    console.sees("nothing was stored")
    wait_for(lambda: rig.cue() != "capture")
    begin_capture()
    console.page.go_back()
    wait_for(lambda: rig.cue() != "capture")
    console.follow("Add a person")
    begin_capture()
    rig.show("bob")
    console.sees("omebody else seems to have stepped in")
    rig.show("nobody")
    assert enrolled(store) == ["ann", "bob", "cy"]

    rig.show("stranger")
    console.press("Add")
    expect(console.page.get_by_role("heading", name=NAME)).to_be_visible()
    screen.sees("Turn a little to your left")
    screen.sees("Turn a little to your right")
    screen.sees(NAME)
    rig.show("nobody")
    screen.shows("idle")

    console.fill({"Hours": "Mon-Fri 08:00-18:00"})
    console.press("Suspend")
    console.sees("This form has not been sent yet")
    expect(console.field("Hours")).to_have_value("Mon-Fri 08:00-18:00")
    pulses = len(rig.kernel.pulses)
    rig.show("stranger")
    screen.sees("No entry at present")
    expect(console.find("#recent")).to_contain_text("Suspended")  # without a reload
    console.follow("Why?")
    console.press("Explain")
    console.sees(f"{NAME} is suspended")

    other_tab = pages.console()
    other_tab.log_in()
    other_tab.follow("People", NAME)
    other_tab.press("Erase person")
    other_tab.sees("is erased")
    screen.sees("Not recognised")
    expect(console.find("#explanation")).to_be_empty()  # without a reload
    assert (enrolled(store), len(rig.kernel.pulses)) == (["ann", "bob", "cy"], pulses)


def test_the_doors_modes_and_an_error_that_replaces_a_success(pages, rig):
    rig.wire(5, 0)
    pages.start('[inputs]\nfire_alarm = 5\n[clock]\nsource = "system"', seconds=2)
    screen, console = pages.screen(), pages.console()
    console.log_in()

    def among_the_modes(button, fields=None):
        console.find(".modes summary").click()
        console.fill(fields or {})
        console.press(button)

    among_the_modes("Hold open")
    console.sees("unlocked for everybody for another 15 minutes")
    screen.sees("Come in")
    console.press("Lock it now")
    console.sees("told to lock")
    screen.shows("idle")
    among_the_modes("Lock down")
    screen.sees("locked for everybody")
    console.sees("The door is in lockdown")
    console.press("Unlock now")
    expect(console.find("[role=alert]:visible")).to_contain_text("lockdown")
    console.press("End the lockdown")
    console.sees("The lockdown has ended")
    among_the_modes("Save", {"Unlock hours": "mon-fri 9am-5pm"})
    console.sees("The unlock hours are Mon-Fri 09:00-17:00")
    rig.wire(5, 1)
    console.sees("The fire alarm is sounding")  # without a reload
    screen.sees("Fire alarm")
    rig.wire(5, 0)

    console.press("Unlock now")
    console.sees("told to unlock")
    expect(console.find("#recent li", has_text="Unlocked by an admin")).to_contain_text("manager")
    pages.door.kill()
    pages.door.wait()
    console.press("Unlock now")
    expect(console.find("[role=alert]:visible")).to_contain_text("service")
    console.never_mentions("told to unlock")
    console.never_mentions("Errno")


def test_the_office_work_over_tls_with_large_text(pages, store, state, page_of):
    port, ann = free_port(), accounts.find(store, "ann").person.token
    night = 1_900_000_000 // 86400 * 86400  # midnight in London, on 17 March 2030
    events = [Event(night + hour * 3600, True, "by_admin", actor="manager") for hour in (2, 12)]
    store.events.add([*events, Event(night + 3600, True, "recognised", ann)], 100)
    accounts.add(store, full_admin("a test"), LONG_NAME, Terms(suspended=True))
    pages.configure('[clock]\nzone = "Europe/London"', f"lan = true\nlan_port = {port}")
    pages.start_web()
    wait_for(lambda: "on the network too" in pages.log())
    served = ssl.get_server_certificate(("127.0.0.1", port))
    assert served in (state / "tls.pem").read_text()
    console = pages.console(f"https://127.0.0.1:{port}", ignore_https_errors=True)
    console.page.context.clear_cookies()  # as after a restart, the page's token is out of date
    console.log_in()

    console.follow("Events")
    console.fill({"Person or admin": "manager", "Time of day": "22:00-06:00"})
    with console.download("Download CSV").open(encoding="utf-8-sig") as file:
        assert [row["time"] for row in csv.DictReader(file)] == ["2030-03-17T02:00:00+00:00"]
    console.press("Filter")
    expect(console.find("#log li")).to_have_count(1)
    console.sees("Times are in Europe/London")

    console.follow("People", "bob")
    console.fill({"Hours": "Sat 10:00-12:00"})
    logins.set_password(store, full_admin("a test"), "manager", PASSWORD)  # which ends the login
    console.press("Save")
    console.log_in()
    console.sees("This form has not been sent yet")
    console.press("Save")
    console.sees("Saved")
    assert accounts.find(store, "bob").rules.hours.text == "Sat 10:00-12:00"

    console.follow("More", "Your password")
    new = {"New password": "a longer password", "Once more": "a longer password"}
    console.fill({"Present password": PASSWORD} | new)
    console.press("Change password")
    console.follow("Admins")
    console.fill({"Name": "porter", "Their first password": PASSWORD, "Once more": PASSWORD})
    console.fill({"Your own password": new["New password"]})
    console.press("Add")
    console.sees("porter can now log in")
    console.press("Make an admin")
    console.confirm(new["New password"])
    console.sees("porter is now an admin")
    console.press("Make an operator")
    console.sees("porter is now an operator")

    console.page.set_viewport_size({"width": 360, "height": 740})
    everyday = (
        "",
        "/people",
        "/people/new",
        page_of("ann"),
        page_of(LONG_NAME),
        "/events",
        "/why",
        "/more",
    )
    for address in (
        *everyday,
        "/admins",
        "/audit",
        "/backup",
        "/members",
        "/groups",
        "/report",
        "/doors",
    ):
        console.open(address)
        console.sees("Log out")
        console.page.evaluate("document.documentElement.style.fontSize = '200%'")
        console.page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert (address, console.page.evaluate(OVERFLOWING)) == (address, [])

    console.follow("More", "Audit trail")
    expect(console.find(".rows li", has_text="porter").first).to_contain_text("manager")
    console.press("Log out")
    console.follow("New here, or forgotten your password?")
    console.fill(
        {"One-time code": logins.new_code(store, full_admin("a test")), "Your name": "Manager"}
    )
    console.fill({"Password": PASSWORD, "Once more": PASSWORD})
    console.press("Set password")
    console.sees("an admin of that name already")
    console.open()
    console.log_in("porter")
    console.sees("Unlock now")
    console.never_mentions("lockdown")
    console.follow("More")
    console.sees("Your password")
    console.never_mentions("Backup")


def test_a_restore_drops_nobody_and_mends_a_deleted_store(
    pages, rig, store, state, foveagate, tmp_path
):
    (stick := tmp_path / "stick").mkdir()
    pages.start(f'[backup]\nfolder = "{stick}"')
    console = pages.console()
    console.log_in()
    console.follow("More", "Backup")
    console.sees("There is no backup yet")
    by_hand = console.find("form", has=console.button("Download"))
    by_hand.get_by_label("Passphrase").fill(PASSPHRASE)
    by_hand.get_by_label("Your own password").fill(PASSWORD)
    by_hand.get_by_label("Once more").fill("a slip of the hand")
    console.press("Download")
    console.sees("passphrases differ")
    by_hand.get_by_label("Once more").fill(PASSPHRASE)
    backup = console.download("Download")

    console.upload_backup(backup, PASSPHRASE)
    console.sees("Nothing will change")
    accounts.add(store, full_admin("another admin"), "dee", Terms())
    console.press("Restore")
    console.sees("The people are restored")
    assert enrolled(store) == ["ann", "bob", "cy", "dee"]

    accounts.suspend(store, full_admin("another admin"), accounts.find(store, "bob").person.token)
    store.close()
    console.follow("Door")
    (state / "foveagate.db").unlink()
    console.sees("Restore a backup")  # without a reload
    assert not (state / "foveagate.db").exists()
    code = foveagate("admin", "--code").out.split(":")[0]
    console.fill({"One-time code": code})
    console.press("Continue")
    console.upload_backup(backup, PASSPHRASE)
    console.press("Restore")
    console.follow("log in")
    console.log_in()  # the backup has the admins too
    rig.show("bob")
    rig.logged("suspended", "bob")
    rig.show("ann")
    rig.logged("recognised", "ann")
