"""What Home Assistant would see and send, on a real broker, with no door behind the bridge."""

import base64
import json
import signal
import time
from datetime import datetime

import pytest

from edge.admin.site import modes
from edge.bridge import home_assistant
from edge.errors import DoorDownError
from edge.store.audit import AuditFilter
from edge.store.events import Event
from tools.benchmark.simulated_site import until


@pytest.fixture(autouse=True)
def quick_bridge(monkeypatch):
    monkeypatch.setattr(home_assistant, "ECHO_SECONDS", 0.01)
    monkeypatch.setattr("edge.bridge.service.LOOK_SECONDS", 0.05)


class Device:
    def __init__(self, door, onlooker):
        self.door, self.onlooker = door, onlooker
        self.topic = f"homeassistant/device/{door.store.identity()}/config"
        door.start()
        until(lambda: len(onlooker.heard(self.topic)) == 2)
        self.first, self.found = (json.loads(each.payload) for each in onlooker.heard(self.topic))
        self.components = self.found["components"]
        self.commands = self.components["lockdown"]["command_topic"]
        until(lambda: self.said("availability") == [b"online"])

    def said(self, leaf):
        topic = self.commands.replace("command", leaf)
        return [each.payload for each in self.onlooker.heard(topic)]

    def command(self, payload="OPEN", retain=False):
        echoes = len(self.said("echo"))
        until(lambda: not self.door.config.mqtt.unlock or len(self.said("echo")) > echoes)
        self.onlooker.publish(self.commands, payload, retain)

    def happen(self, *events):
        self.door.store.events.add(list(events), 100)


@pytest.fixture
def device(make_door, onlooker):
    def make(name="Front", **mqtt):
        return Device(make_door(name, home_assistant=True, **mqtt), onlooker)

    return make


def ignored(caplog, why):
    until(lambda: f"was ignored: {why}" in caplog.text)


def test_it_is_found_and_its_states_follow_the_door(device, onlooker):
    front = device()
    assert front.found["device"]["name"] == "Front"
    assert set(front.components) == {
        "lock_state", "problem", "mode", "access", "bell", "faces_state", "faces_off", "end_hold",
        "lockdown",
    }  # fmt: skip
    removed = {key for key, each in front.first["components"].items() if set(each) == {"platform"}}
    assert removed == {"lock", "end_lockdown", "faces", "contact", "picture"}
    front.door.health = front.door.health | {
        "lock": "unlocked", "mode": "hold_open", "faults": {"camera": "the camera is silent"}
    }  # fmt: skip
    until(lambda: front.said("mode") == [b"normal", b"hold_open"])
    assert front.said("lock") == [b"LOCKED", b"UNLOCKED"]
    assert front.said("problem") == [b"OFF", b"ON"]
    assert json.loads(front.said("faults")[-1]) == {"faults": ["the camera is silent"]}

    onlooker.publish("homeassistant/status", "online")
    until(lambda: len(onlooker.heard(front.topic)) == 4 and len(front.said("availability")) == 2)
    front.door.stop()
    until(lambda: front.said("availability")[-1] == b"offline")


def test_turning_it_off_removes_this_device_and_no_other(device, make_door, onlooker):
    front, back = device(), device("Back")
    front.door.stop()
    until(lambda: front.said("availability")[-1] == b"offline")
    make_door("Front", home_assistant=False).start()
    until(lambda: onlooker.heard(front.topic)[-1].payload == b"")
    until(lambda: not any(front.door.store.identity() in each for each in onlooker.retained("#")))
    assert back.topic in onlooker.retained("#")


def test_it_is_unavailable_while_the_door_is_down(device):
    front = device()
    front.door.stop()

    def down(verb, **arguments):
        raise DoorDownError("down")

    front.door.ask = down
    front.door.start()
    until(lambda: front.said("availability") == [b"online", b"offline", b"offline"])


def test_the_door_hears_when_its_bell_would_reach_nobody(device, mosquitto):
    front, heard = device(), []
    front.door.stop()
    front.door.ask = lambda verb, bell_connected: heard.append(bell_connected) or front.door.health
    front.door.start()
    until(lambda: front.said("availability")[-2:] == [b"offline", b"online"])
    assert heard[-1]
    mosquitto.kill()
    until(lambda: not heard[-1])


def test_by_default_it_gets_no_name_no_picture_and_cannot_unlock(device, onlooker, caplog):
    front = device()
    ann = front.door.store.people.add("Annabel")
    now = time.time()
    front.happen(Event(now, True, "recognised", ann.token, ann.number), Event(now, True, "bell"))
    front.command()
    ignored(caplog, "mqtt.unlock is not set")
    [ring] = map(json.loads, until(lambda: front.said("bell")))
    [event] = map(json.loads, front.said("access"))
    for each in ring, event:
        assert datetime.fromisoformat(each["time"]).timestamp() == pytest.approx(now, abs=0.01)
    assert (event["event_type"], event["reason"]) == ("unlocked", "recognised")
    assert not any(b"Annabel" in each.payload for each in onlooker.heard())
    assert front.door.asked == []


def test_names_and_the_picture_are_sent_when_set_and_never_retained(make_door, onlooker):
    door = make_door("Front", home_assistant=True, names=True, picture=True)
    jpeg = {"jpeg": base64.b64encode(b"a visitor").decode()}
    door.ask = lambda verb, **_: jpeg if verb == "picture" else door.health
    front, ann, now = Device(door, onlooker), door.store.people.add("Annabel"), time.time()
    front.happen(
        Event(now - 3600, True, "bell"),
        Event(now, True, "suspended", ann.token, ann.number),
        Event(now, True, "bell"),
    )
    until(lambda: front.said("bell"))
    access, picture, bell = onlooker.heard()[-3:]
    assert json.loads(access.payload)["person"] == "Annabel"
    assert (picture.topic, picture.payload) == (
        front.components["picture"]["image_topic"],
        b"a visitor",
    )
    assert not {access.topic, picture.topic, bell.topic} & onlooker.retained("foveagate/#").keys()
    assert len(front.said("bell")) == 1


def test_without_unlock_it_can_tighten_the_door_but_not_loosen_it(device, caplog):
    front = device()
    front.command("LOCK")  # with no hold to end
    front.command("FACES_OFF")
    until(lambda: front.said("faces") == [b"FACES_ON", b"FACES_OFF"])
    assert front.door.asked == []
    front.door.health = front.door.health | {"mode": "unlock_hours"}
    for command in "LOCK", "LOCKDOWN", "FACES_ON", "END_LOCKDOWN":
        front.command(command)
    until(lambda: "END_LOCKDOWN was ignored: mqtt.unlock is not set" in caplog.text)
    assert modes.stored(front.door.store) == (True, None, True)
    assert front.door.asked == [("release", {"by": "Home Assistant"})]
    assert [(row.actor, row.action) for row in front.door.store.audit.all(AuditFilter())] == [
        ("Home Assistant", action) for action in ("faces_turned_off", "hold_ended", "lockdown")
    ]


def test_with_unlock_it_can_turn_faces_on_again(device):
    front = device(unlock=True)
    assert {"faces_state", "faces_off"}.isdisjoint(front.components)
    front.command(front.components["faces"]["payload_off"])
    until(lambda: front.said("faces") == [b"FACES_ON", b"FACES_OFF"])
    front.command(front.components["faces"]["payload_on"])
    until(lambda: not modes.stored(front.door.store).faces_off)


def test_an_event_is_not_sent_late_after_the_broker_has_hung(device, mosquitto, monkeypatch):
    monkeypatch.setattr(home_assistant, "MAX_EVENT_AGE_SECONDS", 0.8)
    front = device()
    mosquitto.send_signal(signal.SIGSTOP)
    front.happen(Event(time.time(), True, "exit_button"))
    time.sleep(1)
    mosquitto.send_signal(signal.SIGCONT)
    front.happen(Event(time.time() + 60, True, "bell"))
    until(lambda: front.said("bell"))
    assert front.said("access") == []


def test_only_a_fresh_command_unlocks_and_only_its_own_door(device, onlooker, caplog):
    front, back = device(unlock=True), device("Back", unlock=True)
    front.command(retain=True)
    ignored(caplog, "it was retained")
    front.door.stop()
    onlooker.publish(front.commands, "OPEN")
    front.door.start()
    front.command("LOCK")
    onlooker.publish(front.commands, "open sesame")
    back.command()
    until(lambda: back.door.asked)
    assert front.door.asked == []

    front.command("UNLOCK")
    onlooker.publish(front.commands, "UNLOCK")
    ignored(caplog, "it repeats")
    assert front.door.asked == back.door.asked == [("unlock", {"by": "Home Assistant"})]


def test_a_command_that_waited_for_a_stalled_bridge_does_not_unlock(
    make_door, onlooker, caplog, monkeypatch
):
    monkeypatch.setattr(home_assistant, "MAX_DELAY_SECONDS", 1.0)
    door, stall = make_door("Front", home_assistant=True, unlock=True), []
    ask = door.ask

    def stalling(verb, **arguments):
        if stall == ["please"]:
            stall.append("begun")
            until(lambda: "sent" in stall)
            time.sleep(home_assistant.MAX_DELAY_SECONDS)
        return ask(verb, **arguments)

    door.ask = stalling
    front = Device(door, onlooker)
    front.command("LOCK")
    stall.append("please")
    until(lambda: "begun" in stall)
    onlooker.publish(front.commands, "OPEN")
    stall.append("sent")
    ignored(caplog, "it was held up")
    assert door.asked == []
