import numpy as np
import pytest

from edge.vision.face import Face
from edge.vision.tracking import Tracker


def face(x, size=100):
    return Face(np.array([x, 200.0]), np.full(2, size), np.zeros((5, 2)))


def test_a_jump_or_an_absence_starts_another_track():
    tracker, places = Tracker(), [(100, 0), (115, 0.1), (300, 0.2), (300, 0.3), (300, 2)]
    assert [tracker.follow([face(x)], now)[0].number for x, now in places] == [1, 1, 2, 2, 3]


def passing(places, rate=10):
    tracker = Tracker()
    return [tracker.follow([face(x)], index / rate)[0].passing for index, x in enumerate(places)]


@pytest.mark.parametrize("rate", [10, 15, 30])
@pytest.mark.parametrize("speed", [-800, -300, 300, 500])
def test_a_walk_past_is_passing_in_every_frame_despite_jitter_and_a_repeat(rate, speed):
    places = np.arange(20) * speed / rate + np.random.default_rng(0).normal(0, 2, 20)
    places[6] = places[5]
    assert all(passing(places, rate))


@pytest.mark.parametrize("places", [[100, 130, 100], [100, 110, 120], [100, 150, 200, 202]])
def test_swaying_shuffling_and_stopping_are_not(places):
    assert passing(places)[-2:] == [True, False]


def test_only_a_clearly_nearer_face_comes_first():
    tracker = Tracker()
    frames = [face(100)], [face(400, 105), face(100)], [face(400, 140), face(100)]
    orders = [tracker.follow(faces, index / 10) for index, faces in enumerate(frames)]
    assert [[track.number for track in order] for order in orders] == [[1], [1, 2], [2, 1]]


def test_two_faces_side_by_side_never_share_a_track():
    tracker = Tracker()
    tracker.follow([face(100)], 0)
    tracks = tracker.follow([face(190), face(105)], 0.1)
    assert {track.face.centre[0]: track.number for track in tracks} == {105: 1, 190: 2}
