import cv2
import numpy as np
import pytest
from people import ANN, BOB, drawn

from edge.vision.scheduler import DetectionScheduler

ROOM = np.full((480, 640, 3), 120, np.uint8)


@pytest.fixture
def scans():
    return []


@pytest.fixture
def watch(recogniser, scans):
    """Plays pictures at 10 a second, after 2 s of an empty room, and gives each one's faces."""

    def scan(picture, closer):
        scans.append(picture)
        return recogniser.detector.faces(picture, closer)

    def play(pictures):
        scheduler = DetectionScheduler(scan)
        for index in range(20):
            scheduler.faces(ROOM, index / 10)
        scans.clear()
        return [scheduler.faces(each, 2 + index / 10) for index, each in enumerate(pictures)]

    return play


def test_an_empty_noisy_room_is_scanned_every_three_seconds(watch, scans):
    noise = np.random.default_rng(0).integers(0, 9, (3, *ROOM.shape), np.uint8)
    assert not any(watch([ROOM - 4 + noise[index % 3] for index in range(70)]))
    assert len(scans) == 2


def test_a_face_is_seen_in_its_first_frame_and_for_as_long_as_it_stands_still(watch):
    assert all(watch([drawn(ANN, 0)] * 50))


def test_a_far_face_that_stands_still_is_never_lost(watch):
    far = cv2.copyMakeBorder(cv2.resize(drawn(ANN, 0), (240, 180)), 150, 150, 200, 200, 1)
    assert all(watch([far] * 20))


def test_a_face_that_creeps_in_is_seen_before_the_next_rescan(watch):
    shares = np.arange(19) / 200  # no frame differs from the last by more than a level
    assert watch([cv2.addWeighted(drawn(ANN, 0), each, ROOM, 1 - each, 0) for each in shares])[-1]


def test_a_nearer_face_is_noticed_in_its_first_frame(watch):
    alone = np.hstack([cv2.resize(drawn(ANN, 0), None, fx=0.8, fy=0.8)[:, 96:416]] * 2)
    alone[:, 320:] = 120
    both = alone.copy()
    both[:, 320:] = drawn(BOB, 0)[48:432, 160:480]
    sides = [faces[0].centre[0] > 320 for faces in watch([alone, alone, both])]
    assert sides == [False, False, True]
