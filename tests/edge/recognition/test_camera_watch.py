import cv2
import numpy as np
import pytest
from people import ANN, drawn, visit

from edge.recognition.camera_watch import CameraWatch

HOUR = 3600


def faults(recogniser, pictures, seconds=1, rotation=0):
    watch, found = CameraWatch(recogniser.detector, rotation), []
    for index, picture in enumerate(pictures):
        watch.follow(picture, index * seconds)
        found.append(watch.fault)
    return found


@pytest.mark.parametrize(("turns", "rotation", "wanted"), [(2, 0, 180), (3, 0, 270), (2, 180, 0)])
def test_a_turned_camera_is_a_fault_until_a_face_is_upright(recogniser, turns, rotation, wanted):
    turned = [np.rot90(drawn(ANN, 0), turns).copy()] * 3
    *early, fault, mended = faults(recogniser, [*turned, drawn(ANN, 1)], rotation=rotation)
    assert (early, f"set rotation = {wanted} " in fault, mended) == ([None, None], True, None)


def test_the_rotation_that_would_mend_it_is_given_as_a_number(recogniser):
    watch, wanted = CameraWatch(recogniser.detector, 180), []
    for second in range(3):
        watch.follow(np.rot90(drawn(ANN, 0), 2).copy(), second)
        wanted.append(watch.wanted_rotation)
    assert wanted == [None, None, 0]


def test_a_photo_held_upside_down_at_a_door_in_use_is_none(recogniser):
    held = [np.rot90(picture, 2).copy() for picture in visit(ANN)]
    assert not any(faults(recogniser, [drawn(ANN, 0), *held]))


@pytest.mark.parametrize("level", [5, 120])
def test_a_blank_picture_is_a_fault_after_longer_than_a_night(recogniser, level):
    blank = np.random.default_rng(0).normal(level, 7, (480, 640, 3)).clip(0, 255).astype(np.uint8)
    for corner in (5, 35), (300, 470):
        cv2.putText(blank, "2027-03-01 12:00", corner, 0, 1, (255, 255, 255), 2)
    night, day = [blank] * 18, [drawn(ANN, 0)]
    assert not any(faults(recogniser, night + day + night, HOUR))
    *_, fault, mended = faults(recogniser, [blank] * 22 + day, HOUR)
    assert ("covers the lens" in fault, mended) == (True, None)
