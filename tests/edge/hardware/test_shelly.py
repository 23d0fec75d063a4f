import socket
import time
from contextlib import closing

import pytest
from rig import wait_for

from edge.config import Config
from edge.errors import HardwareError
from edge.hardware.locks import lock_of
from tools.benchmark.simulated_shelly import SimulatedShelly

PASSWORD = "pässword: with @ and %"


@pytest.fixture
def shelly():
    with closing(SimulatedShelly(PASSWORD)) as shelly:
        yield shelly


@pytest.fixture
def lock(shelly, tmp_path):
    (file := tmp_path / "password").write_text(f"{PASSWORD}\r\n")
    settings = {"kind": "shelly", "host": shelly.host, "password_file": file}
    with closing(lock_of(Config.model_validate({"lock": settings}))) as lock:
        yield lock


def soon(seconds=5):
    return time.monotonic() + seconds


def test_the_relay_times_a_pulse_which_can_be_renewed_or_ended(shelly, lock):
    lock.pulse(30, soon())
    [(start, end)] = shelly.pulses
    assert end - start == pytest.approx(30)
    lock.pulse(30, soon())
    assert [each[1] > end for each in shelly.pulses] == [True]
    lock.end_pulse()
    assert not shelly.on


def test_one_nonce_serves_until_the_relay_forgets_it(shelly, lock):
    for _ in range(20):
        lock.check()
    assert len(shelly.nonces) == 1
    shelly.nonces.clear()
    lock.pulse(30, soon())
    assert shelly.on


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"initial_state": "on"}, "after a power cut"),
        ({"initial_state": "restore_last"}, "after a power cut"),
        ({"initial_state": "match_input"}, "after a power cut"),
        ({"auto_on": True}, "by itself"),
        ({"initial_state": None}, "does not answer as a relay"),
    ],
)
def test_a_relay_that_could_come_on_unasked_gets_no_pulse(shelly, lock, setting, cause):
    lock.check()
    shelly.settings |= setting
    for use in lock.check, lambda: lock.pulse(3, soon()):
        with pytest.raises(HardwareError, match=cause):
            use()
    assert shelly.pulses == []


@pytest.mark.parametrize(("on", "cause"), [(True, "does not time"), (False, "did not switch on")])
def test_a_pulse_is_confirmed_by_the_relays_state(shelly, lock, on, cause):
    shelly.switch = lambda **_: SimulatedShelly.switch(shelly, on)
    with pytest.raises(HardwareError, match=cause):
        lock.pulse(30, soon())


@pytest.mark.parametrize(("at_power_on", "timer"), [("off", None), ("off", 3600), ("on", None)])
def test_a_relay_that_something_else_left_on_is_switched_off(shelly, lock, at_power_on, timer):
    lock.pulse(5, soon())
    lock.check()
    assert shelly.on
    shelly.settings["initial_state"] = at_power_on
    shelly.switch(True, timer)
    with pytest.raises(HardwareError, match="was on without an unlock"):
        lock.check()
    assert not shelly.on


def test_a_pulse_that_the_relay_carries_out_after_its_end_is_cut_short(shelly, lock):
    shelly.switch = lambda **_: {"was_on": False}
    with pytest.raises(HardwareError):
        lock.pulse(5, soon())
    del shelly.switch
    lock.end_pulse()
    shelly.switch(True, 5)
    with pytest.raises(HardwareError, match="was on without an unlock"):
        lock.check()
    assert not shelly.on


def test_a_wrong_password_is_named_and_can_be_mended_without_a_restart(shelly, lock, tmp_path):
    shelly.password = "another"
    with pytest.raises(HardwareError, match=r"lock\.password_file"):
        lock.check()
    (tmp_path / "password").write_text("another")
    lock.check()


def test_a_relay_that_wakes_finds_no_pulse_waiting(shelly, lock):
    lock.check()
    shelly.awake.clear()
    with pytest.raises(HardwareError, match="out of reach"):
        lock.pulse(3, soon(0.2))
    counts = dict(shelly.nonces)
    shelly.awake.set()
    wait_for(lambda: shelly.nonces != counts)  # it has carried out what was waiting
    lock.check()
    assert shelly.pulses == []


def test_a_slow_connection_sends_no_pulse_after_the_deadline(shelly, lock, monkeypatch):
    def connect(*arguments, **options):
        time.sleep(delays.pop(0))
        return real(*arguments, **options)

    lock.check()
    real, delays = socket.create_connection, [0, 0.5]
    monkeypatch.setattr("socket.create_connection", connect)
    with pytest.raises(HardwareError, match="out of reach"):
        lock.pulse(3, soon(0.4))
    assert shelly.pulses == []


def test_an_address_that_cannot_be_is_a_fault_and_no_crash():
    lock = lock_of(Config.model_validate({"lock": {"kind": "shelly", "host": "127.0.0.999"}}))
    with pytest.raises(HardwareError, match=r"lock\.host"):
        lock.check()
