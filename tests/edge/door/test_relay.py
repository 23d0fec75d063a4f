"""The real `foveagate run`, as a process, is killed, stopped and starved of frames."""

import itertools
import os
import signal
import time

import pytest
from people import STRANGER, visit, write
from rig import wait_for

GPIO = '[lock]\nkind = "gpio"\n'


def test_the_kernel_ends_the_pulse_of_a_killed_or_frozen_service(rig):
    rig.configure(seconds=1.5)
    for number, blow in enumerate([signal.SIGKILL, signal.SIGSTOP], 1):
        rig.show("ann")
        process = rig.run()
        wait_for(lambda: rig.kernel.on)
        process.send_signal(blow)
        rig.show("stranger")
        wait_for(lambda: not rig.kernel.on)
        assert rig.log().count("unlocked for number 1") <= len(rig.kernel.pulses) == number
    process.send_signal(signal.SIGCONT)
    rig.logged("unknown")
    assert [end - start for start, end in rig.kernel.pulses] == pytest.approx([1.5, 1.5])


def test_a_restart_in_the_middle_of_an_unlock_locks_and_starts_no_pulse(rig):
    rig.configure(seconds=30)
    rig.show("ann")
    process = rig.run()
    wait_for(lambda: rig.kernel.on)
    process.kill()
    rig.show("stranger")
    process.wait()
    rig.run()
    rig.logged("unknown")
    assert (rig.kernel.on, len(rig.kernel.pulses)) == (False, 1)


@pytest.mark.parametrize("stop", ["SIGTERM", "SIGINT", "SIGHUP"])
def test_stopping_in_the_middle_of_an_unlock_locks_and_keeps_the_event(rig, stop):
    rig.configure(GPIO, seconds=30)
    rig.show("ann")
    process = rig.run()
    wait_for(lambda: rig.levels() == [0, 1])
    process.send_signal(signal.Signals[stop])
    assert (process.wait(20), rig.levels(), rig.events()) == (0, [0, 1, 0], [("recognised", "ann")])


@pytest.mark.parametrize("lock", ["", GPIO])
def test_the_units_last_command_locks_after_a_kill_despite_a_typo_elsewhere(rig, lock):
    def unlocked():
        return rig.kernel.on or rig.levels() == [0, 1]

    rig.configure(lock, seconds=30)
    rig.show("ann")
    process = rig.run()
    wait_for(unlocked)
    process.kill()
    rig.configure(lock + "[camera]\ntypo = 1", seconds=30)
    assert unlocked()
    assert rig.launch("lock").wait(20) == 0
    wait_for(lambda: not unlocked(), 20)  # sooner than the pulse ends


def test_the_door_relocks_while_the_camera_hangs_and_works_when_it_is_back(rig):
    rig.configure(GPIO, seconds=1)
    rig.show("ann")
    rig.run()
    wait_for(lambda: rig.levels()[:2] == [0, 1])
    rig.show("hung")
    assert "check its ribbon" in wait_for(rig.faults)["camera"]
    assert rig.levels() == [0, 1, 0]
    rig.show("bob")
    rig.logged("recognised", "bob")
    assert [reason for reason, _ in rig.events()][:3] == ["recognised", "fault", "recovered"]


def test_a_stranger_in_a_recording_never_moves_an_active_low_relay(rig, tmp_path):
    write(tmp_path / "frames", visit(STRANGER))
    recording = f'[camera]\nkind = "recording"\npath = "{tmp_path}/frames"'
    rig.configure(f"{GPIO}active_high = false\n{recording}")
    assert (rig.launch("run").wait(40), rig.levels(), rig.events()) == (0, [1], [("unknown", None)])


@pytest.mark.parametrize(
    ("file", "text"), [("state", "0"), ("duration", "99000"), ("trigger", "[none] transient")]
)
def test_a_timer_that_could_hold_the_door_open_is_refused(rig, file, text):
    rig.configure()
    (rig.kernel.led / file).write_text(text)
    assert (rig.launch("run").wait(40), rig.kernel.pulses) == (1, [])
    assert "lock --arm" in rig.log()


def test_a_second_service_is_refused(rig):
    rig.configure()
    rig.run()
    assert (rig.launch("run").wait(40), "running already" in rig.log()) == (1, True)


def test_systemd_hears_readiness_then_the_watchdog_until_a_thread_hangs(rig, systemd):
    rig.configure('[clock]\nsource = "rtc"')
    (rtc := rig.folder / "root/sys/class/rtc/rtc0").mkdir(parents=True)
    process, heard = rig.launch("run"), []
    for message in iter(lambda: systemd.recv(100), b"STOPPING=1"):
        heard.append(message)
        if heard.count(b"WATCHDOG=1") == 2 and not any(rtc.iterdir()):
            os.mkfifo(rtc / "since_epoch")  # whoever reads it hangs
    kinds = [message for message, _ in itertools.groupby(heard)]
    assert kinds == [b"READY=1", b"STATUS=working", b"WATCHDOG=1"]
    assert (process.wait(20), rig.kernel.pulses) == (1, [])
    assert "settings: no progress" in rig.log()


def test_buttons_contact_led_and_buzzer(rig):
    inputs = "exit_button = 22\ndoor_contact = 23\nscan_button = 24\nheld_open_seconds = 1"
    inputs += "\nexits_signalled = true"
    rig.configure(f"[inputs]\n{inputs}\n[outputs]\nled = 27\nbuzzer = 26", seconds=30)
    rig.wire(22, 0)  # stuck at the start
    rig.wire(23, 0)
    rig.show("ann")
    rig.run()
    wait_for(lambda: rig.admin("health")["frame_rate"])
    time.sleep(0.5)
    assert (rig.cue(), rig.screen("preview")["jpeg"], rig.kernel.pulses) == ("asleep", None, [])
    rig.press(22, until=lambda: rig.kernel.on)
    wait_for(lambda: rig.kernel.on and rig.levels(27)[-1] and rig.levels(26) == [0, 1, 0])
    rig.wire(23, 1)
    rig.logged("held_open")
    rig.wire(23, 0)
    wait_for(lambda: not rig.kernel.on)
    assert rig.kernel.pulses[0][1] - rig.kernel.pulses[0][0] < 29
    time.sleep(1)  # for the cooldown, in which opening it is not yet forcing it
    rig.wire(23, 1)
    rig.logged("forced")
    rig.wire(23, 0)
    rig.wire(24, 0)
    rig.logged("recognised", "ann")
    assert (rig.events()[0], len(rig.kernel.pulses)) == (("exit_button", None), 2)
