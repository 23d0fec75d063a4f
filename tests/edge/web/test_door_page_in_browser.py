"""What the console says of unlock hours and keeps of drafts, in front of the real processes."""

import pytest
from playwright.sync_api import expect
from rig import wait_for

pytestmark = pytest.mark.slow

FITTED = '[clock]\nsource = "system"\n[inputs]\ndoor_contact = 23'


def test_unlock_hours_outlast_a_hold_and_the_page_says_where_they_stand(pages, rig, foveagate):
    foveagate("unlock-hours", "00:00-24:00")
    rig.wire(23, 0)
    pages.start(FITTED, seconds=5)
    console = pages.console()
    console.log_in()
    console.sees("The unlock hours are waiting for the first person")
    rig.wire(23, 1)  # somebody leaves by the handle, and the door stays open
    rig.logged("opened_by_hand")
    rig.show("ann")
    wait_for(lambda: rig.admin("health")["mode"] == "unlock_hours")
    rig.show("nobody")
    rig.admin("hold", by="manager", seconds=600)
    console.open()
    console.press("End the hold")
    console.sees("The unlock hours go on")
    assert (rig.admin("health")["lock"], ("forced", None) in rig.events()) == ("unlocked", False)
    console.press("Lock it now")
    console.sees("The unlock hours were ended early")
    assert rig.admin("health")["lock"] == "locked"


def test_each_groups_form_keeps_its_own_draft(pages, foveagate):
    for name in "Cleaners", "Members", "Staff":
        assert foveagate("group", name, "--hours", "08:00-10:00").status == 0
    pages.configure()
    pages.start_web()
    console = pages.console()
    console.log_in()
    console.open("/groups")
    hours = console.find("[name=hours]")
    hours.nth(0).fill("Mon 06:00-07:00")
    hours.nth(1).fill("")
    hours.nth(3).fill("Sat 10:00-11:00")
    console.button("Save").first.click()
    expect(console.find(".unsaved")).to_have_count(2)
    values = [field.input_value() for field in hours.all()]
    assert values == ["Mon 06:00-07:00", "", "Daily 08:00-10:00", "Sat 10:00-11:00"]
