"""The real `foveagate run` with a camera that hangs, holding the GIL, or is slow to load."""

import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from rig import wait_for

from edge.door.camera import FrameGrabber
from edge.door.supervisor import Supervisor
from edge.hardware.capture import StuckCameraError
from edge.hardware.drivers import Device
from edge.hardware.frames import Frame


def children(process):
    lists = Path(f"/proc/{process.pid}/task").glob("*/children")
    return [pid for each in lists for pid in each.read_text().split()]


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def test_the_exit_button_and_a_pin_open_while_the_camera_hangs(rig, foveagate, monkeypatch):
    foveagate("access", "ann", "--pin-alone")
    pin = foveagate("pin", "--json", "ann").records[0]["pin"]
    monkeypatch.setenv("FAKE_CAMERA_HUNG", str(hung := rig.folder / "hung"))
    rig.configure("[keypad]\nusb = true\n[inputs]\nexit_button = 22", policy="face+pin")
    rig.show("hung")
    process = rig.run()
    wait_for(hung.exists)
    [child] = children(process)
    rig.wire(22, 0)
    rig.logged("exit_button")
    wait_for(lambda: rig.kernel.pulses and rig.admin("health")["lock"] == "locked")
    rig.type(f"1{pin}")
    wait_for(lambda: len(rig.kernel.pulses) == 2)
    process.kill()
    wait_for(lambda: not is_running(child))


def test_a_hung_camera_gets_a_new_process_and_leaves_an_alarm(rig, foveagate):
    rig.configure()
    process = rig.run()
    wait_for(lambda: rig.admin("health")["frame_rate"])
    [first] = children(process)
    rig.show("hung")
    wait_for(lambda: "camera" in rig.faults())
    rig.show("ann")
    rig.logged("recognised", "ann")
    assert (is_running(first), len(children(process)), process.poll()) == (False, 1, None)
    assert ("camera" in rig.faults(), "camera" in foveagate("alarms").out) == (False, True)
    foveagate("alarms", "--acknowledge")
    assert "camera" not in foveagate("alarms").out


@pytest.mark.slow
def test_an_import_that_outlasts_the_watchdog_does_not_stop_the_door(rig, monkeypatch, systemd):
    monkeypatch.setenv("FAKE_CAMERA_IMPORT", "5")
    rig.configure()
    rig.show("ann")
    process, heard = rig.launch("run"), []
    while not rig.kernel.pulses:
        heard.append(systemd.recv(100))
    assert heard.count(b"WATCHDOG=1") >= 3
    assert process.poll() is None


def test_a_process_that_cannot_be_killed_leads_to_a_reboot_and_to_no_other(monkeypatch):
    def camera(stops):
        opened.append(stuck.returncode)
        if len(opened) == 1:
            raise StuckCameraError(Device("picamera2", 0, (640, 480), None, False), stuck)
        yield Frame(np.zeros((1, 1, 3), np.uint8), time.monotonic())

    stuck = SimpleNamespace(returncode=None, poll=lambda: stuck.returncode)
    opened, reboots, supervisor = [], [], Supervisor(lambda fault: None)
    monkeypatch.setattr("edge.door.camera.STUCK_SECONDS", 0)
    monkeypatch.setattr("edge.door.camera.ask_for_reboot", lambda: reboots.append(len(opened)))
    (grabber := FrameGrabber(camera, supervisor)).open()
    wait_for(lambda: len(reboots) > 1)
    stuck.returncode = -9
    wait_for(lambda: grabber.ended)
    supervisor.stop(3)
    assert (opened, set(reboots)) == ([None, -9], {1})
