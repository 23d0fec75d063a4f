import cv2
import numpy as np
import pytest
from people import ANN, BOB, drawn

from edge.vision.motion import Motion
from tools.protocols.forgeries import moved_still


@pytest.fixture
def bends(recogniser):
    def play(pictures, misplace=lambda face: face, rate=10):
        motion, faces = Motion(), recogniser.detector.faces
        moved = []
        for index, picture in enumerate(pictures):
            motion.follow(picture, misplace(faces(picture)[0]), index / rate)
            moved.append(motion.has_moved)
        return moved

    return play


def turned(picture, pixels):
    """The middle of the face moves further than its edges, as when a head turns."""
    rows, columns = np.indices(picture.shape[:2], np.float32)
    depth = np.exp(-((columns - 320) ** 2 + (rows - 250) ** 2) / 60**2)
    return cv2.remap(picture, columns + pixels * depth, rows, cv2.INTER_LINEAR)


def turns(*pixels):
    return [turned(drawn(ANN, 0), each) for each in pixels]


def test_a_slight_turn_is_movement_at_any_frame_rate(bends):
    assert bends(turns(0, 0, 4, 8)) == [False, False, False, True]
    assert bends(turns(*range(7)), rate=30) == [False] * 6 + [True]


@pytest.mark.parametrize("slides", [(0, 0, 7, 7, 14, 14, 0, 0), (0, 7, 0, 7, 0, 7)])
def test_a_slide_show_is_not(bends, slides):
    assert not any(bends(turns(*slides)))


def test_after_a_jump_a_face_must_move_for_longer(bends):
    assert bends(turns(0, 0, 7, 7, 3, 0, 0, 4, 8, 12)) == [False] * 9 + [True]


@pytest.mark.parametrize("seed", range(3))
def test_a_moved_picture_is_not_even_with_poor_landmarks(bends, seed):
    random = np.random.default_rng(seed)

    def misplace(face):
        matrix = cv2.getRotationMatrix2D(face.centre, random.normal(0, 4), random.normal(1, 0.05))
        return face.moved(matrix + np.outer(random.normal(0, 4, 2), (0, 0, 1)))

    assert not any(bends(moved_still(drawn(seed, 0), 12, random), misplace))


@pytest.mark.parametrize("seed", range(3))
def test_nor_is_one_that_is_zoomed_without_smoothing(bends, seed):
    picture = cv2.resize(drawn(seed, 0), None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA)
    zooms = (cv2.getRotationMatrix2D((128, 96), 0, 1 + step / 200) for step in range(8))
    assert not any(
        bends(cv2.warpAffine(picture, zoom, (256, 192), flags=cv2.INTER_NEAREST) for zoom in zooms)
    )


def test_nor_is_one_picture_in_place_of_another(bends):
    assert not any(bends([drawn(ANN, 0), drawn(BOB, 0), drawn(BOB, 0)]))


def test_a_featureless_view_is_no_error(recogniser):
    [face], motion = recogniser.detector.faces(drawn(ANN, 0)), Motion()
    blank = np.zeros_like(drawn(ANN, 0))
    for now, picture in enumerate([blank, blank, drawn(ANN, 0), blank]):
        motion.follow(picture, face, now)
    assert not motion.has_bent
