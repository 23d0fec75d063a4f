"""Which answer a visitor reads, and for how long."""

from datetime import date
from unittest.mock import Mock

import pytest

from edge.access.cues import Cue
from edge.access.messages import Message
from edge.access.reasons import Reason
from edge.door.api import bridge_api
from edge.door.controller import Release
from edge.hardware.panel import Switch
from edge.hardware.readers import CardRead

READER = {"reader": {"kind": "wiegand"}}
HOME_ASSISTANT = {"mqtt": {"host": "broker"}}
CAMERA = Mock(rate=lambda: 0)
RING = Switch("bell", True)


def views(door, seconds, shown=None, track=1, **face):
    """All that the screen shows meanwhile, in order and without repeats."""
    seen = []
    for _ in range(seconds * 10):
        door.see(shown, track, **face) if shown else door.wait(0.1)
        if door.view()[:2] not in seen[-1:]:
            seen.append(door.view()[:2])
    return seen


@pytest.mark.parametrize("face", [Reason.UNKNOWN, "bob"], ids=["unknown", "likely"])
@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"first_day": date(2027, 3, 2)}, "Your access has not begun yet"),
        ({"last_day": date(2027, 2, 28)}, "Your access has ended"),
        ({"suspended": True}, "Please ask whoever manages this door"),
    ],
)
def test_a_refused_guest_reads_the_cause_for_as_long_as_they_stay(bench, face, rules, cause):
    door = bench()
    door.rules("dee", pin_alone=True, **rules)
    door.see(face, seconds=2, certain=False)
    door.type("4444444")
    assert views(door, 12, face, certain=False) == [(Cue.NO_ENTRY, cause)]
    door.wait(12)
    assert (len(door.events()), door.view().cue) == (1, Cue.IDLE)


def test_only_its_owner_learns_that_a_one_time_pin_is_spent(bench):
    door = bench()
    door.store.credentials.set_pin(door.people["dee"].token, "444444", once=True)
    door.type("4444444")
    door.store.credentials.clear_spent_pins()
    door.wait(5)
    door.type("4000000")
    assert door.view() == Message.TRY_AGAIN.view._replace(session=door.view().session)
    door.see(Reason.UNKNOWN)
    door.type("4444444")
    assert views(door, 15, Reason.UNKNOWN) == [Message.PIN_SPENT.view[:2]]
    assert door.events() == ["pin_alone dee", "wrong_pin dee", "wrong_pin dee"]


def test_an_unknown_card_is_named_as_the_cause_and_holds_back_no_prompt(bench):
    door, cause = bench(["card", "face+pin"], **READER), Reason.UNKNOWN_CARD.sentence
    door.see(Reason.UNKNOWN, seconds=2)
    door.tap(999)
    assert views(door, 15, Reason.UNKNOWN) == [(Cue.NO_ENTRY, cause)]
    assert views(door, 1, "ann", 2) == [(Cue.PIN, "")]
    door.tap(998)
    assert views(door, 7, "ann", 2) == [(Cue.PIN, cause), (Cue.PIN, "")]


def test_an_answer_is_not_replaced_by_what_the_camera_says(bench):
    door = bench(["card", "face+pin"], **READER)
    door.rules("ann", suspended=True)
    door.see("ann")
    door.tap(999)
    assert [text for _, text in views(door, 5, "ann")] == [Reason.UNKNOWN_CARD.sentence]


@pytest.mark.parametrize("track", [1, 2], ids=["in her place", "beside her place"])
@pytest.mark.parametrize("typed_first", [0, 3, 6, 7])
def test_the_next_resident_gets_in_however_soon_they_type(bench, track, typed_first):
    door, keys = bench(), [*"222222", "enter"]
    door.see("ann")
    door.see(Reason.TOO_FEW_FRAMES, track)
    for key in keys[:typed_first]:
        door.take(key)
    door.see(Reason.TOO_FEW_FRAMES, track, seconds=0.5)
    door.see("bob", track)
    for key in keys[typed_first:]:
        door.take(key)
    door.see("bob", track, seconds=5)
    door.wait(40)
    assert [each for each in door.events() if each != "pin_needed ann"] == ["face_and_pin bob"]


@pytest.mark.parametrize("behind", ["bob", Reason.NOT_FACING])
def test_a_wrong_pin_that_either_of_two_people_may_have_typed_names_neither(bench, behind):
    door = bench()
    door.see("ann")
    door.take("3")
    door.see(behind, 2)
    door.type("33333")  # it is the PIN of somebody who is not there
    assert (door.events(), door.view().cue) == (["wrong_pin"], Cue.WRONG_PIN)


def test_guesses_with_a_second_face_in_view_are_limited_and_delay_neither_alone(bench):
    door = bench()
    for _ in range(12):
        door.see("ann")
        door.take("9")
        door.see("bob", 2)
        door.type("99999")
    assert [each.decision.reason for each in door.answers].count(Reason.WRONG_PIN) == 6
    door.take("cancel")
    door.see("bob", 2)
    door.type("222222")
    assert door.events()[-1] == "face_and_pin bob"


@pytest.mark.parametrize("way", ["number", "card"])
def test_the_countdown_runs_to_zero(bench, way):
    door = bench(["card+pin", "face+pin"], **READER)
    for _ in range(6):
        door.wait(door.view().wait)
        door.see(Reason.UNKNOWN)
        if way == "card":
            door.tap(104)
        door.type("4000000" if way == "number" else "000000")
    counted = []
    for second in range(40):
        counted.append(door.view().wait)
        door.see(Reason.UNKNOWN, 1 + second // 10, seconds=1)  # they look away now and then
    assert counted == pytest.approx(range(40, 0, -1), abs=1)
    if way == "number":
        assert views(door, 10, Reason.UNKNOWN, 4) == [(Cue.NUMBER, "")]
    door.type("4444444" if way == "number" else "444444")
    assert door.pulses() == (way == "number")  # the card was shown too long ago


@pytest.mark.parametrize(
    ("face", "cue"), [("ann", Cue.PIN), ("ann bob", Cue.PIN), (Reason.UNKNOWN, Cue.NOT_RECOGNISED)]
)
def test_the_next_visitor_does_not_inherit_a_countdown(bench, face, cue):
    door = bench()
    for _ in range(6):
        door.wait(door.view().wait)
        door.see(Reason.UNKNOWN)
        door.type("4000000")
    door.take("4")
    door.wait(5)
    door.see(face, 2, seconds=1.5)
    assert (door.view().cue, door.view().digits) == (cue, 0)


def test_the_readers_countdown_runs_to_zero(bench):
    door = bench("card", **READER)
    for card in range(500, 511):
        door.tap(card)
    door.wait(8.5)
    assert (door.view().cue, door.view().wait) == (Cue.WAIT, 2)


@pytest.mark.parametrize("policy", ["card", "card+pin", "card+face"])
@pytest.mark.parametrize("hold", [5, 60])
def test_a_card_at_a_door_that_is_held_open_is_an_entry_or_nothing(bench, policy, hold):
    door = bench(policy, **READER)
    door.rules("cy", suspended=True)
    door.ask(Reason.HOLD_OPEN, 600)
    for card in 999, 103:
        door.tap(card)
        assert views(door, 1) == [(Cue.OPEN, "")]
    door.tap(101)
    door.wait(hold)
    door.take(Release("root"))
    assert views(door, 20) == [(Cue.CARD, "")]
    assert door.events() == ["hold_open", *["card ann"] * (policy == "card"), "hold_ended"]


@pytest.mark.parametrize("typed_first", [0, 3, 6])
@pytest.mark.parametrize("seconds_a_key", [0.1, 2])
def test_the_rest_of_a_pin_is_no_mistake_once_the_face_has_opened(
    bench, typed_first, seconds_a_key
):
    door, keys = bench(["card+pin", "card+face"], seconds=5, **READER), [*"111111", "enter"]
    door.tap(101)
    for key in keys[:typed_first]:
        door.take(key)
    door.see("ann")
    for key in keys[typed_first:]:
        door.take(key)
        assert door.view().cue is Cue.WELCOME or not door.lock.unlocked
        assert door.view().cue is not Cue.WRONG_PIN
        door.wait(seconds_a_key)
    door.wait(40)
    assert (door.events(), door.pulses()) == (["card_and_face ann"], 1)


def test_a_guest_can_type_straight_after_somebodys_face_has_opened(bench):
    door = bench("face", seconds=5)
    door.see("ann")
    door.type("4444444")
    assert door.events() == ["recognised ann", "pin_alone dee"]


def test_a_guest_who_stays_in_view_is_told_that_they_have_been_let_in(bench):
    door = bench()
    door.see(Reason.UNKNOWN)
    door.type("4444444")
    assert views(door, 20, Reason.UNKNOWN) == [(Cue.WELCOME, "dee"), Message.ADMITTED.view[:2]]


def test_a_pin_before_its_card_is_told_so(bench):
    door = bench("card+pin", **READER)
    door.type("111111")
    assert (door.view()[:2], door.events()) == (Message.CARD_FIRST.view[:2], ["card_needed"])
    door.tap(101)
    assert door.view()[:2] == (Cue.PIN, "")


def test_the_bell_is_answered_above_the_pad_and_says_when_nobody_can_hear_it(bench):
    door = bench(**HOME_ASSISTANT)
    bridge = bridge_api(door.config, Mock(post=door.take, status=door.status(), camera=CAMERA))
    bridge("status")
    door.take(RING)
    assert views(door, 5, Reason.UNKNOWN, 2) == [Message.NO_BELL.view[:2]]
    bridge("status", bell_connected=True)
    door.see("ann")
    door.take(*"11", RING)
    assert door.view()[:3] == (Cue.PIN, "Ringing", 2)
    door.now += 6  # the bridge has stopped
    door.take("cancel", RING)
    assert door.view().cue is Cue.NO_BELL


def test_digits_outlast_a_pause_and_say_when_they_are_dropped(bench):
    door = bench()
    for key in [*"4444444", "enter"]:
        door.now += 15
        door.take(key)
    assert door.events() == ["pin_alone dee"]
    door.wait(5)
    door.take("4")
    assert views(door, 30) == [(Cue.NUMBER, ""), Message.TIMED_OUT.view[:2], (Cue.IDLE, "")]


@pytest.mark.parametrize(("seconds", "pulses"), [(14, 1), (16, 0)])
def test_a_card_waits_fifteen_seconds_for_its_pin(bench, seconds, pulses):
    door = bench("card+pin", **READER)
    door.tap(101)
    door.wait(seconds)
    door.type("111111")
    assert door.pulses() == pulses


def test_a_face_that_is_seen_while_a_card_is_checked_does_not_lose_the_card(bench):
    door = bench(["card+pin", "face+pin"], **READER)
    door.see(Reason.TOO_FEW_FRAMES)
    answer = door.checked_only(CardRead("101", door.now))
    door.see("bob cy")
    assert door.answers == []
    door.take(answer)
    door.type("111111")
    assert door.events() == ["card_and_pin ann"]


def test_a_hint_stays_until_it_could_be_read(bench):
    door, shown = bench(), []
    for issue in [Reason.TOO_FAR, Reason.NOT_FACING, Reason.BLURRED] * 20:
        door.see(issue)
        shown.append(door.view().text)
    assert len(set(shown[:15])) == 1
