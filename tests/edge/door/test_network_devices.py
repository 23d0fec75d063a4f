"""The real `foveagate run`, between a real RTSP server and a stand-in for a Shelly."""

import signal
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
from rig import wait_for

from edge.vision.photos import files_under, read_photo
from tools.benchmark.simulated_shelly import SimulatedShelly
from tools.h264 import encode

PULSE, FREEZE, BUTTON = 0.5, 5, 22


@pytest.fixture
def shelly():
    with closing(SimulatedShelly("the relay's secret")) as shelly:
        yield shelly


def processes_under(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [pid, *(child for each in lists for child in each.read_text().split())]


@pytest.mark.slow
def test_nothing_opens_late_when_the_server_the_stream_and_the_relay_freeze_in_turn(
    rig, foveagate, shared, network_camera, shelly
):
    @contextmanager
    def frozen(part, freeze, thaw):
        """Somebody comes as it begins, and is gone long before it ends."""
        wait_for(lambda: not shelly.on and rig.admin("health")["lock"] == "locked")
        end = time.monotonic() + FREEZE
        freeze()
        camera.show(next(visits))
        wait_for(lambda: part in rig.faults())
        yield
        time.sleep(max(0, end - time.monotonic()))
        thaw()
        wait_for(lambda: not rig.faults())

    def leave():
        pulses = len(shelly.pulses)
        rig.press(BUTTON, until=lambda: len(shelly.pulses) > pulses)

    def come():
        pulses = len(shelly.pulses)
        camera.show(next(visits))
        wait_for(lambda: len(shelly.pulses) > pulses)

    def decisions():
        return [event for event in rig.events() if event[0] not in ("fault", "recovered")]

    person = shared / "faces/nuaa/live/0001"
    assert foveagate("enrol", "eve", *files_under(person / "day1-1")).status == 0
    clip = [read_photo(file) for file in files_under(person / "day1-2")]
    # Each is in another place, since the door ignores frames that it has just seen.
    places = (np.roll(clip + clip[::-1], shift, axis=2) for shift in range(-48, 49, 24))
    visits = iter([encode(pictures, 500_000) for pictures in places])
    camera, settings = network_camera(encode([np.full_like(clip[0], 110)] * 5, 500_000))
    (lock_password := rig.folder / "lock-password").write_text(shelly.password)
    rig.configure(
        f"""[camera]\nkind = "rtsp"\nurl = "{camera.url}"
        password_file = "{settings["password_file"]}"
        [lock]\nkind = "shelly"\nhost = "{shelly.host}"\npassword_file = "{lock_password}"
        [inputs]\nexit_button = {BUTTON}\n[clock]\nsource = "system"
        """,
        seconds=PULSE,
    )
    door = rig.run()
    wait_for(lambda: rig.admin("health")["frame_rate"])
    come()
    rig.logged("recognised", "eve")

    signal_server = camera.server.send_signal
    stop, resume = lambda: signal_server(signal.SIGSTOP), lambda: signal_server(signal.SIGCONT)
    with frozen("camera", stop, resume):
        leave()
    with frozen("camera", camera.sending.clear, camera.sending.set):
        leave()
    assert decisions() == [("recognised", "eve"), ("exit_button", None), ("exit_button", None)]

    with frozen("lock", shelly.awake.clear, shelly.awake.set):
        rig.logged("lock_fault", "eve")
        rig.press(BUTTON, until=lambda: ("lock_fault", None) in rig.events())
        assert "did not answer" in foveagate("unlock").err
    assert (decisions()[3:], len(shelly.pulses)) == (
        [("lock_fault", "eve"), ("lock_fault", None)],
        3,
    )
    come()
    rig.logged("recognised", "eve", times=2)

    processes = [Path(f"/proc/{pid}") for pid in processes_under(door.pid)]
    shown = [(each / file).read_text() for each in processes for file in ("cmdline", "environ")]
    shown += [rig.log(), foveagate("events").out]
    for password in settings["password_file"].read_text(), shelly.password:
        assert not any(password in text or quote(password, safe="") in text for text in shown)

    assert foveagate("hold", "5").status == 0
    wait_for(lambda: shelly.on and shelly.pulses[-1][1] - shelly.pulses[-1][0] > 2 * PULSE)
    door.kill()
    door.wait()
    killed = time.monotonic()
    wait_for(lambda: not shelly.on)
    assert shelly.pulses[-1][1] - killed <= PULSE + 0.1
