"""The console reaches a real broker, to test its account and to join another door."""

import re
import subprocess

import pytest
from browsing import PASSWORD, Console, chromium
from rig import free_port, wait_for

from edge.admin.actors import full_admin
from edge.admin.people import accounts
from edge.admin.people.terms import Terms
from edge.admin.site.pairing import read_invitation
from edge.admin.system import logins
from edge.formats.site_keys import CODE_SECRET, Code

CODE = Code(1, bytes(CODE_SECRET))


@pytest.mark.parametrize(
    ("pasted", "host"),
    [
        (f" {CODE.text.lower()}\n", None),
        (f"sudo foveagate doors join {CODE.text} --primary front.local\r\n", "front.local"),
        (f"Sudo foveagate doors\njoin {CODE.text}\n\u2014primary\u00a0front.local", "front.local"),
    ],
)
def test_an_invitation_is_read_as_people_paste_it(pasted, host):
    assert read_invitation(pasted) == (CODE, host)


def test_a_brokers_account_is_tried_without_saving_it(idle_mosquitto, foveagate, typing, tmp_path):
    passwords, config = tmp_path / "passwords", tmp_path / "door.toml"
    subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, "door", "right"], check=True)
    idle_mosquitto.configure(f"password_file {passwords}")
    idle_mosquitto.start()
    config.write_text(text := "keypad.usb = true\n")

    def attempt(password):
        typing(password)
        account = "mqtt.host 127.0.0.1 mqtt.tls off mqtt.username door mqtt.password_file -"
        words = *account.split(), "mqtt.port", idle_mosquitto.port
        return foveagate("--config", config, "settings", "test-broker", *words)

    assert re.search("refuses this door.*check mqtt.username", attempt("wrong").err)
    assert "lets this door in" in attempt("right").out
    assert (config.read_text(), config.with_name("mqtt-password").exists()) == (text, False)


@pytest.mark.slow
def test_a_second_door_joins_with_no_terminal(make_real_door, idle_mosquitto):
    def console_of(door):
        door.restart("web")
        wait_for(lambda: "The screen is at" in door.log())
        logins.set_password(door.store, full_admin("a test"), "manager", PASSWORD)
        console = Console(browser, f"http://127.0.0.1:{ports[door.folder.name]}")
        console.open("/doors")
        console.log_in()
        return console

    ports = {"Front": free_port(), "Back": free_port()}
    front = make_real_door("Front", f"broker = true\n[web]\nport = {ports['Front']}")
    back = make_real_door("Back", f"[web]\nport = {ports['Back']}")
    for door, name in (front, "ann"), (back, "fitter"):
        accounts.add(door.store, full_admin("a test"), name, Terms())
    with chromium() as browser:
        first, second = console_of(front), console_of(back)
        front.restart("bridge")
        first.fill({"Its name": "Back"})
        first.press("Make a code")
        invitation = first.find(".whole").inner_text()
        wait_for((front.state / "broker/passwords").exists)
        idle_mosquitto.configure_as_installed(front.state)
        idle_mosquitto.start()

        second.fill({"Invitation": re.sub("-.....-", "-", invitation, count=1)})
        second.press("Join")
        second.sees("mistyped or incomplete")
        second.fill({"Invitation": invitation, "That door's address": "127.0.0.1"})
        second.press("Join")
        second.sees("1 person is enrolled at this door")
        second.fill({"Your password": PASSWORD})
        second.press("Confirm")
        second.sees("This door is now Back, and follows Front.")
        back.restart("bridge")
        wait_for(lambda: [each.person.name for each in back.store.people.all()] == ["ann"])
        assert first.complaints + second.complaints == []
