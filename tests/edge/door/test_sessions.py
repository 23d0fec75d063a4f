"""What a visitor is told, and what is logged of them."""

import itertools
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.access.cues import Cue, signals
from edge.access.keypad import KEYS
from edge.access.observation import Need
from edge.access.reasons import Reason
from edge.door.controller import BellConnected, Capture
from edge.hardware.panel import Switch

NO_KEYPAD = {"keypad": {}}


def test_a_stranger_who_stays_is_told_what_to_do_and_is_one_event(bench):
    door = bench()
    for _ in range(6):
        door.see(Reason.UNKNOWN, seconds=10)
        assert door.view().cue is Cue.NOT_RECOGNISED
    door.wait(20)
    assert (door.events(), door.view().cue) == (["unknown"], Cue.IDLE)


def test_a_residents_bad_start_is_no_event_and_a_dark_face_is_one(bench):
    door = bench("cmqe", **NO_KEYPAD)
    door.see(Reason.FROZEN, seconds=0.5)
    door.see(Reason.UNKNOWN, seconds=0.5)
    door.see("ann")
    assert door.view()[:2] == (Cue.WELCOME, "ann")
    door.wait(5)
    assert (door.events(), door.view().cue) == (["recognised ann"], Cue.IDLE)
    door.see(Reason.TOO_DARK, 2, seconds=2)
    assert (door.events()[1:], door.view().cue) == (["too_dark"], Cue.HINT)


def test_a_covered_face_is_asked_to_show_itself(bench):
    door = bench()
    door.see(Reason.COVERED, seconds=3)
    assert door.view().text == "Uncover your face"


def test_the_screen_lights_a_dark_face_until_its_pin_is_typed(bench):
    door = bench()
    assert not door.view().lamp
    door.see(Reason.TOO_DARK)
    door.see("ann", seconds=10)
    assert (door.view().cue, door.view().lamp) == (Cue.PIN, True)
    door.see("ann", seconds=11)
    assert not door.view().lamp


def test_a_face_waits_for_its_pin_without_a_name_while_it_looks_down(bench):
    door = bench()
    door.see("ann")
    door.take(*"111")
    door.see("bob", 2)  # behind her
    door.see(Reason.UNKNOWN, 3, seconds=2)
    assert door.view()[:3] == (Cue.PIN, "", 3)
    door.take(*"119", "delete", "1", "enter")
    assert door.events() == ["face_and_pin ann"]


def test_a_prompt_runs_out_and_is_then_one_event(bench):
    door = bench()
    door.see("ann")
    door.wait(16)
    door.type("111111")
    assert (door.events(), door.pulses()) == (["pin_needed ann", "face_needed"], 0)


def test_keys_do_not_keep_a_face_for_ever(bench):
    door = bench()
    door.see("ann")
    for _ in range(7):
        door.take("1", "delete")
        door.wait(5)
    door.type("111111")
    assert door.pulses() == 0


def test_the_wait_shows_at_once_counts_down_and_is_there_when_they_come_back(bench):
    door = bench()
    for wait in 0, 0, 5, 10, 20:
        door.see("ann", seconds=door.view().wait + 0.1)
        door.type("999999")
        assert (door.view().cue, door.view().wait) == (Cue.WAIT if wait else Cue.WRONG_PIN, wait)
    door.see("ann", seconds=5.5)
    door.take("number")
    assert (door.view().cue, door.view().wait) == (Cue.WAIT, 15)
    door.take("cancel")
    door.see("ann", 2)
    assert door.view().cue is Cue.WAIT
    door.see("ann", 2, seconds=15)
    assert door.view().cue is Cue.PIN
    door.type("111111")
    assert door.events() == ["wrong_pin ann"] * 5 + ["face_and_pin ann"]


@pytest.mark.parametrize("track", [1, 2], ids=["in view throughout", "after turning away"])
def test_a_resident_who_holds_the_door_is_one_event(bench, track):
    door = bench()
    door.see("ann")
    door.type("111111")
    door.see("ann", track, seconds=25)
    assert door.view().cue is Cue.HINT
    door.see("ann", 3, seconds=3)
    door.wait(40)
    assert (door.events(), door.pulses()) == (["face_and_pin ann"], 1)


@pytest.mark.parametrize("face", [Reason.UNKNOWN, "bob"], ids=["unknown", "likely"])
def test_a_guest_is_one_event(bench, face):
    door = bench()
    door.see(face, seconds=4, certain=False)
    for key in [*"4444444", "enter"]:
        door.see(face, seconds=1, certain=False)
        door.take(key)
    door.see(face, seconds=20, certain=False)
    assert door.view().cue is not Cue.NOT_RECOGNISED
    door.wait(40)
    assert door.events() == ["pin_alone dee"]


@pytest.mark.parametrize("other", ["2", "4"], ids=["a resident's number", "a guest's number"])
def test_a_doubled_first_digit_is_ones_own_wrong_pin(bench, other):
    door = bench()
    door.store.credentials.set_pin(door.people["ann"].token, other + "98765")
    for _ in range(3):
        door.see("ann")
        door.type(other * 2 + "98765")
    assert (door.events(), door.view().wait) == (["wrong_pin ann"] * 3, 5)
    door.take("cancel")
    door.type("4444444")
    assert door.events()[-1] == "pin_alone dee"


def test_a_residents_prompt_buys_no_extra_guesses_at_a_guests_pin(bench):
    door = bench()
    for track in range(3):
        door.see("ann", track)
        door.type("4000000")
        door.type("111111")
        door.wait(2.6 if track < 2 else 0)
    door.see("bob", 9)
    door.type("4444444")
    assert door.events()[-1] == "wrong_pin bob"


@pytest.mark.parametrize("first", [Reason.UNKNOWN, "ann"])
@pytest.mark.parametrize("second", [Reason.UNKNOWN, "bob"])
@pytest.mark.parametrize("gap", [0, 3])
def test_the_next_visitor_starts_clean(bench, first, second, gap):
    door = bench()
    door.see(first)
    door.take(*"12")
    before = door.view().session
    door.wait(gap)
    door.see(second, 2, seconds=4.5 - gap)
    cue = Cue.PIN if second == "bob" else Cue.NOT_RECOGNISED
    assert (door.view().cue, door.view().digits, door.view().session > before) == (cue, 0, True)
    door.type("999999")
    assert door.events()[-1] == ("wrong_pin bob" if second == "bob" else "face_needed")


_tracks = st.integers(1, 3)
STRANGERS = st.one_of(
    st.tuples(st.just("see"), st.sampled_from([Reason.UNKNOWN, Reason.NOT_LIVE]), _tracks),
    st.tuples(st.just("see"), st.sampled_from(["ann", "ann bob", "cy"]), _tracks),
    st.tuples(st.just("take"), st.sampled_from(sorted(KEYS))),
    st.tuples(st.just("type"), st.sampled_from(["99", "999999", "1999999", "4999999"])),
    st.tuples(st.just("tap"), st.integers(500, 520)),
    st.tuples(st.just("wait"), st.sampled_from([0.1, 1, 3])),
)


def test_whatever_strangers_did_a_certain_face_that_comes_after_them_gets_in(bench):
    door = bench()

    @given(st.sampled_from(["face+pin", "face"]), st.lists(STRANGERS, min_size=5, max_size=30))
    def play(policy, steps):
        door.start([policy, "card"])
        for action, *values in steps:
            options = {"seconds": 1.2, "certain": False} if action == "see" else {}
            getattr(door, action)(*values, **options)
        assert door.pulses() == 0
        assert not any(
            getattr(each, "person", None) for each in door.log if each.reason == "pin_needed"
        )
        door.wait(2.1)
        door.see("ann", 9)
        if policy == "face+pin":
            assert door.view()[:4] == (Cue.PIN, "", 0, 0)
            door.type("111111")
        assert (door.log[-1].person.name, door.lock.unlocked) == ("ann", True)

    play()


@pytest.mark.parametrize("keys", [["cancel"], ["clear", "clear"]])
def test_the_next_visitor_can_cancel(bench, keys):
    door = bench()
    door.see("ann")
    door.take(*"11", *keys)
    assert door.view()[:3] == (Cue.IDLE, "", 0)
    door.type("111111")
    assert door.events() == ["face_needed"]


def test_a_face_seen_during_anothers_unlock_is_asked_for_its_pin_afterwards(bench):
    door = bench(seconds=10)
    door.see("ann")
    door.type("111111")
    door.see("bob", 2)
    door.see(Reason.NOT_FACING, 2, seconds=18)
    assert door.view().cue is Cue.PIN
    door.type("222222")
    assert (door.events(), door.pulses()) == (["face_and_pin ann", "face_and_pin bob"], 2)


@pytest.mark.parametrize("holder", ["ann", "dee"])
def test_whoever_holds_the_door_takes_no_prompt_from_the_next(bench, holder):
    door, face = bench(seconds=5), {"shown": "ann", "certain": holder == "ann"}
    door.see(**face)
    door.type("111111" if holder == "ann" else "4444444")
    door.see("bob", 2)
    door.see(**face, seconds=7)
    door.type("222222")
    door.wait(40)
    assert door.events()[1:] == ["face_and_pin bob"]


@pytest.mark.parametrize("behind", [Reason.UNKNOWN, "cy"])
def test_a_stranger_behind_takes_no_prompt_from_a_face_that_has_just_looked_down(bench, behind):
    door = bench()
    door.see("ann")
    door.see(behind, 2, seconds=1.5, certain=False)
    door.type("111111")
    assert door.events() == ["face_and_pin ann"]


def test_two_residents_who_stay_in_view_are_let_in_once_each(bench):
    door = bench("face")
    for _ in range(3):
        for track, face in enumerate(["ann", "bob", Reason.TOO_FAR]):
            door.see(face, track, seconds=4)
    assert (door.events(), door.pulses()) == (["recognised ann", "recognised bob"], 2)


def test_a_slip_that_was_typed_ahead_of_the_prompt_is_not_an_absent_persons(bench):
    door = bench()
    door.take("4", "4")
    door.see("ann")
    for entry in "98765", "4498765", "4498765":
        door.take("number")
        door.type(entry)
    door.take("cancel")
    door.type("4444444")
    assert door.events() == ["wrong_pin"] * 3 + ["pin_alone dee"]


def test_enter_after_five_digits_says_so_and_typing_goes_on_under_a_message(bench):
    door = bench()
    door.see("ann")
    door.type("11111")
    assert door.view()[:3] == (Cue.WRONG_PIN, "A PIN has six digits", 0)
    door.type("999999")
    door.take("1")
    assert door.view()[:3] == (Cue.PIN, "", 1)
    door.type("11111")
    assert door.events() == ["wrong_pin ann", "face_and_pin ann"]


def test_a_guests_number_outlives_a_residents_welcome(bench):
    door = bench("face", seconds=5)
    door.take("number", "number", *"444")
    door.see("ann", seconds=0.5)
    assert door.view()[:3] == (Cue.NUMBER, "", 3)
    door.type("4444")
    assert door.events() == ["recognised ann", "pin_alone dee"]


def test_a_face_is_granted_once_an_approach_even_if_it_looks_away(bench):
    door = bench("face")
    door.see("ann")
    door.see(Reason.TOO_DARK, seconds=3)
    door.see("ann", seconds=5)
    assert (door.pulses(), "step away" in door.view().text) == (1, True)
    door.see("ann", 2)
    assert door.pulses() == 2


@pytest.mark.parametrize(("keypad", "cue"), [({"usb": True}, Cue.PIN), ({}, Cue.HINT)])
def test_a_still_face_is_asked_to_turn_or_for_its_pin_and_is_not_refused(bench, keypad, cue):
    door = bench("face", keypad=keypad)
    door.see("ann", seconds=5, moved=False)
    assert (door.view().cue, "your head" in door.view().text, door.events()) == (cue, True, [])
    door.see("ann")
    door.wait(40)
    assert door.events() == ["recognised ann"]


def test_a_newcomer_sees_the_first_pose_and_not_their_refusal_as_a_stranger(bench):
    door = bench()
    door.see(Reason.UNKNOWN, seconds=3)
    door.take(Capture("Look straight at the camera"))
    assert door.view()[:2] == (Cue.CAPTURE, "Look straight at the camera")
    assert not door.status().wants_faces


@pytest.mark.parametrize(("host", "picture"), [("broker", False), ("broker", True), (None, True)])
def test_the_bell_is_shown_with_its_notice_and_cannot_flood_the_log(bench, host, picture):
    door = bench(mqtt={"host": host, "picture": picture})
    door.take(BellConnected(), *[Switch("bell", True), Switch("bell", False)] * 30)
    assert door.view().cue is (Cue.RINGING if host else Cue.NO_BELL)
    assert ("picture" in door.view().text) == bool(host and picture)
    assert (door.events(), door.pulses()) == (["bell"] * 2, 0)


@pytest.mark.parametrize("output", [0, 1])
def test_the_led_or_the_buzzer_alone_tells_the_main_states_apart(output):
    cues = Cue.IDLE, Cue.PIN, Cue.WELCOME, Cue.NOT_RECOGNISED, Cue.HELD_OPEN if output else Cue.HINT
    for pair in itertools.combinations(cues, 2):
        first, second = ([signals(cue, t / 10 + 0.05)[output] for t in range(30)] for cue in pair)
        assert first != second


def test_somebody_leaving_does_not_make_the_last_entrant_count_as_admitted_again(bench):
    door = bench("face")
    door.see("ann")
    door.wait(60)
    door.take(Switch("exit_button", True))
    door.see("ann", 2, seconds=3)
    assert door.events() == ["recognised ann", "exit_button", "recognised ann"]


def test_following_does_only_while_a_pin_is_typed_or_its_owner_has_been_let_in(bench):
    door = bench()
    needs = [door.status().need]
    for step in partial(door.see, "ann"), partial(door.type, "111111"), partial(door.see, "bob", 2):
        step()
        needs.append(door.status().need)
    assert needs == [Need.PROOF, Need.BEST, Need.NOTHING, Need.BEST]
    for _ in range(6):
        door.type("999999")
    assert door.status().need is Need.PROOF  # a face that turns certain would end the wait


def test_a_face_whose_grant_could_not_open_yet_is_judged_again_at_once(bench):
    door = bench("face")
    door.take(Switch("exit_button", True))
    door.wait(2.1)
    door.see("ann", moved=False)
    assert door.status().need is Need.BEST
    door.see("ann")
    assert door.answers[-1].decision.granted and door.pulses() == 1
    assert door.status().need is Need.PROOF


def test_somebody_who_was_let_in_and_types_again_is_judged_before_enter(bench):
    door = bench()
    door.see("ann")
    door.type("111111")
    door.take("1")
    assert door.status().need is Need.PROOF
    door.see("ann")
    assert door.status().need is Need.NOTHING
