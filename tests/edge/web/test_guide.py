import time

import numpy as np
import pytest
from browsing import PASSWORD
from people import ANN, visit
from rig import wait_for

from edge.access.keypad import TEST_DIGITS
from edge.access.reasons import Reason
from edge.admin.actors import full_admin
from edge.admin.commissioning import progress, trials
from edge.admin.commissioning.progress import Check
from edge.admin.people import accounts
from edge.admin.people.terms import Terms
from edge.admin.system import logins
from edge.config import Config, parse_config
from edge.errors import DoorDownError
from edge.store.events import Event
from edge.web.app import create_app

BANNER = "This door is not fully set up"


@pytest.fixture
def site(site, tmp_path):
    site.config_path = tmp_path / "door.toml"
    site.config_path.write_text('[keypad]\nscreen = true\n[clock]\nsource = "system"')
    site.config = parse_config(site.config_path.read_text(), "")
    return site


@pytest.fixture
def empty(store):
    for account in store.people.all():
        accounts.remove(store, full_admin("me"), account.person.token)


def set_up(client, store):
    code = logins.write_code(store.folder)
    return client.post("/setup", code=code, name="Ida", password=PASSWORD, again=PASSWORD).json


def test_a_door_in_use_shows_no_guide(visitor, store):
    assert set_up(visitor, store) == {"next": "/admin"}
    assert visitor.get("/admin/checklist").status_code == 200
    assert BANNER not in visitor.get("/admin").text


def test_it_resumes_at_the_first_step_that_has_not_passed(empty, visitor, site, store):
    def step():
        restarted = type(visitor)(create_app(site, local=True))
        restarted.log_in()
        assert BANNER in restarted.get("/admin").text
        return restarted.get("/admin/guide").location.rpartition("/")[2]

    assert (set_up(visitor, store), step()) == ({"next": "/admin/guide"}, "place")
    visitor.post("/guide/place")
    for check in Check.CAMERA, Check.KEYPAD:
        progress.record(store, full_admin("me"), site.config, check, True)
    visitor.post("/guide/lock", seen="nothing")
    assert (step(), "GPIO 17" in visitor.get("/admin/guide/parts").text) == ("parts", True)
    visitor.post("/guide/lock", seen="worked")
    visitor.post("/guide/person", name="Zoe", source="pin")
    assert ["types all of this" in visitor.get("/admin/guide/person").text for _ in "12"] == [1, 0]
    store.events.add([Event(time.time(), True, "by_admin"), Event(1e9, True, "card")], 99)
    assert step() == "person"
    store.events.add([Event(time.time(), True, "pin_alone")], 99)
    assert step() == "backups"

    site.config = parse_config(f"{site.config_path.read_text()}\n[lock]\npin = 22", "")
    assert step() == "parts"  # the test was of another pin
    visitor.post("/guide/finish")
    assert BANNER not in visitor.get("/admin").text


def test_an_untrusted_clock_is_not_right(manager, site, tmp_path, monkeypatch):
    monkeypatch.setenv("FOVEAGATE_ROOT", str(tmp_path))
    site.config = Config()
    assert "not set" in manager.post("/guide/place").json["error"]


def test_every_step_opens_while_the_door_is_down(empty, manager, site):
    def down(verb, **arguments):
        raise DoorDownError("the door's service is not running")

    site.admin = down
    for step in "place", "parts", "person", "backups":
        page = manager.get(f"/admin/guide/{step}")
        assert page.status_code == 200
        assert ("is not running" in page.text) == (step in ("parts", "person"))
    for part in "camera", "keypad":
        assert "not running" in manager.post(f"/guide/{part}").json["error"]
    manager.post("/guide/lock")
    assert "did not unlock" in manager.get("/admin/guide/parts").text


def test_each_fault_of_the_picture_is_named(recogniser):
    def judged(picture, text=""):
        return trials.judge_view(picture.copy(), parse_config(text, ""), recogniser)

    face = visit(ANN)[0]
    assert judged(face).passed
    assert judged(np.rot90(face), "[camera]\nrotation = 270")[::2] == (False, 0)
    assert "too small" in judged(face, "[door]\nleast_face_share = 0.8").text
    assert "covers the lens" in judged(face * 0).text


def test_keys_in_the_test_are_no_guesses_and_are_never_shown(rig, manager, site, store):
    def page():
        return manager.get("/admin/guide/parts").text

    guest, pin = accounts.add(store, full_admin("me"), "Zoe", Terms(pin_alone=True), False)
    entry = f"{guest.person.number}{pin}"
    rig.configure("[keypad]\nusb = true")
    rig.run()
    site.admin = rig.admin
    manager.post("/guide/keypad")
    for _ in range(12):  # which as guesses would pause the keypad
        rig.type("123567890")
    rig.type(entry)
    wait_for(lambda: "got 7 of the 10 digits" in page())
    assert pin not in page().replace(" ", "") + str(rig.admin("test_keys")) + rig.log()
    rig.type(TEST_DIGITS)
    wait_for(lambda: "Every digit works" in page())
    assert (progress.results(store, site.config)[Check.KEYPAD], rig.events()) == (True, [])
    rig.type(entry)
    rig.logged("pin_alone", "Zoe")


def test_the_checklist_keeps_who_ticked_and_when(manager, foveagate):
    def ticked():
        records = foveagate("checklist", "--json").records
        return {each["key"]: each["by"] for each in records if each["time"]}

    foveagate("checklist", "--tick", "supply")
    manager.post("/checklist", ticked=["key", "heat"])  # from a page that is older than that
    assert (ticked().keys(), ticked()["key"]) == ({"key", "heat", "supply"}, "manager")
    manager.post("/checklist", ticked=["key", "supply"], was=["key", "heat", "supply"])
    assert (ticked().keys(), ticked()["supply"] == "manager") == ({"key", "supply"}, False)
    page = manager.get("/admin/checklist").text
    assert ("Ticked by <bdi>manager" in page, "card reader" in page) == (True, False)
    assert "no such item" in foveagate("checklist", "--tick", "osdp").err


def test_the_first_person_sees_no_refusal_from_before_they_were_added(empty, manager, store):
    def is_refusal_shown():
        return Reason.TOO_DARK.words in manager.get("/admin/guide/person").text

    store.events.add([Event(time.time() - 1, True, Reason.TOO_DARK)], 100)
    assert "next" in manager.post("/guide/person", name="Ida", source="pin").json
    assert not is_refusal_shown()
    store.events.add([Event(time.time(), True, Reason.TOO_DARK)], 100)
    assert is_refusal_shown()
