"""The door with a lock whose answers take time, and may be no."""

from concurrent.futures import Future

import pytest

from edge.access.reasons import Reason
from edge.hardware.panel import Switch


@pytest.fixture
def answers(monkeypatch):
    """The answer to each pulse so far, which the test gives."""
    asked = []

    def pulse(relay, seconds):
        asked.append(Future())
        return asked[-1]

    monkeypatch.setattr("edge.door.relay.Relay.pulse", pulse)
    return asked


def test_an_unlock_is_shown_and_logged_only_once_the_lock_confirms_it(bench, answers):
    door = bench("card", seconds=5)
    door.tap(101)
    door.tap(102)
    door.wait(0.3)
    assert (door.status().unlocked, door.events(), len(answers)) == (False, [], 1)
    assert door.view().cue != "welcome"
    answers[0].set_result(True)
    door.wait(0.05)
    assert (door.status().unlocked, door.events()) == (True, ["card ann", "card bob"])


def test_a_pulse_that_fails_is_a_refusal_and_the_next_try_is_not_delayed(bench, answers):
    door = bench("card", seconds=1)
    door.tap(101)
    door.take(Switch("exit_button", True))  # which waits for a pulse of its own
    answers[0].set_result(False)
    door.wait(0.05)
    assert (door.events(), door.view().cue) == (["lock_fault ann", "lock_fault"], "no_entry")
    door.tap(101)
    answers[1].set_result(True)
    door.wait(5)
    assert (door.events()[2:], len(answers)) == (["card ann"], 2)


def test_a_hold_is_renewed_at_half_its_pulse_and_ends_if_the_lock_is_lost(bench, answers):
    door = bench(seconds=2)
    door.ask(Reason.HOLD_OPEN, 60)
    answers[0].set_result(True)
    door.wait(0.9)
    assert len(answers) == 1
    door.wait(0.2)
    assert (door.status().unlocked, len(answers)) == (True, 2)
    answers[1].set_result(False)
    door.wait(5)
    assert (door.status().mode, door.events()) == ("normal", ["hold_open", "hold_ended"])
    assert (door.status().unlocked, len(answers)) == (False, 2)


def test_a_hold_that_never_began_is_only_a_refusal(bench, answers):
    door = bench()
    door.ask(Reason.HOLD_OPEN, 60)
    answers[0].set_result(False)
    door.wait(5)
    assert (door.status().mode, door.events(), len(answers)) == ("normal", ["lock_fault"], 1)


def test_a_pulse_that_was_confirmed_just_before_a_stop_is_logged(bench, answers):
    door = bench("card")
    door.tap(101)
    answers[0].set_result(True)
    door.door.close(door.now)
    assert door.events() == ["card ann"]


def test_a_face_that_the_lock_failed_is_not_taken_to_have_gone_in(bench, answers):
    door = bench("face")
    door.see("ann")
    answers[0].set_result(False)
    door.see("ann", seconds=0.3)
    answers[1].set_result(True)
    door.wait(0.05)
    assert door.events() == ["lock_fault ann", "recognised ann"]
