"""Two fresh systems become doors with one command each, and all the rest is done on a phone.

The tests follow each other. The first door passes for a Pi, and the second is plain Debian.
"""

import hashlib
import re
import ssl
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from browsing import PASSWORD, Console, chromium
from machines import PATIENCE, until

BROKER = "foveagate-broker"
HOME_ASSISTANT = "-p 1883 -u door -P secret"
ON_THE_WAY = {"/admin/confirm", "/admin/settings/outcome"}  # the password again, and the wait
# A page that asked for news and pictures at its usual pace would take all of the guest's time.
SLOW_PACE = """{
    const wait = setTimeout, slowed = (ms) => (ms >= 100 && ms <= 2000 ? 3000 : ms);
    window.setTimeout = (act, ms, ...more) => wait(act, slowed(ms), ...more);
}"""


class Phone(Console):
    def __init__(self, browser, machine):
        origin = f"https://127.0.0.1:{machine.ports[8443]}"
        super().__init__(browser, origin, ignore_https_errors=True, timezone_id="Europe/Rome")
        self.page.set_default_timeout(PATIENCE * 1000)
        self.page.add_init_script(SLOW_PACE)
        self.screens = set()
        self.page.on("load", lambda page: self.screens.add(urlsplit(page.url).path))

    def sees(self, text):
        """Fails at once if a form is refused instead."""
        refusal = self.find("form > [role=alert]:visible")
        self.shown(text).or_(refusal).first.wait_for()
        assert self.shown(text).count() or not refusal.count(), refusal.all_inner_texts()
        super().sees(text)

    def become_admin(self, printed):
        code = re.search(r"one-time code is ([\w-]+)", printed)[1]
        self.open(f"/setup#code={code}")
        self.sees("first admin")
        self.fill({"Your name": "Ida", "Password": PASSWORD, "Once more": PASSWORD})
        self.press("Set password")
        self.sees("join another door")

    def has_good_picture(self):
        with self.page.expect_event("load"):
            self.press("Check the picture")
        self.sees("Stand where a visitor would")
        return self.shown("The picture is upright").count()


@pytest.fixture(scope="module")
def front(make_machine):
    machine = make_machine("fresh")
    machine.power_on()
    return machine


@pytest.fixture(scope="module")
def back(front, make_machine):
    return make_machine("plain")


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def phone(browser, front):
    return Phone(browser, front)


def test_one_command_prints_a_way_into_the_console_that_outlasts_the_reboot(front, phone):
    printed = front.install()
    front.reboot()
    front.await_door()
    front.await_port(8443)
    certificate = ssl.get_server_certificate(("127.0.0.1", front.ports[8443]))
    digest = hashlib.sha256(ssl.PEM_cert_to_DER_cert(certificate)).hexdigest()
    assert digest in re.sub("[: \n]", "", printed.lower())
    phone.become_admin(printed)


def test_one_tap_sets_the_clock_and_the_zone(front, phone):
    phone.sees("not trusted yet")
    phone.press("Set the clock and zone from this device")
    phone.sees("in the zone Europe/Rome")
    phone.press("Save and go on")
    phone.sees("Stand where a visitor would")


def test_the_guide_checks_the_camera_the_lock_and_the_keypad(front, phone):
    phone.shown("Change the camera").click()
    phone.page.get_by_role("radio", name="A USB camera").check()
    phone.press("Save the camera")
    phone.confirm()
    phone.sees("Stand where a visitor would")
    assert front.pulses() == []
    front.await_picture()
    front.bench.stand_at_door(True)
    assert any(phone.has_good_picture() for _ in range(3))  # the person moves
    front.bench.stand_at_door(False)

    phone.press("Test the lock")
    phone.sees("What did the lock do?")
    front.await_pulses(1)
    phone.press("It opened, and locked again")
    phone.sees("The lock opens, and locks again")

    phone.press("Test the keypad")
    phone.sees("Type 123")
    front.bench.press("1234567890\n")
    phone.sees("Every digit works")
    phone.follow("Next")


def test_the_first_person_is_added_and_gets_in(front, phone, shared):
    phone.sees("Add somebody")
    phone.fill({"Name": "Ann"})
    # A capture at the camera has 13 seconds, in which the guest may not see enough.
    phone.find("[name=source][value=photos]").check()
    photos = sorted(shared.glob("faces/nuaa/live/0001/day1-1/*"))[::2]
    phone.find("[name=photos]").set_input_files(photos)
    phone.find("[name=consented]").check()
    phone.press("Add")
    phone.sees("Now let them come in")
    front.bench.visit(phone.find(".pin strong").inner_text().replace(" ", ""))
    phone.sees("The door has opened for Ann")
    front.await_pulses(2)
    assert len(phone.screens - ON_THE_WAY) == 4  # as the manual says


def test_a_backup_lands_on_an_ordinary_stick(front, phone):
    phone.follow("Next")
    phone.sees("Plug a USB stick")
    front.plug_in_stick()
    phone.press("Use this stick")
    phone.sees("The stick is plugged in")
    phone.fill({"A passphrase for it": PASSWORD, "Once more": PASSWORD})
    phone.fill({"Your own password": PASSWORD})
    phone.press("Set passphrase")
    phone.sees("was read back whole")
    assert ".backup" in front.files_on_stick()
    phone.follow("Next")
    phone.sees("What the guide has checked")
    phone.never_mentions("not passed yet")
    phone.press("Save, and close the guide")
    phone.sees("The guide is closed")


def test_the_door_announces_itself_at_home_assistants_broker(front, phone):
    front.run("""
        cd /run && mosquitto_passwd -c -b accounts door secret
        printf 'listener 1883\\nuser root\\npassword_file /run/accounts\\n' >broker.conf
        systemd-run --unit home-assistant mosquitto -c /run/broker.conf
    """)
    front.await_port(1883)
    phone.open("/settings/mqtt")
    phone.sees("Connect the door to your MQTT broker")
    phone.field("Encrypt the connection").uncheck()
    phone.fill({"Broker's address": front.address, "Broker's port": "1883"})
    phone.fill({"User's name": "door", "Broker's password": "secret"})
    phone.press("Test the connection")
    phone.sees("lets this door in")
    phone.press("Save")
    phone.confirm()
    phone.sees("Connect the door to your MQTT broker")
    heard = front.run(f"mosquitto_sub {HOME_ASSISTANT} -t 'homeassistant/device/#' -C 1 -W 300")
    assert "Foveagate" in heard


def test_the_first_invitation_starts_the_broker_and_a_second_door_joins(
    front, back, phone, browser
):
    booted = ThreadPoolExecutor().submit(back.power_on)
    phone.open("/doors")
    phone.sees("This door is on its own")
    phone.press("Turn the broker on")
    phone.confirm()
    phone.sees("Invite a door")
    phone.fill({"Its name": "Back door"})
    phone.press("Make a code")
    invitation = phone.shown("doors join").inner_text()
    phone.page.goto("about:blank")
    front.await_port(8883)

    booted.result()
    back.await_port(8443)
    second = Phone(browser, back)
    second.become_admin(back.run("cat /bench/printed"))
    second.follow("join another door")
    second.sees("Follow another door")
    second.fill({"Invitation": invitation})
    second.press("Join")
    with back.keeping_pace():
        second.confirm()
        second.sees("This door is now Back door")
    until(lambda: "Ann" in back.run("sudo foveagate people"), "the list to reach the second door")
    assert phone.complaints + second.complaints == []
    assert len(second.screens - ON_THE_WAY) == 3


def test_a_command_leaves_the_broker_alone_and_no_setting_has_pulsed_the_relay(front, back):
    started = front.unit(BROKER, "InvocationID")
    front.run("sudo foveagate rename Ann Anna")
    until(
        lambda: "Anna" in back.run("sudo foveagate people"), "the change to reach the second door"
    )
    assert (front.unit(BROKER), front.unit(BROKER, "InvocationID")) == ("active", started)
    assert len(front.pulses()) == 2
    for machine in front, back:
        assert not machine.run("systemctl --failed --no-legend")
