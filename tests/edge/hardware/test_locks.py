import math
import subprocess
import sys
import time

import pytest
from fakes.kernel import Kernel
from rig import wait_for

from edge.config import Config
from edge.errors import HardwareError
from edge.hardware.locks import lock_of


def make_lock(**settings):
    return lock_of(Config.model_validate({"lock": settings}))


@pytest.mark.parametrize(("active_high", "levels"), [(True, [0, 1, 0]), (False, [1, 0, 1])])
def test_the_header_is_found_by_label_and_never_blips(fakes, active_high, levels):
    make_lock(kind="gpio", pin=5, active_high=active_high).pulse(0.05, math.inf)
    wait_for(lambda: len(fakes()) == 3)
    assert [row[1:] for row in fakes()] == [(13, 5, level) for level in levels]


def test_a_busy_pin_is_an_error(fakes, monkeypatch):
    monkeypatch.setenv("FAKE_GPIO_BUSY", "1")
    with pytest.raises(HardwareError, match=r"GPIO 17 .*busy"):
        make_lock(kind="gpio").check()


def test_no_header_is_an_error_and_never_a_simulated_lock(fakes, monkeypatch):
    monkeypatch.setattr("lgpio.LABELS", {0: "some laptop's chip"})
    with pytest.raises(HardwareError, match="no Raspberry Pi GPIO header"):
        make_lock(kind="gpio").check()


def test_root_arms_the_timer_and_gives_the_service_only_its_switch(
    foveagate, tmp_path, monkeypatch
):
    led, given = tmp_path / "sys/class/leds/foveagate-door", []
    monkeypatch.setenv("FOVEAGATE_ROOT", str(tmp_path))
    assert "run the installer" in foveagate("lock", "--arm").err
    led.mkdir(parents=True)
    (led / "activate").write_text("0")
    monkeypatch.setattr("shutil.chown", lambda path, group: given.append((path.name, group)))
    assert foveagate("lock", "--arm").status == 0
    written = {file.name: file.read_text() for file in led.iterdir()}
    assert written == {"trigger": "transient", "state": "1", "duration": "5000", "activate": "0"}
    assert given == [("activate", "foveagate")]


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("FOVEAGATE_ROOT", str(tmp_path))
    yield (kernel := Kernel(tmp_path))
    kernel.halted = True


def test_a_second_pulse_restarts_the_kernels_timer_without_dropping_the_relay(kernel):
    kernel.arm(1)
    make_lock().pulse(1, math.inf)
    time.sleep(0.2)
    make_lock().pulse(1, math.inf)
    wait_for(lambda: len(kernel.timers) == 2 and not kernel.on)
    [(_, end)] = kernel.pulses
    assert end - kernel.timers[-1][0] == pytest.approx(1)


def test_a_timer_that_was_changed_since_the_start_gets_no_pulse(kernel):
    kernel.arm(30)
    with pytest.raises(HardwareError, match="duration is not 1000"):
        make_lock().pulse(1, math.inf)
    assert kernel.timers == []


def test_a_door_without_network_devices_loads_none_of_their_libraries():
    script = (
        "import sys, edge.door.service, edge.hardware.cameras; from edge.config import Config; "
        "edge.hardware.locks.lock_of(Config()); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"av", "httpx", "paho"} & set(loaded)
