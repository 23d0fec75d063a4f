import numpy as np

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


def test_moving_to_one_side_is_passing_and_swaying_is_not():
    def passing(places):
        tracker = Tracker()
        for index, x in enumerate(places):
            tracker.follow([face(x)], index / 10)
        return tracker.passing

    assert passing([100, 130, 160]) and passing([160, 130, 100])
    assert not passing([100, 130, 100]) and not passing([100, 110, 120])


def test_only_a_clearly_nearer_face_takes_over():
    tracker, first, nearer = Tracker(), face(100), face(400, 140)
    tracker.follow([first], 0)
    assert tracker.follow([face(400, 105), first], 0.1) is first
    assert tracker.follow([nearer, first], 0.2) is nearer
