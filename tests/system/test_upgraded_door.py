"""A door that the released version installed is upgraded, and then ill-treated.

The tests follow each other on one machine. Its pulses last two seconds.
"""

import json
import signal

import pytest
from machines import until

CONFIG = "/etc/foveagate/foveagate.toml"
PULSE = pytest.approx(2, abs=0.3)  # the kernel rounds its timers up


@pytest.fixture(scope="module")
def door(make_machine):
    machine = make_machine("released", niceness=5)
    machine.power_on()
    machine.await_door()
    return machine


def test_an_upgrade_keeps_the_console_closed_and_the_door_locked(door):
    before = door.run("readlink /opt/foveagate/current")
    door.install()
    assert door.run("readlink /opt/foveagate/previous") == before
    assert door.unit("foveagate") == "active"
    door.await_port(8080)
    assert not door.run("ss -Hltn sport 8443")
    assert door.pulses() == []


def test_a_resident_gets_in_with_the_face_and_the_pin_from_before(door):
    door.run("sudo foveagate settings set camera.kind usb")
    seen = door.bench.visit(door.run("cat /bench/pin"))
    assert (seen["cue"], seen["text"]) == ("welcome", "Ann")
    door.await_pulses(1)


def test_another_user_gets_the_screen_only_in_its_group(door):
    request = r"GET / HTTP/1.0\r\nHost: localhost\r\n\r\n"
    ask = f"exec 3<>/dev/tcp/127.0.0.1/8080; printf '{request}' >&3; head -1 <&3"
    as_nobody = f'setpriv --reuid nobody bash -c "{ask}"'
    assert "403" in door.run(as_nobody)
    assert "200" in door.run(f"gpasswd --add nobody foveagate-screen; {as_nobody}")


def test_the_kernel_ends_the_pulse_of_a_frozen_door_and_the_watchdog_restarts_it(door):
    assert door.bench.leave(signal.SIGSTOP.value) == "T"  # it is still stopped
    assert door.await_pulses(2)[-1] == PULSE
    until(lambda: "Watchdog timeout" in door.journal(), "the watchdog")
    until(lambda: door.unit("foveagate", "NRestarts") == "1", "the restart")
    door.await_door()


def test_a_door_that_is_killed_during_a_pulse_locks_and_starts_again(door):
    door.bench.leave(signal.SIGKILL.value)
    seconds = door.await_pulses(3)[-1]
    assert seconds < 2 or seconds == PULSE
    until(lambda: door.unit("foveagate", "NRestarts") == "2", "the restart")
    door.await_door()


def test_a_setting_with_which_the_door_cannot_start_is_taken_back_without_a_pulse(door):
    door.run("echo $(($(cat /sys/class/gpio/gpiochip*/base) + 16)) >/sys/class/gpio/export")
    before = door.run(f"cat {CONFIG}")
    status, said = door.bench.run("sudo foveagate settings set inputs.bell 16")
    assert status == 1
    assert b"taken back" in said
    assert b"GPIO 16 cannot be used" in said
    assert door.run(f"cat {CONFIG}") == before
    assert door.unit("foveagate") == "active"
    assert len(door.pulses()) == 3


def test_a_power_cut_takes_back_no_suspension_and_starts_no_pulse(door):
    door.run("sudo foveagate suspend Ann")
    door.bench.leave()
    door.cut_power()
    door.power_on()
    door.await_door()
    assert json.loads(door.run("sudo foveagate access Ann --json"))["suspended"] is True
    assert len(door.pulses()) == 4
    door.bench.leave()
    door.await_pulses(5)
    assert not door.run("systemctl --failed --no-legend")
