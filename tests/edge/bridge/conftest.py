import os
from contextlib import ExitStack, closing

import pytest
from real_doors import Door
from rig import wait_for

from edge.config import MqttConfig
from edge.hardware.mqtt import Account, Connected, Connection, Fetched, Message
from tools.benchmark.simulated_site import MOSQUITTO, Mosquitto, SimulatedDoor, until


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def idle_mosquitto(tmp_path, stack):
    if not MOSQUITTO:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Mosquitto")
    broker = Mosquitto(tmp_path / "mosquitto")
    stack.callback(broker.kill)
    return broker


@pytest.fixture
def mosquitto(idle_mosquitto):
    idle_mosquitto.start()
    return idle_mosquitto


@pytest.fixture
def make_door(tmp_path, idle_mosquitto, stack):
    """A bridge with its store, not yet started."""

    def make(name, **mqtt):
        plain = {"host": "127.0.0.1", "tls": False, "home_assistant": False}
        ports = dict.fromkeys(["port", "primary_port"], idle_mosquitto.port)
        config = MqttConfig(**plain | ports | {"name": name} | mqtt)
        return stack.enter_context(closing(SimulatedDoor(tmp_path / name, config)))

    return make


@pytest.fixture
def make_real_door(tmp_path, scenes, fakes, monkeypatch, capsys, idle_mosquitto, stack):
    def make(name, more="", **door):
        mqtt = f"primary_port = {idle_mosquitto.port}\n{more}"
        made = Door(tmp_path / name, scenes, fakes, monkeypatch, capsys, mqtt, **door)
        return stack.enter_context(closing(made))

    return make


@pytest.fixture
def join_up(idle_mosquitto):
    """Starts the real doors' bridges, round the Mosquitto of the first."""

    def join(front, *followers):
        front.restart("bridge")
        lines = [front.command("doors", "invite", door.folder.name).split() for door in followers]
        wait_for((front.state / "broker/passwords").exists)
        idle_mosquitto.configure_as_installed(front.state)
        idle_mosquitto.start()
        for door, (_, _, *arguments, _) in zip(followers, lines, strict=True):
            assert "follows Front" in door.command(*arguments, "127.0.0.1")
            door.restart("bridge")

    return join


class Onlooker:
    """Another user of the test's broker, who keeps every message."""

    def __init__(self, port):
        self._connection = Connection(Account("127.0.0.1", port, None))
        self._inputs = []
        until(lambda: Connected() in self._receive())
        self._connection.subscribe("#")
        self.retained("nothing")

    def close(self):
        self._connection.close()

    def publish(self, topic, payload, retain=False):
        self._connection.publish(topic, payload, retain)
        self.retained("nothing")

    def heard(self, part=""):
        messages = [each for each in self._receive() if isinstance(each, Message)]
        return [each for each in messages if part in each.topic]

    def retained(self, topics):
        start = len(self._receive())
        self._connection.fetch(topics)
        until(lambda: Fetched(topics) in self._receive()[start:])
        messages = [each for each in self._inputs[start:] if isinstance(each, Message)]
        return {each.topic: each.payload for each in messages if each.retained}

    def _receive(self):
        while inputs := self._connection.receive(0.01):
            self._inputs += inputs
        return self._inputs


@pytest.fixture
def onlooker(mosquitto, stack):
    return stack.enter_context(closing(Onlooker(mosquitto.port)))
