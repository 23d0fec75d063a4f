import time

import pytest
from fakes.kernel import Kernel

from edge.config import LockConfig
from edge.errors import HardwareError
from edge.hardware.locks import open_lock


@pytest.mark.parametrize(("active_high", "levels"), [(True, [0, 1, 0]), (False, [1, 0, 1])])
def test_the_header_is_found_by_label_and_never_blips(fakes, active_high, levels):
    lock = open_lock(LockConfig(kind="gpio", pin=5, active_high=active_high))
    lock.set(True)
    lock.close()
    assert [row[1:] for row in fakes()] == [(13, 5, level) for level in levels]


def test_a_busy_pin_is_an_error(fakes, monkeypatch):
    monkeypatch.setenv("FAKE_GPIO_BUSY", "1")
    with pytest.raises(HardwareError, match=r"GPIO 17 .*busy"):
        open_lock(LockConfig(kind="gpio"))


def test_no_header_is_an_error_and_never_a_simulated_lock(fakes, monkeypatch):
    monkeypatch.setattr("lgpio.LABELS", {0: "some laptop's chip"})
    with pytest.raises(HardwareError, match="no Raspberry Pi GPIO header"):
        open_lock(LockConfig(kind="gpio"))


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


def test_a_hold_is_one_pulse_of_the_relay_and_ends_when_the_renewals_do(kernel):
    kernel.arm(1)
    lock = open_lock(LockConfig())
    lock.renew()  # locked, so there is nothing to renew
    lock.set(True)
    while len(kernel.timers) < 4:
        lock.renew()
        time.sleep(0.01)
    while kernel.on:
        time.sleep(0.01)
    [(start, end)] = kernel.pulses
    assert end - start > 2
    assert end - kernel.timers[-1][0] == pytest.approx(1)


def test_a_second_start_does_not_extend_a_pulse(kernel):
    kernel.arm(1)
    lock = open_lock(LockConfig())
    lock.set(True)
    time.sleep(0.1)
    lock.set(True)
    while not kernel.timers or kernel.on:
        time.sleep(0.01)
    assert [end - start for start, end in kernel.timers] == pytest.approx([1])
