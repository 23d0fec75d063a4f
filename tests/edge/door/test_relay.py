"""The lock's own thread, with a stand-in for a Shelly."""

import time
from contextlib import closing

import pytest
from rig import wait_for

from edge.config import Config
from edge.door.checker import Checker
from edge.door.relay import RelayWorker
from edge.door.supervisor import Supervisor
from edge.hardware.locks import lock_of
from tools.benchmark.simulated_shelly import SimulatedShelly


@pytest.fixture
def shelly():
    with closing(SimulatedShelly()) as shelly:
        yield shelly


@pytest.fixture
def relay(shelly):
    supervisor = Supervisor(lambda fault: None)
    lock = lock_of(Config.model_validate({"lock": {"kind": "shelly", "host": shelly.host}}))
    with closing(RelayWorker(lock, supervisor)) as relay:
        supervisor.start("lock", relay.run)
        wait_for(lambda: supervisor.has_heard_from("lock"))
        yield relay
    supervisor.stop(0)


def test_a_one_time_pin_outlasts_a_lock_that_does_not_work(bench, shelly, relay):
    door = bench(seconds=1)
    door._checker = Checker(door.config, door.clock, lambda: door.now, lock_answers=relay.answers)
    door.store.credentials.set_pin(door.people["dee"].token, "444444", once=True)
    shelly.settings["auto_on"] = True
    door.type("4444444")
    assert (door.events(), door.view().cue) == (["lock_fault dee"], "no_entry")
    shelly.settings["auto_on"] = False
    for _ in range(2):
        door.wait(5)
        door.type("4444444")
    assert (door.pulses(), door.events()[-1]) == (1, "wrong_pin dee")


def test_a_relay_that_hangs_over_a_pulse_is_switched_off_as_it_wakes(shelly, relay, monkeypatch):
    def hang(**order):
        del shelly.switch
        shelly.awake.clear()
        shelly.awake.wait()
        return shelly.switch(**order)

    for module in "edge.door.relay", "edge.hardware.shelly":
        monkeypatch.setattr(f"{module}.DELIVERY_SECONDS", 0.3)
    monkeypatch.setattr("edge.door.relay.CHECK_SECONDS", 60)
    shelly.switch = hang
    assert not relay.pulse(5).result()
    relay.end_pulse()
    asked = time.monotonic()
    assert (relay.answers(), time.monotonic() - asked < 2) == (False, True)
    time.sleep(0.2)  # by now the first attempt to end it has been given up
    shelly.awake.set()
    wait_for(lambda: shelly.pulses and not shelly.on)
    [(start, end)] = shelly.pulses
    assert end - start < 2
