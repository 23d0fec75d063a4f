import pytest

from edge.access.decision import Person, Reason
from edge.access.voting import FrameVoter

VERDICTS = {"a": Person(1, "a"), "b": Person(2, "b"), "?": Reason.UNKNOWN, "=": Reason.AMBIGUOUS}


def grants(frames):
    """Which frames are granted, at ten a second. "|" starts a new track and "." is a pause."""
    judge, granted = FrameVoter(), []
    for index, frame in enumerate(frames):
        if frame in VERDICTS:
            track = frames[:index].count("|")
            decision = judge.decide(
                track, VERDICTS[frame], index / 10, door_free=index - 1 not in granted
            )
            assert decision.person == (VERDICTS[frame] if decision.granted else None)
            granted += [index] * decision.granted
    return granted


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        ("aaa", [2]),
        ("aa", []),
        ("aa?aa", [4]),
        ("aa=a", []),
        ("a?a?a?a?a?a?", []),
        ("??????aaaa", []),
        ("??????aaaaa", [10]),
        ("aabaabab", []),
        ("aa|aa|aa", []),
        ("aa" + "." * 25 + "a", []),
        ("a" * 200, [2]),
        ("aaa???aaaaaa", [2]),
        ("aaa|aaa", [2, 6]),
        ("aaabbb", [2, 5]),
    ],
)
def test_evidence(frames, expected):
    assert grants(frames) == expected


@pytest.mark.parametrize("rate", [10, 30])
def test_stepping_out_and_back_for_a_minute_buys_a_fifth_of_it(rate):
    judge, frames = FrameVoter(), range(60 * rate)
    reasons = [judge.decide(i // 5, Reason.UNKNOWN, i / rate, True).reason for i in frames]
    assert 3 < reasons.count(Reason.UNKNOWN) / rate <= 12.5
    assert set(reasons) == {Reason.UNKNOWN, Reason.TOO_MANY_ATTEMPTS}


@pytest.mark.parametrize("resident", ["a", "aa?"])
def test_a_resident_behind_such_a_stranger_waits_one_pause_at_most(resident):
    for stranger in range(600, 660, 7):
        granted = grants("?" * stranger + "|" + resident * 100)
        assert granted[0] < stranger + 70


def test_a_grant_waits_for_the_door():
    judge = FrameVoter()
    reasons = [judge.decide(1, VERDICTS["a"], i / 10, door_free=i > 3).reason for i in range(5)]
    assert reasons[2:] == [Reason.DOOR_BUSY, Reason.DOOR_BUSY, Reason.RECOGNISED]


def test_a_grant_that_the_door_did_not_take_is_given_again():
    judge = FrameVoter()
    frees = enumerate([True, True, True, True, False, True])
    reasons = [judge.decide(1, VERDICTS["a"], i / 10, free).reason for i, free in frees]
    assert reasons[2:] == [*[Reason.RECOGNISED] * 2, *[Reason.ALREADY_ADMITTED] * 2]
