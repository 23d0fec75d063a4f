import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.access.person import Person
from edge.access.reasons import Reason
from edge.access.voting import FrameVoter, Vote

ANN, BOB = Person("a" * 32, 1, "ann"), Person("b" * 32, 2, "bob")
VOTES = {
    "A": Vote(ANN, (ANN,), live=True),
    "B": Vote(BOB, (BOB,), live=True),
    "a": Vote(None, (ANN,), live=True),
    "=": Vote(None, (ANN, BOB), live=True),
    "g": Vote(ANN, (ANN,), live=False),
    "?": Vote(issue=Reason.UNKNOWN),
    "p": Vote(issue=Reason.NOT_LIVE),
}


def agreed(frames, attempt=True):
    """By frame, at ten a second. "|" starts a new track and "." is a frame that is not judged."""
    voter = FrameVoter()
    return {
        index: voter.add(frames[:index].count("|"), VOTES[frame], index / 10, attempt)
        for index, frame in enumerate(frames)
        if frame in VOTES
    }


def certain(frames):
    return [index for index, vote in agreed(frames).items() if vote.certain]


def likely(frames, attempt=True):
    return [index for index, vote in agreed(frames, attempt).items() if vote.likely]


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        ("AAA", [2]),
        ("AAAA?A", [2, 3, 5]),
        ("AA", []),
        ("AA?AA", [4]),
        ("AA=A", []),
        ("A?A?A?A?A?A?", []),
        ("AaAaAaAaAaAa", []),
        ("??????AAA", [8]),
        ("ppppppAAAAA", [10]),
        ("aaaaaaAAAAA", [10]),
        ("AABAABAB", []),
        ("AA|AA|AA", []),
        ("AA" + "." * 25 + "A", []),
        ("AAABBB", [2, 5]),
    ],
)
def test_which_frames_are_certain(frames, expected):
    assert certain(frames) == expected


@pytest.mark.parametrize(
    ("frames", "expected"),
    [("aAa", [2]), ("aa?a", []), ("aaBa", []), ("aa|a", []), ("ppaaaaa", [6]), ("a?" * 20, [])],
)
def test_which_frames_are_likely(frames, expected):
    assert likely(frames) == expected


def test_only_those_whom_three_frames_name_are_likely():
    votes = agreed("a===")
    assert [votes[index].likely for index in (1, 2, 3)] == [(), (ANN,), (ANN, BOB)]


def test_a_vote_is_live_only_if_its_last_three_frames_were():
    assert [vote.live for vote in agreed("AAAgAAA").values()][2:] == [1, 0, 0, 0, 1]


@given(st.lists(st.tuples(st.sampled_from("?pa=|"), st.integers(1, 60)), max_size=6))
def test_nothing_that_a_stranger_did_delays_a_certain_face(runs):
    before = "".join(frame * count for frame, count in runs)
    assert certain(before + "|AAA") == [len(before) + 3]


def test_a_lingering_stranger_is_never_told_to_wait():
    assert {vote.issue for vote in agreed("?" * 600).values()} == {Reason.UNKNOWN}


def test_after_four_seconds_of_failing_a_likely_face_waits_one_pause_at_most():
    assert likely("?" * 30 + "|aaa") == [33]
    waits = [likely("?" * count + "|" + "a" * 60)[0] - count for count in range(45, 200, 7)]
    assert 40 < max(waits) <= 53
    assert agreed("?" * 45 + "|aaa")[48].issue is Reason.TOO_MANY_ATTEMPTS


def test_stepping_out_and_back_for_a_minute_buys_a_fifth_of_it():
    issues = [vote.issue for vote in agreed("????????a|" * 60).values()]
    judged, paused = issues.count(Reason.TOO_FEW_FRAMES), issues.count(Reason.TOO_MANY_ATTEMPTS)
    assert (judged + paused, judged < 20) == (60, True)


def test_a_poster_spends_no_allowance():
    assert likely("?" * 60 + "|aaa", attempt=False) == [63]
