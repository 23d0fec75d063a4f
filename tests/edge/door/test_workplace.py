"""Cards and modes at the real `foveagate run`, judged by what the relay did."""

import signal
import time
from contextlib import closing

import pytest
from fakes.readers import Osdp, Usb, Wiegand, wiegand_bits
from rig import wait_for

ANNS, BOBS = 8061234, 8061235
CLOCK = '[clock]\nsource = "system"\n'


@pytest.fixture(autouse=True)
def _cards(store):
    for name, card in ("ann", ANNS), ("bob", BOBS):
        store.credentials.add_card(store.people.named(name)[0].person.token, str(card))


def listening(rig, reader):
    """Until a tap is heard. It goes to an admin, so it decides nothing."""

    def heard():
        card = rig.admin("read_card")["card"]
        if not card:
            reader.tap(77)
            time.sleep(0.2)
        return card

    assert wait_for(heard) == "77"
    wait_for(lambda: rig.cue() != "hint")


def test_wiegand_edges_pulse_the_pin_only_for_a_whole_fresh_known_card(rig, foveagate):
    with closing(Wiegand()) as reader:
        rig.configure(f'[lock]\nkind = "gpio"\n{reader.config}', policy="card")
        rig.run()
        listening(rig, reader)
        good = wiegand_bits(ANNS)
        reader.send(good[:-1] + "10"[int(good[-1])], good[1:], good[:9] + good[10:])
        reader.tap(5)
        rig.logged("unknown_card")
        assert rig.levels() == [0]
        reader.send(good, wiegand_bits(BOBS, 34))
        rig.logged("card", "bob")
        assert foveagate("card", "ann", "--revoke").status == 0
        reader.tap(ANNS)
        rig.logged("unknown_card", times=2)
        reader.tap(BOBS, age=5)
        rig.logged("stale")
        wait_for(lambda: not rig.levels()[-1])
    assert rig.levels() == [0, 1, 0, 1, 0]
    assert rig.events()[1:3] == [("card", "ann"), ("card", "bob")]


def test_a_usb_readers_digits_are_never_pin_guesses(rig, guest, tmp_path):
    with closing(Usb(tmp_path)) as reader:
        rig.configure(f"[keypad]\nusb = true\n{reader.config}", policy=["face+pin", "card"])
        rig.run()
        listening(rig, reader)
        reader.tap(ANNS)
        rig.logged("card", "ann")
        for card in range(1000001, 1000026):
            reader.tap(card)
        rig.logged("too_many_cards")
        rig.type(guest)
        rig.logged("pin_alone", "plumber")
    assert {reason for reason, _ in rig.events()} == {
        *("card", "unknown_card", "too_many_cards", "pin_alone")
    }
    assert len(rig.kernel.pulses) == 2


def test_an_osdp_readers_card_and_its_own_keys(rig, foveagate, tmp_path):
    pin = foveagate("pin", "--json", "ann").records[0]["pin"]
    with closing(Osdp(tmp_path)) as reader:
        rig.configure(reader.config, policy="card+pin")
        rig.run()
        reader.connect()
        for card, event in (BOBS, ("no_pin", "bob")), (ANNS, ("card_and_pin", "ann")):
            assert rig.kernel.pulses == []
            reader.tap(card)
            reader.type(f"{pin}#")
            rig.logged(*event)
    assert len(rig.kernel.pulses) == 1


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP], ids=["kill", "freeze"])
def test_a_kill_or_a_freeze_ends_a_hold_within_one_pulse(rig, foveagate, blow):
    rig.configure(CLOCK, seconds=2)
    process = rig.run()
    assert foveagate("hold", 10).status == 0
    wait_for(lambda: len(rig.kernel.timers) > 2)  # longer than one pulse
    process.send_signal(blow)
    wait_for(lambda: not rig.kernel.on)
    assert all(ended - started <= 2.001 for started, ended in rig.kernel.timers)
    if blow == signal.SIGSTOP:
        timers = len(rig.kernel.timers)
        time.sleep(0.5)
        process.send_signal(signal.SIGCONT)
        rig.logged("hold_ended")
        assert (len(rig.kernel.timers), rig.admin("health")["lock"]) == (timers, "locked")


def test_a_door_that_takes_only_cards_needs_no_camera(rig, foveagate):
    def checked():
        findings = foveagate("--config", rig.config, "doctor", "--json").records
        return {each["part"] for each in findings} & {"camera", "faces", "reader"}

    with closing(Wiegand()) as reader:
        rig.configure(reader.config, policy="card")
        rig.show("hung")
        assert checked() == {"reader"}
        rig.run()
        listening(rig, reader)
        assert (checked(), rig.faults(), rig.cue()) == ({"reader"}, {}, "card")
        assert ("clock set" in foveagate("hold", 5).err, rig.kernel.pulses) == (True, [])


def test_the_modes_from_the_command_line(rig, foveagate):
    def mode():
        return foveagate("mode", "--json").records[0]["mode"]

    inputs = "[inputs]\nexit_button = 22\nfire_alarm = 25\n"
    rig.configure(inputs + CLOCK, seconds=3)
    rig.wire(25, 0)
    assert "not running" in foveagate("hold", 5).err
    assert "No door is running" in foveagate("lockdown", "--end").err
    assert "Daily 00:00-24:00" in foveagate("unlock-hours", "0-24").out
    process = rig.run()
    wait_for(lambda: rig.admin("health")["frame_rate"])
    assert (mode(), rig.kernel.pulses) == ("normal", [])
    rig.show("ann")
    rig.logged("unlock_hours")
    assert mode() == "unlock_hours"
    assert foveagate("lockdown").status == 0
    rig.logged("hold_ended")
    process.kill()
    process.wait()

    rig.run()
    rig.logged("locked_down", "ann")
    assert "lockdown" in foveagate("unlock").err
    assert (mode(), rig.kernel.on, foveagate("hold", 5).status) == ("lockdown", False, 1)
    rig.press(22, until=lambda: ("exit_button", None) in rig.events())
    rig.show("nobody")
    rig.wire(25, 1)
    rig.logged("fire_alarm")
    for command in "unlock-hours --off", "lockdown --end", "hold 5":
        assert foveagate(*command.split()).status == 0
    assert (mode(), foveagate("hold", "--end").status, mode()) == ("hold_open", 0, "normal")
    assert [row["action"] for row in foveagate("audit", "--json").records][-6:] == [
        *("unlock_hours_set", "lockdown", "unlock_hours_set"),
        *("lockdown_ended", "held_open", "hold_ended"),
    ]
