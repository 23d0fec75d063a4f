import random
import re
import socket
import ssl
import time
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from browsing import PASSWORD, launch_web
from receivers import Receiver
from rig import free_port, wait_for
from sites import copy_of, restore

from edge.admin.integrations import delivery, sending
from edge.admin.people import accounts
from edge.store.events import Event
from edge.store.store import Store
from edge.web.certificate import certificate_in


@pytest.fixture
def log(store):
    def add(*reasons, person=None, at=None, into=store, **more):
        events = [Event(at or time.time(), True, each, person, **more) for each in reasons]
        into.events.add(events, 100_000)

    return add


@pytest.fixture
def add(foveagate, store):
    return lambda name, *more: foveagate("webhook", name, *more, "--json").records[0]["secret"]


@pytest.fixture
def delivering(monkeypatch, state, store):
    for name in "WATCH_SECONDS", "POLL_SECONDS", "FIRST_RETRY_SECONDS", "MAX_RETRY_SECONDS":
        monkeypatch.setattr(delivery, name, 0.02)
    with delivery.delivering(state, None):
        yield


def reasons(receiver, secret):
    return [each["data"]["reason"] for each in receiver.messages(secret)]


def test_each_type_arrives_signed_and_without_names_unless_set(
    store, log, add, receiver, delivering
):
    store.people.set_member_id(ann := accounts.find(store, "ann").person.token, "7")
    log("wrong_pin")  # before there is a webhook
    secret = add("Gym", receiver.url)
    with closing(Receiver()) as other:
        named = add("Desk", other.url, "--names", "--type", "entry")
        log("card", "lapsed", "enrolled", person=ann)
        log("exit_button", "recovered", "bell", "forced")
        log("by_admin", actor="Mia", detail="Mia")
        wait_for(lambda: len(receiver.accepted) == 6 and len(other.accepted) == 2)
    messages = receiver.messages(secret)
    types = ["entry", "refusal", "enrolment", "bell", "alarm", "entry"]
    assert ([each["type"] for each in messages], messages[0]["data"]["member_id"]) == (types, "7")
    assert not re.search("ann|Mia", str(receiver.accepted))
    names = [(each["data"]["name"], each["data"]["actor"]) for each in other.messages(named)]
    assert names == [("ann", None), (None, "Mia")]


def test_a_receiver_that_is_down_loses_nothing_and_the_console_says_so(
    log, add, receiver, delivering, manager
):
    secret, other = add("Gym", f"http://localhost:{(port := free_port())}/"), add("B", receiver.url)
    log("bell", "forced")
    wait_for(lambda: "Gym has been failing since" in manager.get("/admin").text)
    wait_for(lambda: reasons(receiver, other) == ["bell", "forced"])
    assert "cannot be reached" in manager.post("/webhooks/test", name="Gym").json["error"]
    log("unknown")
    with closing(Receiver(port)) as back:
        wait_for(lambda: reasons(back, secret) == ["bell", "forced", "unknown"])
        wait_for(lambda: "failing" not in manager.get("/admin/integrations").text)
        back.status = 307
        log("card")
        wait_for(lambda: "status 307" in manager.get("/admin/integrations").text)
        back.status = 200
        wait_for(lambda: reasons(back, secret)[3:] == ["card"])
        assert len(back.accepted) == 4


def test_the_console_adds_tests_and_removes_one(manager, receiver, log, delivering, state):
    manager.post("/webhooks", name="Gym", url=receiver.url, type="bell", own_password=PASSWORD)
    [secret] = re.findall("whsec_[^<]+", manager.get("/admin/integrations").text)
    assert "whsec_" not in manager.get("/admin/integrations").text
    assert "next" in manager.post("/webhooks/test", name="Gym").json
    log("card", "bell")
    wait_for(lambda: [each["type"] for each in receiver.messages(secret)] == ["test", "bell"])
    assert secret in (state / "ledger").read_text()
    manager.post("/webhooks/remove", name="Gym")
    assert secret not in (state / "ledger").read_text()
    log("bell")
    time.sleep(0.2)
    assert receiver.tries == 2


@pytest.mark.parametrize(
    "address", ["198.51.100.7", "169.254.0.9", "0.0.0.0", "2001:db8::1", "::ffff:198.51.100.7"]
)
def test_a_name_that_leads_off_the_local_network_is_sent_nothing(
    address, add, foveagate, monkeypatch
):
    found = Mock(return_value=[(0, 0, 0, "", ("127.0.0.1", 0))])
    monkeypatch.setattr(socket, "getaddrinfo", found)
    monkeypatch.setattr(sending.httpx.Client, "send", sent := Mock())
    add("Gym", "http://gym.test/")
    found.return_value = [(0, 0, 0, "", (address, 0))]
    for line in ["Gym", "--test"], ["Other", "http://gym.test/"]:
        assert "not on the local network" in foveagate("webhook", *line).err
    assert not sent.called


@pytest.mark.parametrize(
    "url", ["localhost:80", "ftp://localhost/", "http://", "http://a:b@localhost/", "http://[::1"]
)
def test_a_mistyped_address_is_refused(url, foveagate, store):
    assert "write the address like" in foveagate("webhook", "Gym", url).err


def test_an_https_receiver_needs_a_trusted_certificate_in_its_name(
    add, foveagate, tmp_path, monkeypatch
):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate := certificate_in(tmp_path))
    with closing(Receiver(tls=tls)) as receiver:
        secret = add("Named", f"https://localhost:{receiver.port}/")
        add("Numbered", f"https://127.0.0.1:{receiver.port}/")
        assert "certificate verify failed" in foveagate("webhook", "Named", "--test").err
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert "mismatch" in foveagate("webhook", "Numbered", "--test").err
        assert foveagate("webhook", "Named", "--test").status == 0
    assert [each["type"] for each in receiver.messages(secret)] == ["test"]


def test_a_cursor_outlasts_a_restore_and_its_own_event(store, state, log, call, tmp_path):
    def after(cursor):
        page = call("GET", f"/events?after={cursor}").json
        return [each["reason"] for each in page["events"]], page["next"]

    now = time.time()
    log("bell", at=now - 30)
    log("card", at=now - 20)
    _, cursor = after("")
    log("unknown", at=now - 25)  # as a follower's may come late
    log("forced", at=now - 10)
    with closing(Store(tmp_path / "other")) as other:
        log("wrong_pin", at=now - 40, into=other)
        restore(tmp_path / "other", state)
    assert after("")[0] == ["wrong_pin", "bell", "card", "unknown", "forced"]
    assert after(cursor)[0] == ["unknown", "forced"]
    store.events.drop_before(now - 15, now)
    found, last = after(cursor)
    assert (found, after(last)) == (["forced"], ([], last))


def test_a_new_sd_card_sends_what_happens_after_the_restore(store, log, add, receiver, tmp_path):
    secret = add("Gym", receiver.url)
    log("bell")
    restore(copy_of(SimpleNamespace(store=store), tmp_path / "copy"), tmp_path / "new")
    with closing(Store(tmp_path / "new")) as new:
        log("forced", into=new)
        with delivery.delivering(new.folder, None):
            assert wait_for(lambda: reasons(receiver, secret)) == ["forced"]


def test_a_kill_at_any_moment_loses_no_event(rig, store, log, add, receiver):
    rig.configure(f"[web]\nport = {free_port()}")
    secret, chance = add("Gym", receiver.url), random.Random(27)
    for kill in range(3):
        log(*["bell"] * 70)
        web, wanted = launch_web(rig), receiver.tries + chance.randrange(1, 70)
        wait_for(lambda wanted=wanted: receiver.tries >= wanted)
        if kill < 2:
            web.kill()
            web.wait()
    logged = [each.cursor for each in store.events.following(None, 1000)]
    wait_for(lambda: len(receiver.messages(secret)) == 210)
    assert [each["data"]["id"] for each in receiver.messages(secret)] == logged
