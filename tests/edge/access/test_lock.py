import pytest

from edge.access.decision import Decision
from edge.access.lock import LockState, State
from edge.access.reasons import Reason, result, words

# Written out, so that a slip in the table of reasons cannot pass.
OPENING = {
    *("recognised", "face_and_pin", "pin_alone", "card", "card_and_pin", "card_and_face"),
    *("exit_button", "by_admin", "remote_unlock", "hold_open", "unlock_hours"),
}


def test_a_pulse_has_its_length_however_many_grants_come():
    lock, states = LockState(unlock_seconds=2), []
    for now in 0, 1, 1.9, 2, 2.4, 2.5:
        lock.advance(now)
        lock.pulse(Decision(now, Reason.RECOGNISED), now)
        states.append(lock.state)
    assert states == [*[State.UNLOCKED] * 3, *[State.COOLDOWN] * 2, State.UNLOCKED]


@pytest.mark.parametrize("start", [LockState.pulse, LockState.hold])
def test_these_reasons_unlock_and_no_other(start):
    def unlocks(reason):
        start(lock := LockState(2), Decision(0, reason), 0)
        return lock.unlocked

    assert set(filter(unlocks, Reason)) == OPENING


@pytest.mark.parametrize("start", [LockState.pulse, LockState.hold])
@pytest.mark.parametrize("taken", [8.5, 11.5, float("nan")])
def test_a_grant_from_another_moment_opens_nothing(start, taken):
    start(lock := LockState(2), Decision(taken, Reason.RECOGNISED), 10)
    assert lock.state is State.LOCKED


def test_a_reason_from_a_later_version_is_shown_as_it_is():
    assert (words("tailgating"), result("tailgating")) == ("tailgating", "note")
