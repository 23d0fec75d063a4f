"""Cards, on a simulated clock."""

import pytest

from edge.access.cues import Cue
from edge.access.reasons import Reason
from edge.door.controller import ReadCard
from edge.hardware.readers import Misread

READER = {"reader": {"kind": "wiegand"}}
SHOWN = "card", "face", "pin", "card pin", "card face", "face pin", "card face pin"


@pytest.mark.parametrize(
    ("policy", "opening"),
    [
        ("face+pin", {"face pin", "card face pin"}),
        ("card", {"card", "card pin", "card face", "card face pin"}),
        ("card+pin", {"card pin", "card face pin"}),
        ("card+face", {"card face", "card face pin"}),
        (["face", "card"], set(SHOWN) - {"pin"}),
        (["card+pin", "face+pin"], {"card pin", "face pin", "card face pin"}),
        (["card+pin", "card+face"], {"card pin", "card face", "card face pin"}),
    ],
)
def test_what_opens_under_each_policy(bench, policy, opening):
    door, opened = bench(policy, dry_run=True, **READER), set()
    for shown in SHOWN:
        door.start(policy, **READER)
        if "card" in shown:
            door.tap(101)
        if "face" in shown:
            door.see("ann")
        if "pin" in shown and not door.lock.unlocked:
            door.type("111111")
        if door.pulses():
            opened.add(shown)
    assert opened == opening


def test_a_card_takes_only_its_holders_pin_and_is_checked_again_with_it(bench):
    door = bench("card+pin", **READER)
    assert (door.view().cue, door.status().wants_faces) == (Cue.CARD, False)
    door.tap(101)
    assert door.view()[:2] == (Cue.PIN, "")
    door.type("222222")
    door.store.credentials.revoke_card("101")
    door.type("111111")
    assert (door.events(), door.pulses()) == (["wrong_pin ann", "unknown_card"], 0)


def test_a_card_takes_only_its_holders_live_face(bench):
    door = bench("card+face", **READER)
    door.tap(101)
    assert (door.status().holder.name, door.status().wants_faces) == ("ann", True)
    door.see("bob", certain=False)
    door.see("bob")
    door.see(Reason.NOT_LIVE, seconds=6)
    assert (door.events(), door.view().cue) == (["not_live ann"], Cue.NOT_RECOGNISED)
    door.tap(101)
    door.see("ann", certain=False, live=False)
    assert (door.view().cue, door.pulses()) == (Cue.PIN, 0)
    door.see("ann", certain=False, moved=False)
    assert door.events()[1:] == ["card_and_face ann"]


def test_a_card_that_was_left_waiting_delays_no_certain_face(bench):
    door = bench(["card+pin", "face"], **READER)
    door.tap(101)
    door.see("bob")
    assert door.events() == ["recognised bob"]


def test_unknown_cards_are_throttled_and_logged_and_are_no_guesses(bench):
    door = bench(["card", "face+pin"], seconds=0.1, **READER)
    for card in range(500, 540):
        door.tap(card)
    door.tap(101)
    assert door.events() == ["unknown_card"] * 10 + ["too_many_cards"]
    assert (door.view().cue, door.view().wait, door.pulses()) == (Cue.WAIT, 10, 0)
    door.type("4444444")
    door.wait(1)
    door.see("bob", 2, certain=False)
    door.tap(102)
    door.wait(10)
    door.tap(101)
    assert door.events()[11:] == ["pin_alone dee", "card bob", "card ann"]


def test_a_stranger_who_keeps_showing_the_same_cards_pauses_nothing(bench):
    door = bench("card", **READER)
    for card in [500, 501] * 20:
        door.tap(card)
        door.wait(0.5)
    door.tap(101)
    assert door.events() == ["unknown_card", "unknown_card", "card ann"]


@pytest.mark.parametrize("policy", ["card+pin", "card+face"])
def test_a_pause_delays_no_card_that_needs_a_pin_or_a_face(bench, policy):
    door = bench(policy, **READER)
    for card in range(500, 511):
        door.tap(card)
    door.tap(101)
    door.type("111111") if policy == "card+pin" else door.see("ann", certain=False)
    assert door.events()[-2:] == ["too_many_cards", f"{policy.replace('+', '_and_')} ann"]


def test_a_pin_that_waits_for_a_pulse_keeps_its_card_when_the_next_is_shown(bench):
    door = bench("card+pin", seconds=5, **READER)
    door.ask(Reason.BY_ADMIN)
    door.tap(101)
    door.wait(4)
    door.type("111111")
    door.tap(102)
    door.wait(2)
    door.type("222222")
    assert door.events() == ["by_admin", "card_and_pin ann", "card_and_pin bob"]


def test_a_bystanders_face_leaves_a_cards_holder_time_to_type(bench):
    door = bench(["card+pin", "face+pin"], **READER)
    door.tap(102)
    door.see("ann", seconds=3)
    door.type("222222")
    assert door.events() == ["card_and_pin bob"]


def test_a_card_that_waits_for_its_face_makes_way_for_a_likely_one(bench):
    door = bench(["card+face", "face+pin"], **READER)
    door.tap(101)
    door.see("bob", seconds=5, certain=False)
    door.type("222222")
    assert door.events() == ["face_needed ann", "face_and_pin bob"]


def test_a_late_read_opens_nothing(bench):
    door = bench("card", **READER)
    door.tap(101, age=1.5)
    assert (door.events(), door.pulses()) == (["stale"], 0)


@pytest.mark.parametrize(("gap", "pulses"), [(0.1, 1), (4.5, 2), (5.2, 2)])
def test_a_second_card_is_logged_and_always_has_time_to_enter(bench, gap, pulses):
    door = bench("card", seconds=5, **READER)
    door.tap(101)
    door.wait(gap)
    door.tap(102)
    door.wait(3)
    assert (door.events(), door.pulses()) == (["card ann", "card bob"], pulses)
    assert door.lock.unlocked


def test_a_card_that_is_read_for_an_admin_decides_nothing(bench):
    door = bench("card", **READER)
    assert door.take(ReadCard()) is None
    door.tap(101)
    assert [door.take(ReadCard()), door.take(ReadCard()), door.events()] == ["101", None, []]
    door.tap(102)
    door.wait(3)
    door.tap(101)
    assert (door.take(ReadCard()), door.events()) == (None, ["card ann"])


def test_a_tapped_card_goes_only_to_the_admin_who_was_waiting(bench):
    door = bench("card", **READER)
    door.take(ReadCard("for ann"))
    door.tap(7)
    assert "somebody else" in door.take(ReadCard("for bob")).cause
    assert door.take(ReadCard("for ann")) == "7"
    door.tap(8)
    assert door.take(ReadCard("for bob")) is None
    door.take(Misread("48 bits"))
    assert door.take(ReadCard("for bob")) == Misread("48 bits")
