"""Whose PIN is tried, and what a wrong one costs whom."""

from dataclasses import replace
from datetime import datetime

import pytest

from edge.access.authorise import authorise
from edge.access.cues import Cue
from edge.access.reasons import Reason
from edge.door.checker import sample_to_learn

TRY_AGAIN = {"Please try again", ""}  # or else the countdown


def test_only_a_slow_hash_is_stored(store, foveagate):
    pin = foveagate("pin", "--json", "ann").records[0]["pin"]
    assert (len(pin), pin.isdigit()) == (6, True)
    assert store.people.named("ann")[0].pin_hash.startswith("$argon2id$")
    assert pin not in "".join(store.sql.iterdump()).split("'")


def test_a_pin_alone_is_off_until_it_is_set_and_looks_like_a_wrong_one(bench):
    door = bench()
    door.type("2222222")
    right = door.view()[:2]
    door.type("2000000")
    assert door.view()[:2] == right
    door.take("cancel")
    door.see("ann")
    door.type("2222222")  # behind somebody else's face
    assert door.pulses() == 0
    door.type("1111111")
    door.wait(3)
    door.rules("bob", pin_alone=True)
    door.type("2222222")
    assert door.events() == [
        *("face_needed bob", "wrong_pin bob", "wrong_pin ann"),
        *("face_and_pin ann", "pin_alone bob"),
    ]


def test_guessing_at_numbers_spends_the_doors_budget_but_never_delays_a_face(bench):
    door = bench()
    for number in range(22):
        door.type(f"{door.store.people.add(f'guest {number}').number}000000")
    assert [each.decision.reason for each in door.answers] == (
        [Reason.WRONG_PIN] * 20 + [Reason.TOO_MANY_GUESSES] * 2
    )
    door.type("4444444")
    assert door.events()[-1] == "too_many_guesses dee"
    door.see("ann")
    assert door.view().cue is Cue.PIN
    door.type("111111")
    assert door.events()[-1] == "face_and_pin ann"
    door.now += 301
    door.wait(1)
    door.type("4444444")
    assert door.events()[-1] == "pin_alone dee"


def test_a_reboot_forgives_nothing_and_a_new_pin_forgives_all(bench):
    door = bench()
    for _ in range(12):
        door.now += 1000
        door.see("ann")
        door.type("999999")
    door.start()
    door.now = 30
    door.see("ann")
    door.type("111111")
    door.store.credentials.set_pin(door.people["ann"].token, "123456")
    door.type("123456")
    assert door.events() == ["too_many_guesses ann", "face_and_pin ann"]


@pytest.mark.parametrize("policy", ["face+pin", "face", "cmqe"])
def test_the_pin_settles_who_a_likely_face_is(bench, policy):
    door = bench(policy)
    door.rules("ann", suspended=True)
    for track, pin in enumerate(["333333", "111111", "222222"]):
        door.see("ann bob", track, seconds=7)
        assert door.view()[:2] == (Cue.PIN, "")
        door.type(pin)
    assert door.events() == ["wrong_pin", "suspended ann", "face_and_pin bob"]


def test_without_a_keypad_a_likely_face_is_refused_as_nobody(bench):
    door = bench("face", keypad={})
    door.see("ann", seconds=2, certain=False)
    door.see("ann bob", 2, seconds=3)
    assert (door.events(), door.view().cue) == (["unknown", "ambiguous"], Cue.NOT_RECOGNISED)


@pytest.mark.parametrize("policy", ["face+pin", "face"])
def test_a_stranger_at_the_prompt_is_throttled_is_nobody_and_delays_no_certain_face(bench, policy):
    door, texts = bench(policy), set()
    for entry in ["999999", "1999999", "2999999", "111111"]:
        door.see("ann", certain=False)
        door.type(entry)
        texts.add(door.view().text)
    assert (door.events(), texts) == (["wrong_pin"] * 3 + ["too_many_guesses"], TRY_AGAIN)
    door.see("ann", 2)
    if policy == "face+pin":
        assert door.view().cue is Cue.PIN
        door.type("111111")
    assert door.lock.unlocked


def test_a_stranger_does_not_inherit_the_certainty_of_whoever_left(bench):
    door = bench()
    door.see("ann")
    door.see("ann", 2, seconds=2.5, certain=False)
    door.type("999999")
    assert door.events() == ["pin_needed ann", "wrong_pin"]


def test_a_right_pin_buys_no_more_guesses_at_a_twins(bench):
    door = bench(seconds=0.1)
    for track in range(3):
        door.see("ann bob", track)
        door.type("999999")
        door.type("111111")
        door.wait(1)
    assert door.events()[-3:] == ["face_and_pin ann", "wrong_pin", "too_many_guesses"]


def test_a_twin_who_was_marked_a_moment_ago_needs_their_pin(bench):
    door = bench("cmqe")
    door.store.people.set_twins([door.people[name].token for name in ("ann", "bob")])
    door.see("ann")
    assert (door.view().cue, door.pulses()) == (Cue.PIN, 0)


@pytest.mark.parametrize(
    ("moment", "face", "opens"),
    [
        (datetime(2027, 3, 1, 12), {}, True),
        (datetime(2027, 3, 1, 23), {}, False),
        (None, {}, False),
        (datetime(2027, 3, 1, 12), {"live": False}, False),
        (datetime(2027, 3, 1, 12), {"moved": False}, False),
        (datetime(2027, 3, 1, 12), {"certain": False}, False),
    ],
)
def test_a_face_alone_by_day_and_a_pin_at_night(bench, moment, face, opens):
    door = bench(door={"face_alone_hours": "08:00-18:00"})
    door.noon = moment
    door.see("ann", **face)
    assert door.view().cue is (Cue.WELCOME if opens else Cue.PIN)


def test_a_removal_counts_between_the_face_and_its_pin(bench):
    door = bench()
    door.see("ann")
    door.store.people.remove(door.people["ann"].token)
    door.type("111111")
    door.see("ann", seconds=3)
    assert door.pulses() == 0


def test_a_one_time_pin_is_spent_by_an_entry_and_not_by_a_refusal(bench):
    door = bench()
    door.store.credentials.set_pin(door.people["dee"].token, "444444", once=True)
    door.rules("dee", pin_alone=True, suspended=True)
    door.type("4444444")
    door.rules("dee", pin_alone=True)
    spent_first = []
    door.lock.pulse = lambda *_: spent_first.append(not door.store.people.named("dee")[0].pin_hash)
    door.type("4444444")
    assert (door.events(), spent_first) == (["suspended dee", "pin_alone dee"], [True])
    door.start()
    door.type("4444444")
    assert door.events() == ["wrong_pin dee"]


def test_the_wording_of_a_decision_does_not_say_whether_a_pin_is_spent(bench, monkeypatch):
    door = bench()
    door.store.credentials.set_pin(door.people["dee"].token, "444444", once=True)
    monkeypatch.setattr(
        "edge.door.checker.authorise", lambda *asked: replace(authorise(*asked), detail="reworded")
    )
    door.type("4444444")
    assert (door.events(), door.store.people.named("dee")[0].pin_hash) == (["pin_alone dee"], None)


def test_only_a_face_that_its_own_pin_or_card_vouched_for_is_learned(bench):
    door = bench(["face", "card+face"], seconds=0.1)
    door.see("ann")
    for track, entry in enumerate(["999999", "4444444", "222222", None], 2):
        door.wait(1)
        door.see("bob" if entry else "cy", track, certain=False)
        door.type(entry) if entry else door.tap(103)
    samples = filter(None, map(sample_to_learn, door.answers))
    assert [(each.person.name, each.proof) for each in samples] == [
        ("bob", "222222"),
        ("cy", "103"),
    ]
