import html
import io
import re
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from html.parser import HTMLParser

import pytest
from browsing import PASSWORD
from root_helper import RootHelper
from werkzeug.datastructures import MultiDict

from edge.admin.actors import full_admin
from edge.admin.backup import saving
from edge.admin.people import accounts
from edge.admin.reports.audit import in_words
from edge.admin.settings.topics import TOPICS
from edge.admin.system import logins
from edge.admin.system.privileged import State
from edge.config import read_config
from edge.config.keys import KEYS
from edge.web import handover
from edge.web.app import create_app

TEXT = "# Ours\n[keypad]\nscreen = true  # by the porch\n"
TOKYO = {"set clock.zone": "Asia/Tokyo"}
BROKER = {"mqtt.host": "192.0.2.5", "mqtt.username": "door", "mqtt.password_file": " s3cret "}


@pytest.fixture(autouse=True)
def helper(site, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("FOVEAGATE_ROOT", str(root := tmp_path_factory.mktemp("r")))
    monkeypatch.setenv("TZ", "UTC")
    with closing(RootHelper(root, TEXT)) as made:
        site.config_path = made.config
        yield made


class Form(HTMLParser):
    """What a browser would send for the form of settings on a page."""

    def __init__(self, manager, topic):
        super().__init__()
        self._manager, self.fields, self._open = manager, MultiDict(), None
        page = manager.get(f"/admin/settings/{topic}").text
        self.feed(re.search(r'action="/admin/settings".*?</form>', page, re.S)[0])

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag in ("select", "textarea"):
            self._open = tag, given["name"]
        elif tag == "option" and "selected" in given:
            self.fields.add(self._open[1], given["value"])
        elif tag == "input" and given.get("type") not in ("radio", "checkbox"):
            self.fields.add(given["name"], given.get("value", ""))
        elif tag == "input" and "checked" in given:
            self.fields.add(given["name"], given.get("value", "on"))

    def handle_data(self, data):
        if self._open and self._open[0] == "textarea":
            self.fields.add(self._open[1], data.replace("\n", "\r\n"))

    def handle_endtag(self, tag):
        self._open = self._open if tag == "option" else None

    def send(self, changes, address="/settings"):
        return self._manager.post(address, **self.fields.to_dict(flat=False) | changes).json


def ending(manager, answer):
    return html.unescape(manager.get(answer["next"], follow_redirects=True).text)


def trail(store):
    return [in_words(row) for row in store.audit.all() if row.action.startswith("settings")]


def test_every_key_is_on_one_page_and_an_untouched_form_changes_nothing(manager, helper):
    helper.config.write_text(
        f'{TEXT}[web]\nlanguage = ["fr", "nl", "de"]\nnotice = {{fr = "a", nl = "b", de = "c"}}\n'
        '[camera]\nkind = "usb"\ndevice = "/dev/video9"\n[clock]\nzone = "Japan"\n'
    )
    shown = []
    for topic in TOPICS:
        form = Form(manager, topic)
        shown += [name[5:] for name in form.fields if name.startswith("seen ")]
        assert "Nothing was changed" in ending(manager, form.send({}))
    assert (sorted(shown), helper.requests) == (sorted(KEYS), [])


def test_a_harmless_change_is_applied_and_audited(manager, helper, store):
    answer = Form(manager, "door").send({"door.security": "strict", "door.unlock_seconds": "2,5"})
    assert "the door is using them" in ending(manager, answer)
    assert helper.config.read_text().startswith(TEXT)
    assert trail(store) == [
        "Settings changed: door.security from standard to strict; door.unlock_seconds from 5 to 2.5"
    ]


def test_weakening_takes_the_password_which_is_throttled(manager, helper):
    asked = Form(manager, "door").send({"door.policy": ["face+pin", "cmqe"]})
    assert "even in a photograph" in ending(manager, asked)
    assert "wrong" in manager.confirm(asked, "not the password")["error"]
    assert helper.requests == []
    manager.confirm(asked)
    assert read_config(helper.config).door.policy_text == "face+pin or cmqe"
    assert "no longer waiting" in manager.confirm(asked)["error"]

    asked = Form(manager, "door").send({"door.unlock_seconds": "30"})
    assert any("Too many" in manager.confirm(asked, "guess")["error"] for _ in range(20))


def test_a_page_confirms_only_the_change_that_it_shows(manager, helper):
    first = Form(manager, "door").send({"door.unlock_seconds": "6"})
    Form(manager, "door").send({"door.policy": "cmqe"})
    assert ("error" in manager.confirm(first), helper.requests) == (True, [])


@pytest.mark.parametrize(
    ("topic", "changes", "message"),
    [
        ("door", {"door.policy": []}, "“Ways in”: write one of"),
        ("door", {"door.policy": "face"}, "needs the networks"),
        ("door", {"door.policy": "card"}, "needs a card reader; set “Kind of reader”"),
        ("door", {"door.unlock_seconds": "nan"}, "“Seconds unlocked”"),
        ("keypad", {"keypad.screen": []}, "needs a keypad"),
        ("camera", {"camera.kind": "rtsp"}, "“Stream's address”: it must be set"),
        ("lock", {"lock.active_high": []}, "switch this relay on"),
        ("mqtt", {"mqtt.host": "http://homeassistant.local:8123"}, "write only a name"),
        ("mqtt", {"mqtt.host": "192.0.2.5:1883"}, "write only a name"),
        ("mqtt", {"mqtt.host": "fd00::5", "mqtt.password_file": "pw"}, "needs “User's name”"),
        ("wiring", {"inputs.bell": "17"}, "GPIO 17 is given to both"),
    ],
)
def test_a_mistake_is_refused_before_any_password(manager, helper, store, topic, changes, message):
    assert message in Form(manager, topic).send(changes)["error"]
    assert (helper.requests, trail(store)) == ([], [])


def test_a_secret_is_never_shown_and_never_goes_anywhere_new(manager, helper, store):
    asked = Form(manager, "mqtt").send(BROKER)
    pages = ending(manager, asked) + ending(manager, manager.confirm(asked))
    assert helper.config.with_name("mqtt-password").read_text() == " s3cret "
    assert "s3cret" not in pages + helper.config.read_text() + str(trail(store))

    form = Form(manager, "mqtt")
    for change in {"host": "192.0.2.6"}, {"port": "1"}, {"tls": []}, {"ca_file": "PEM"}:
        for address in "/settings", "/settings/try-broker":
            answer = form.send({f"mqtt.{key}": value for key, value in change.items()}, address)
            assert "give “Broker's password” again" in answer["error"]
    manager.confirm(form.send({"mqtt.host": "192.0.2.6", "mqtt.password_file": "theirs"}))
    assert "just changed this to 192.0.2.6" in form.send({"mqtt.password_file": "new"})["error"]
    manager.confirm(Form(manager, "mqtt").send({"remove mqtt.password_file": "on"}))
    assert read_config(helper.config).mqtt.password_file is None


def test_another_kind_drops_the_keys_of_the_old_one(manager, helper):
    rtsp = {"kind": "rtsp", "url": "rtsp://a@192.0.2.7/", "region": "10% 10% 50% 60%"}
    rtsp |= {"password_file": "pw", "device": "hidden, so not meant"}
    manager.confirm(Form(manager, "camera").send({f"camera.{k}": v for k, v in rtsp.items()}))
    assert read_config(helper.config).camera.region == [10, 10, 50, 60]
    manager.confirm(Form(manager, "camera").send({"camera.kind": "usb"}))
    assert helper.config.read_text().endswith('[camera]\nkind = "usb"\n')


def test_the_devices_that_are_plugged_in_are_offered(manager, helper):
    (records := helper.config.parents[2] / "run/udev/data").mkdir(parents=True)
    for number in 0, 1:
        (records / f"c81:{number}").write_text(f"S:v4l/by-id/usb-Cam-video-index{number}\nI:1\n")
    page = manager.get("/admin/settings/camera").text
    assert re.findall('value="(/dev/.*?)"', page) == ["/dev/v4l/by-id/usb-Cam-video-index0"]


def test_changes_at_the_same_time_lose_nothing(manager, helper):
    first, second, third = (Form(manager, "door") for _ in range(3))
    asked = first.send({"door.unlock_seconds": "9"})
    second.send({"door.security": "strict"})
    helper.config.write_text(helper.config.read_text() + "learn = false  # by hand\n")
    manager.confirm(asked)
    door = read_config(helper.config).door
    assert (door.unlock_seconds, door.security, door.learn) == (9, "strict", False)
    assert "just changed this to 9" in third.send({"door.unlock_seconds": "4"})["error"]
    assert "Put them to use" in manager.get("/admin/settings").text


def test_each_outcome_is_told_as_it_is(manager, helper, store):
    helper.state = State.APPLYING
    answer = Form(manager, "screen").send({"web.bell": "on"})
    assert "is restarting" in ending(manager, answer)
    helper.end(State.WAITS_FOR_REBOOT)
    assert "Reboot now" in ending(manager, answer)
    assert "is rebooting" in ending(manager, manager.post("/reboot").json)
    assert helper.verbs() == ["apply", "reboot"]
    helper.end(State.TAKEN_BACK, "no camera")
    assert all("taken back" in ending(manager, answer) for _ in range(2))
    assert trail(store)[1:] == ["Settings taken back: no camera"]

    helper.refusal = "another change is under way"
    assert Form(manager, "screen").send({"web.bell": []})["error"] == helper.refusal
    assert trail(store)[-1] == f"Settings taken back: {helper.refusal}"


def test_a_form_works_before_its_script_has_loaded(manager, helper):
    fields = Form(manager, "door").fields.to_dict(flat=False) | {"door.unlock_seconds": "8"}
    asked = manager.client.post("/admin/settings", data=fields).location
    proof = {"csrf_token": manager.token(), "password": PASSWORD}
    page = manager.client.post(asked, data=proof, follow_redirects=True)
    assert (page.request.path, "using them" in page.text) == ("/admin/settings/door", True)
    assert read_config(helper.config).door.unlock_seconds == 8


def test_a_form_leads_only_to_the_console(manager):
    assert manager.post("/settings", next="//example.org").json == {"next": "/admin/settings"}


def test_an_operator_sees_and_changes_no_setting(visitor, store, helper):
    logins.set_password(store, full_admin("a test"), "porter", PASSWORD, role="operator")
    visitor.log_in(name="porter")
    for address in "", "/door", "/outcome", "/region.jpg":
        assert visitor.get(f"/admin/settings{address}").status_code == 403
    for address in "settings", "settings/file", "settings/try-broker", "reboot", "clock":
        assert visitor.post(f"/{address}", **{"set web.bell": "true"}).status_code == 403
    assert "/admin/clock" not in visitor.get("/admin").text and not helper.requests


def test_health_turns_the_picture_upright(manager, site, helper):
    health = site.admin("health") | {"faults": {"camera": "turned"}, "wanted_rotation": 0}
    site.admin = lambda verb: health
    assert 'name="set camera.rotation" value="0"' in manager.get("/admin").text
    manager.post("/settings", **{"set camera.rotation": "270"})
    assert read_config(helper.config).camera.rotation == 270


def phone(days=0, zone="Europe/Rome"):
    return {"now": (datetime.now(UTC) + timedelta(days)).isoformat(), "zone": zone}


def test_one_tap_sets_a_clock_that_is_not_trusted(manager, helper, site, store):
    for address, form in ("/clock", phone()), ("/settings", TOKYO):  # each moves people's hours
        assert "Your password" in ending(manager, manager.post(address, **form).json)
    for account in store.people.all():
        accounts.remove(store, full_admin("a test"), account.person.token)
    assert "from this device" in manager.get("/admin").text
    assert "not ready" in manager.post("/clock").json["error"]
    assert "using them" in ending(manager, manager.post("/clock", **phone(90)).json)
    moment = datetime.fromisoformat(helper.requests[0]["moment"])
    assert round((moment - datetime.now(UTC)) / timedelta(1)) == 90
    assert str(read_config(helper.config).clock.zone) == "Europe/Rome"
    assert "from this device" not in manager.get("/admin").text
    site.config = read_config(helper.config)
    assert manager.get("/admin/guide").location == "/admin/guide/parts"

    for changes in phone(-1), phone(zone="Asia/Tokyo"), {"time": "2099-01-01T10:00"}:
        assert "Your password" in ending(manager, manager.post("/clock", **changes).json)
    assert helper.verbs() == ["clock", "apply"]


@pytest.mark.parametrize("days", [-400, 400])
def test_a_login_outlasts_a_jump_of_the_clock(manager, monkeypatch, days):
    token, then = manager.token(), time.time() + days * 86400
    monkeypatch.setattr("time.time", lambda: then)
    assert manager.post("/settings", csrf_token=token).json == {"next": "/admin/settings"}


@pytest.mark.parametrize("expected", [True, False])
def test_a_login_outlasts_only_a_restart_for_settings(manager, app, site, helper, expected):
    helper.end(State.APPLYING if expected else State.APPLIED)
    handover.hand_over(app, site)
    statuses = []
    for _ in range(2):
        handover.take_over(started := create_app(site, local=True), site)
        manager.client.application = started
        statuses.append(manager.get("/admin/people").status_code)
    assert statuses == [200 if expected else 303, 303]


def test_a_restore_lists_every_difference_and_takes_the_chosen_ones(manager, helper, state):
    manager.confirm(Form(manager, "mqtt").send(BROKER))
    theirs = TEXT + (
        '[reader]\nkind = "wiegand"\n[backup]\nfolder = "/media/old"\n[web]\nlan = true\n'
        '[door]\npolicy = "face"\n'
        '[mqtt]\nhost = "192.0.2.9"\nusername = "door"\n'
        'password_file = "/etc/foveagate/mqtt-password"\n'
    )
    file = io.BytesIO(b"".join(saving.download(state, full_admin("a test"), theirs, PASSWORD)))
    page = ending(
        manager, manager.post("/restore/upload", backup=(file, "b"), passphrase=PASSWORD).json
    )
    for text in "Wiegand", "/media/old", "192.0.2.9", "A backup does not hold this":
        assert text in page
    ticket = re.search('name="ticket" value="(.*?)"', page)[1]
    refusal = manager.post("/restore", ticket=ticket, topic="door").json["error"]
    assert re.search("Untick .* needs the networks", refusal)
    asked = manager.post("/restore", ticket=ticket, topic=["keypad", "backup", "mqtt"]).json
    helper.state = State.APPLYING
    answer = manager.confirm(asked)
    assert "is restarting" in ending(manager, answer)
    helper.end(State.APPLIED)
    page = ending(manager, answer)
    assert "does not hold “Broker's password”" in page and "; Access to the console" in page
    config = read_config(helper.config)
    assert (config.reader.kind, str(config.backup.folder)) == ("wiegand", "/media/old")
    assert (config.mqtt.host, config.mqtt.password_file, config.web.lan) == (
        "192.0.2.9",
        None,
        False,
    )
