import pytest

from edge.access.decision import GRANTS, Decision, Person, Reason
from edge.access.lock import Door, State


def grant(time):
    return Decision(time, Reason.RECOGNISED, Person(1, "ann"))


def test_a_pulse_has_its_length_however_many_grants_come():
    door, states = Door(unlock_seconds=2), []
    for now in 0, 1, 1.9, 2, 2.4, 2.5:
        door.advance(now, grant(now))
        states.append(door.state)
    assert states == [*[State.UNLOCKED] * 3, *[State.COOLDOWN] * 2, State.UNLOCKED]


@pytest.mark.parametrize("reason", [each for each in Reason if each not in GRANTS])
def test_no_refusal_unlocks(reason):
    door = Door(2)
    door.advance(0, Decision(0, reason))
    assert door.state is State.LOCKED


@pytest.mark.parametrize("taken", [8.5, 11.5, float("nan")])
def test_a_grant_from_another_moment_opens_nothing(taken):
    door = Door(2)
    door.advance(10, grant(taken))
    assert door.state is State.LOCKED
