"""A manager changes settings on a phone, while the real programs restart under the page."""

from contextlib import closing

import pytest
from browsing import PASSWORD
from playwright.sync_api import expect
from rig import wait_for
from root_helper import RootHelper

from edge.admin.system.privileged import State
from edge.config import read_config

pytestmark = pytest.mark.slow


@pytest.fixture
def helper(rig, pages, tmp_path_factory, monkeypatch):
    pages.configure(policy="face+pin")
    (short := tmp_path_factory.mktemp("r") / "r").symlink_to(rig.folder / "root")  # for a socket
    monkeypatch.setenv("FOVEAGATE_ROOT", str(short))
    with closing(RootHelper(short, rig.config.read_text())) as made:
        rig.config, made.state = made.config, State.APPLYING
        yield made


def test_a_phone_changes_the_lock_and_sets_the_clock(pages, helper):
    pages.start_web()
    console = pages.console(timezone_id="Asia/Kathmandu")
    console.log_in()
    console.follow("More", "Settings", "Lock")
    expect(console.field("Shelly's address")).to_be_hidden()
    console.field("A Shelly relay").check()
    expect(console.field("Relay's GPIO number")).to_be_hidden()
    console.fill({"Shelly's password": "s3cret"})
    console.press("Save")
    console.sees("it must be set")
    console.fill({"Shelly's address": "192.0.2.7"})
    console.press("Save")
    console.fill({"Your password": PASSWORD})
    console.press("Confirm")
    console.sees("The door is restarting")
    pages.web.terminate()
    pages.web.wait()
    pages.start_web()
    helper.end(State.APPLIED)
    console.sees("the door is using them")
    expect(console.field("Shelly's address")).to_have_value("192.0.2.7")
    assert helper.requests[0]["secrets"] == {"lock.password_file": "s3cret"}

    console.follow("All settings", "Clock and time zone")
    console.press("Set the clock and zone from this device")
    console.confirm()  # since the zone moves the hours of those who are enrolled
    wait_for(lambda: read_config(helper.config).clock.zone)
    console.sees("+0545")
    helper.end(State.TAKEN_BACK, "the camera is not there")
    console.sees("The reason was: the camera is not there")
