"""The lock that is reached through the broker, on a real one."""

import signal
import threading
import time
from contextlib import closing

import pytest
from paho.mqtt.client import Client, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from rig import wait_for

from edge.config import Config
from edge.errors import HardwareError
from edge.hardware.locks import lock_of
from edge.hardware.mqtt import Connection

TOPIC = "zigbee2mqtt/door/set"


@pytest.fixture
def lock(idle_mosquitto):
    broker = {"host": "127.0.0.1", "port": idle_mosquitto.port, "tls": False}
    config = Config.model_validate({"lock": {"kind": "mqtt", "topic": TOPIC}, "mqtt": broker})
    with closing(lock_of(config)) as lock:
        yield lock


def test_each_grant_is_one_message_that_expires_and_is_never_kept(
    rig, mosquitto, onlooker, foveagate
):
    heard, device = [], Client(CallbackAPIVersion.VERSION2, protocol=MQTTv5)
    device.on_message = lambda _client, _data, message: heard.append(message)
    device.connect("127.0.0.1", mosquitto.port)
    device.subscribe(TOPIC, qos=2)
    rig.configure(
        f"""[lock]\nkind = "mqtt"\ntopic = "{TOPIC}"\npayload = '{{"state": "ON"}}'
        [mqtt]\nhost = "127.0.0.1"\nport = {mosquitto.port}\ntls = false
        [clock]\nsource = "system"
        """
    )
    rig.show("ann")
    rig.run()
    rig.logged("recognised", "ann")
    wait_for(lambda: rig.admin("health")["lock"] == "locked")
    assert "cannot be held open" in foveagate("hold", "5").err
    wait_for(lambda: device.loop(0.05) or heard)
    assert [each.payload for each in onlooker.heard()] == [b'{"state": "ON"}']
    assert (heard[0].qos, heard[0].properties.MessageExpiryInterval <= 2) == (0, True)
    assert onlooker.retained("#") == {}
    assert rig.launch("lock").wait(20) == 0
    device.disconnect()


def test_a_broker_that_wakes_finds_no_message_waiting(lock, mosquitto, onlooker):
    lock.check()
    mosquitto.send_signal(signal.SIGSTOP)
    with pytest.raises(HardwareError, match="does not answer"):
        lock.pulse(3, time.monotonic() + 0.2)
    mosquitto.send_signal(signal.SIGCONT)
    lock.pulse(3, time.monotonic() + 5)
    onlooker.retained("nothing")
    assert len(onlooker.heard(TOPIC)) == 1


def test_a_message_that_left_in_time_is_no_fault_for_being_heard_a_little_late(
    lock, mosquitto, monkeypatch
):
    def publish(*arguments, **options):
        mosquitto.send_signal(signal.SIGSTOP)
        real(*arguments, **options)
        threading.Timer(0.4, mosquitto.send_signal, [signal.SIGCONT]).start()

    lock.check()
    real, deadline = Connection.publish, time.monotonic() + 0.3
    monkeypatch.setattr(Connection, "publish", publish)
    lock.pulse(3, deadline)
    assert time.monotonic() > deadline


def test_a_broker_that_is_down_or_drops_the_message_is_a_fault(lock, idle_mosquitto, monkeypatch):
    monkeypatch.setattr("edge.hardware.mqtt.RETRY_SECONDS", 0.05)
    monkeypatch.setattr("edge.hardware.mqtt_lock.DELIVERY_SECONDS", 0.2)
    with pytest.raises(HardwareError, match="cannot be reached"):
        lock.pulse(3, time.monotonic() + 0.3)
    (acl := idle_mosquitto.folder / "acl").write_text("topic read #\n")
    idle_mosquitto.configure(f"allow_anonymous true\nacl_file {acl}")
    idle_mosquitto.start()
    with pytest.raises(HardwareError, match="did not pass the message on"):
        lock.pulse(3, time.monotonic() + 2)
