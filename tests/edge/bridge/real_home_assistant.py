"""A real door against Home Assistant itself. docs/architecture.md says how to run this."""

import json
import os
import shutil
import subprocess
import time
from datetime import datetime
from pathlib import Path

import pytest
from rig import free_port, wait_for

LOCK, ACCESS = "lock.front_door", "event.front_door_access"
BLUEPRINT = "doorbell-blueprint.yaml"


@pytest.fixture
def hass(root, tmp_path, mosquitto):
    (blueprints := (folder := tmp_path / "hass") / "blueprints/automation").mkdir(parents=True)
    shutil.copy(root / "docs" / BLUEPRINT, blueprints)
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
            json.dumps({"folder": str(folder), "blueprint": BLUEPRINT} | ports),
            file=process.stdin,
        )
        yield ask
        process.kill()


def test_home_assistant_finds_the_door_follows_it_and_commands_it(rig, mosquitto, hass, foveagate):
    def state(entity):
        return hass()["states"].get(entity, {}).get("state")

    def entities():
        return {
            each.replace("front_door_", "") for each in hass()["states"] if "front_door" in each
        }

    def do(service, entity):
        hass(domain=entity.split(".")[0], service=service, service_data={"entity_id": entity})

    def mode_becomes(mode):
        wait_for(lambda: state("sensor.front_door_mode") == mode)

    rig.configure(
        f"""[inputs]\ndoor_contact = 5\n[web]\nbell = true\n[clock]\nsource = "system"
        [mqtt]\nhost = "127.0.0.1"\nport = {mosquitto.port}\ntls = false\nname = "Front door"
        unlock = true\nnames = true\npicture = true""",
        seconds=2,
    )
    rig.wire(5, 0)
    hass()
    rig.run()
    bridge = rig.launch("bridge")
    wait_for(lambda: state(LOCK) == "locked" and state("sensor.front_door_mode") == "normal")
    always = {
        "event.access", "event.bell", "sensor.mode", "binary_sensor.problem",
        "binary_sensor.contact", "button.end_hold", "button.lock_down",
    }  # fmt: skip
    allowed = {LOCK, "button.end_lockdown", "switch.faces", "image.picture"}
    wait_for(lambda: entities() == always | allowed)
    assert state("binary_sensor.front_door_contact") == "off"

    rig.show("ann")
    wait_for(lambda: [LOCK, "unlocked"] in hass()["history"] and state(ACCESS) != "unknown")
    seen = hass()["states"][ACCESS]["attributes"]
    assert (seen["event_type"], seen["person"]) == ("unlocked", "ann")
    assert 0 < time.time() - datetime.fromisoformat(seen["time"]).timestamp() < 10
    rig.show("nobody")
    wait_for(lambda: state(LOCK) == "locked" and rig.cue() != "welcome")

    pulses = len(rig.kernel.pulses)
    do("open", LOCK)
    rig.logged("remote_unlock")
    assert len(rig.kernel.pulses) == pulses + 1

    assert hass()["notifications"] == []
    rig.screen("bell")
    wait_for(lambda: len(hass()["notifications"]) == 2)
    rung = {"Ring!": "", "Somebody is at the door.": "ffd8ff"}
    assert {each["message"]: each["picture"] for each in hass()["notifications"]} == rung

    for ending in ("lock", LOCK), ("press", "button.front_door_end_hold"):
        assert foveagate("hold", "10").status == 0
        mode_becomes("hold_open")
        do(*ending)
        mode_becomes("normal")
        wait_for(lambda: not rig.kernel.on)
    do("press", "button.front_door_lock_down")
    mode_becomes("lockdown")
    do("press", "button.front_door_end_lockdown")
    mode_becomes("normal")

    do("turn_off", "switch.front_door_faces")
    wait_for(lambda: state("switch.front_door_faces") == "off" and rig.cue() == "no_faces")
    pulses = len(rig.kernel.pulses)
    rig.show("bob")
    time.sleep(3)
    assert len(rig.kernel.pulses) == pulses
    do("turn_on", "switch.front_door_faces")
    rig.logged("recognised", "bob")

    bridge.kill()
    wait_for(lambda: state(LOCK) == "unavailable")
    text = rig.config.read_text()
    rig.config.write_text(text.replace("unlock = true", "").replace("picture = true", ""))
    bridge = rig.launch("bridge")
    instead = {"binary_sensor.lock", "binary_sensor.faces", "button.turn_faces_off"}
    wait_for(lambda: entities() == always | instead)
    wait_for(lambda: state("binary_sensor.front_door_faces") == "on")
    do("press", "button.front_door_turn_faces_off")
    wait_for(lambda: state("binary_sensor.front_door_faces") == "off")
    wait_for(lambda: state("binary_sensor.front_door_lock") == "off")
    assert len(hass()["notifications"]) == 2

    bridge.kill()
    rig.config.write_text(text.replace("unlock = true", "home_assistant = false"))
    rig.launch("bridge")
    wait_for(lambda: not entities())
