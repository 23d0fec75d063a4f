"""A real door against Home Assistant itself. docs/architecture.md says how to run this."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from rig import free_port, wait_for

LOCK, ACCESS = "lock.front_door", "event.front_door_access"


@pytest.fixture
def hass(root, tmp_path, mosquitto):
    [automation] = re.findall(
        "```yaml(.*?)```", (root / "docs/home-assistant.md").read_text(), re.S
    )
    (folder := tmp_path / "hass").mkdir()
    (folder / "configuration.yaml").touch()
    line = [os.environ["HASS_PYTHON"], "-I", Path(__file__).with_name("hass_driver.py")]
    with subprocess.Popen(
        line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:

        def ask(**call):
            print(json.dumps(call), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        ports = {"broker_port": mosquitto.port, "http_port": free_port()}
        print(
            json.dumps({"folder": str(folder), "automation": automation} | ports),
            file=process.stdin,
        )
        yield ask
        process.kill()


def test_home_assistant_finds_the_door_sees_an_unlock_and_opens_it(rig, mosquitto, hass):
    def state(entity):
        return hass()["states"].get(entity, {}).get("state")

    rig.configure(
        f"""[inputs]\ndoor_contact = 5\n[web]\nbell = true
        [mqtt]\nhost = "127.0.0.1"\nport = {mosquitto.port}\ntls = false\nname = "Front door"
        unlock = true\nnames = true\npicture = true""",
        seconds=2,
    )
    rig.wire(5, 0)
    hass()
    rig.run()
    bridge = rig.launch("bridge")
    wait_for(lambda: state(LOCK) == "locked" and state("sensor.front_door_mode") == "normal")
    assert {entity for entity in hass()["states"] if "front_door" in entity} == {
        LOCK, ACCESS, "event.front_door_bell", "image.front_door_picture", "sensor.front_door_mode",
        "binary_sensor.front_door_contact", "binary_sensor.front_door_problem",
    }  # fmt: skip
    assert state("binary_sensor.front_door_contact") == "off"

    rig.show("ann")
    wait_for(lambda: [LOCK, "unlocked"] in hass()["history"] and state(ACCESS) != "unknown")
    seen = hass()["states"][ACCESS]["attributes"]
    assert (seen["event_type"], seen["person"]) == ("unlocked", "ann")
    rig.show("nobody")
    wait_for(lambda: state(LOCK) == "locked" and rig.cue() != "welcome")

    pulses = len(rig.kernel.pulses)
    hass(domain="lock", service="open", service_data={"entity_id": LOCK})
    rig.logged("remote_unlock")
    assert len(rig.kernel.pulses) == pulses + 1

    assert hass()["notifications"] == []
    rig.screen("bell")
    rung = {"message": "Somebody is at the front door.", "picture": "ffd8ff"}
    assert wait_for(lambda: hass()["notifications"]) == [rung]

    bridge.kill()
    wait_for(lambda: state(LOCK) == "unavailable")
    rig.launch("bridge")
    wait_for(lambda: state(LOCK) == "locked")
    assert hass()["notifications"] == [rung]
