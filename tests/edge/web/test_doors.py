import html
import re
import time

import pytest

from edge.admin.actors import full_admin
from edge.admin.site import doors, modes, pairing
from edge.admin.system import logins
from edge.config import MqttConfig
from edge.formats.site_keys import Code

NAME = "<b>Back</b> & side/2"


@pytest.fixture
def with_broker(site):
    site.config = site.config.model_copy(update={"mqtt": MqttConfig(broker=True, name="Front")})


def action(page, verb, number=0):
    return html.unescape(re.findall(f'action="/admin(/doors/{verb}.*?)"', page)[number])


def test_a_door_on_its_own_is_told_how_to_begin(manager):
    assert "Turn the broker on" in manager.get("/admin/doors").text
    assert manager.post("/doors/invite", name="Back").status_code >= 400


def test_a_door_with_home_assistant_can_still_run_the_broker(manager, site):
    site.config = site.config.model_copy(update={"mqtt": MqttConfig(host="192.0.2.5")})
    page = manager.get("/admin/doors").text
    assert "Turn the broker on" in page and "must first have an account" in page


def test_a_door_is_invited_shown_and_expelled(with_broker, manager, store, asked):
    assert manager.post("/doors/invite", name=NAME).json == {"next": "/admin/doors"}
    page = manager.get("/admin/doors").text
    assert Code.parse(re.search(r"doors join (\S+) --primary", page)[1]).number == 1
    assert "has not joined yet" in page and "the bridge is not running" in page
    assert NAME not in page and "doors join" not in manager.get("/admin/doors").text

    store.replication.set(pairing.invitation_key(1), None)
    silent = doors.DoorStatus(silent_since=time.time())
    status = doors.BridgeStatus(time=time.time(), doors={store.doors.all()[1].token: silent})
    store.replication.set(doors.STATUS, status.model_dump())
    page = manager.get("/admin/doors").text
    assert "Cut off since" in page and "not running" not in page

    manager.post(action(page, "unlock"))
    assert ("unlock", {"by": "manager"}) in asked
    manager.post(action(page, "expel"))
    assert [door.expelled for door in store.doors.all()] == [False, True]


def test_an_operator_can_unlock_a_door_and_do_no_more(with_broker, site, visitor, store, asked):
    pairing.invite(store, full_admin("a test"), site.config.mqtt, "Back")
    logins.set_password(store, full_admin("a test"), "porter", "a long password", role="operator")
    visitor.log_in("a long password", "porter")
    assert "Expel" not in visitor.get("/admin/doors").text
    for address in "expel?name=Back", "lockdown?name=Front", "invite", "leave":
        assert visitor.post(f"/doors/{address}", name="Side").status_code == 403
    visitor.post("/doors/unlock?name=Front")
    assert ("unlock", {"by": "porter"}) in asked


def test_a_lockdown_of_all_doors_waits_for_none_that_has_yet_to_join(with_broker, manager, store):
    manager.post("/doors/invite", name="Back")
    manager.post("/doors/lockdown")
    page = manager.get("/admin").text
    assert "Front is locked down." in page and "does not answer" not in page
    assert [store.doors.mode(door.token).lockdown for door in store.doors.all()] == [True, True]


def test_faces_that_home_assistant_turned_off_are_shown_and_turned_on_again(manager, store):
    modes.set_faces_off(store, full_admin("Home Assistant"), True)
    page = manager.get("/admin").text
    assert "Faces are turned off." in page and 'action="/admin/faces-on"' in page
    manager.post("/faces-on")
    assert "Faces are turned off." not in manager.get("/admin").text
