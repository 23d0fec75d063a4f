from datetime import datetime

import pytest
from people import ANN, timed, visit

from edge.access.decision import Decision, Person, Reason
from edge.access.keypad import Attempt
from edge.access.permission import Permission
from edge.config import DoorConfig
from edge.door.permission import Porter
from edge.door.pins import check_pin
from edge.door.pipeline import FacePipeline
from edge.door.replay import replay
from edge.recognition.cache import GalleryCache
from edge.store.accounts import Accounts

NOON, NIGHT = datetime(2027, 3, 1, 12), datetime(2027, 3, 1, 23)
SEEN = Person(1, "ann")


@pytest.fixture
def pins(store):
    return {person: Accounts(store).new_pin(person) for person in (1, 2, 3)}


@pytest.fixture
def attempt(store):
    def check(pin, number=None, seen=(), at=1000):
        return check_pin(Attempt(at, number, pin, seen), store, lambda: NOON, lambda: at)

    return check


def test_only_a_slow_hash_is_stored(store, state, pins):
    assert all(len(pin) == 6 and pin.isdigit() for pin in pins.values())
    assert Accounts(store).named("ann").pin_hash.startswith("$argon2id$")
    assert pins[1] not in "".join(store.sql.iterdump()).split("'")


def test_a_pin_alone_is_off_until_it_is_set(store, pins, attempt):
    assert attempt(pins[2], 2).reason is Reason.FACE_NEEDED
    assert attempt(pins[2], 2, (SEEN,)).reason is Reason.FACE_NEEDED  # behind somebody else's face
    Accounts(store).set_permission(2, Permission(pin_alone=True))
    assert attempt(pins[2], 2).reason is Reason.PIN_ALONE
    assert attempt(pins[1], 1, (SEEN,)).reason is Reason.FACE_AND_PIN


def test_guessing_at_numbers_spends_the_doors_budget_but_never_delays_a_face(store, pins, attempt):
    guests = [store.add(f"guest {number}") for number in range(22)]
    Accounts(store).set_permission(2, Permission(pin_alone=True))
    reasons = [attempt("000000", guest).reason for guest in guests]
    assert reasons == [Reason.WRONG_PIN] * 20 + [Reason.TOO_MANY_GUESSES] * 2
    assert attempt(pins[2], 2).reason is Reason.TOO_MANY_GUESSES
    assert attempt(pins[1], seen=(SEEN,)).granted
    assert attempt(pins[2], 2, at=1301).granted


def test_a_reboot_forgives_nothing_and_a_new_pin_forgives_all(store, pins, attempt):
    for at in range(1000, 9000, 1000):
        attempt("wrong!", seen=(SEEN,), at=at)
    assert attempt(pins[1], seen=(SEEN,), at=30).reason is Reason.TOO_MANY_GUESSES
    assert attempt(Accounts(store).new_pin(1), seen=(SEEN,), at=31).granted


def test_twins_are_told_apart_by_their_pins(store, recogniser, pins, attempt):
    store.mark_twins(["ann", "bob"])
    assert not replay(
        timed(visit(ANN)), DoorConfig(policy="cmqe"), GalleryCache(store, recogniser)
    ).relay
    seen = Decision(0, Reason.RECOGNISED, Person(0, "", Accounts(store).named("ann").person.twin))
    twins = Porter(DoorConfig(policy="cmqe"), store, lambda: NOON).review(seen).claimants
    Accounts(store).set_permission(1, Permission(suspended=True))
    reasons = [attempt(pins[person], seen=twins).reason for person in (1, 2, 3)]
    assert reasons == [Reason.SUSPENDED, Reason.FACE_AND_PIN, Reason.WRONG_PIN]


@pytest.mark.parametrize(
    ("moment", "seen", "reason"),
    [
        (NOON, SEEN, Reason.RECOGNISED),
        (NIGHT, SEEN, Reason.PIN_NEEDED),
        (None, SEEN, Reason.PIN_NEEDED),
        (NOON, SEEN._replace(unproven=True), Reason.PIN_NEEDED),
        (NOON, Person(9, "gone"), Reason.UNKNOWN),
    ],
)
def test_a_face_alone_by_day_and_a_pin_at_night(store, pins, moment, seen, reason):
    porter = Porter(DoorConfig(face_alone_hours="08:00-18:00"), store, lambda: moment)
    assert porter.review(Decision(0, Reason.RECOGNISED, seen)).reason is reason


def test_a_right_pin_buys_no_more_guesses_at_a_twins_or_at_the_keypad(store, pins, attempt):
    store.mark_twins(["ann", "bob"])
    twins = tuple(Accounts(store).numbered(number).person for number in (1, 2))
    store.sql.execute("INSERT INTO misses VALUES ('keypad', 20, 1000)")
    reasons = [attempt(pin, seen=twins).reason for pin in ["wrong!", pins[1]] * 3]
    assert reasons[-3:] == [Reason.FACE_AND_PIN, Reason.WRONG_PIN, Reason.TOO_MANY_GUESSES]
    assert attempt(Accounts(store).new_pin(1), seen=twins).granted
    assert attempt("000000", 3).reason is Reason.TOO_MANY_GUESSES


@pytest.mark.parametrize(
    ("policy", "last"), [("cmqe", "already_admitted"), ("face+pin", "pin_needed")]
)
def test_a_grant_is_spent_while_they_look_away_and_a_request_for_a_pin_is_not(
    store, recogniser, pins, policy, last
):
    pipeline, pictures = (
        FacePipeline(DoorConfig(policy=policy), GalleryCache(store, recogniser)),
        visit(ANN, 7),
    )
    pictures[3] = pictures[3] // 14  # the one frame in which the door is open
    decisions = [pipeline.decide(f, f.time, n != 3) for n, f in enumerate(timed(pictures))]
    assert (decisions[2].person.name, decisions[-1].reason) == ("ann", last)
