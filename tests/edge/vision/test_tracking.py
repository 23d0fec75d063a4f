import numpy as np
import pytest

from edge.vision.face import Face
from edge.vision.tracking import Tracker


def face(x, size=100):
    return Face(np.array([x, 200.0]), np.full(2, size), np.zeros((5, 2)))


def test_a_jump_or_an_absence_starts_another_track():
    tracker, tracks = Tracker(), []
    for x, now in (100, 0), (115, 0.1), (300, 0.2), (300, 0.3), (300, 2):
        tracker.follow([face(x)], now)
        tracks.append(tracker.track)
    assert tracks == [1, 1, 2, 2, 3]


def passing(places, rate=10):
    tracker, answers = Tracker(), []
    for index, x in enumerate(places):
        tracker.follow([face(x)], index / rate)
        answers.append(tracker.passing)
    return answers


@pytest.mark.parametrize("rate", [10, 15, 30])
@pytest.mark.parametrize("speed", [-800, -300, 300, 500])
def test_a_walk_past_is_passing_in_every_frame_despite_jitter_and_a_repeat(rate, speed):
    places = np.arange(20) * speed / rate + np.random.default_rng(0).normal(0, 2, 20)
    places[6] = places[5]
    assert all(passing(places, rate))


@pytest.mark.parametrize("places", [[100, 130, 100], [100, 110, 120], [100, 150, 200, 202]])
def test_swaying_shuffling_and_stopping_are_not(places):
    assert passing(places)[-2:] == [True, False]


def test_only_a_clearly_nearer_face_takes_over():
    tracker, first, nearer = Tracker(), face(100), face(400, 140)
    tracker.follow([first], 0)
    assert tracker.follow([face(400, 105), first], 0.1) is first
    assert tracker.follow([nearer, first], 0.2) is nearer
