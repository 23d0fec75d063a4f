"""The poses of an enrolment with nobody there to help, on real faces."""

from itertools import cycle

import cv2
import numpy as np
import pytest
from invited import two_days

from edge.access.person import Person
from edge.config import Config
from edge.door.posing import ENROLLED_ALREADY, UnattendedGuide
from edge.hardware.frames import Frame
from edge.recognition.gallery import Gallery


def pictures_of(clip):
    return [cv2.imread(str(file)) for file in sorted(clip.iterdir())]


@pytest.fixture
def pose(verified):
    """The door's policy is the one that waives liveness, which an enrolment must not."""

    def run(pictures, gallery=None, rate=4):
        frames = (Frame(picture, place / rate) for place, picture in enumerate(cycle(pictures)))
        guide = UnattendedGuide(Config.model_validate({"door": {"policy": "cmqe"}}), verified)
        return guide.pose(0, frames, lambda: gallery or Gallery(verified, {}))

    return run


def test_a_live_face_is_taken_unless_it_is_enrolled_already(pose, verified, shared):
    live = pictures_of(two_days(shared)[0])
    faces, gallery = pose(live).faces, Gallery(verified, {})
    assert len(faces) == 5
    gallery.put(Person("a", 1, "ann"), verified.train([verified.extract(each) for each in faces]))
    assert pose(live, gallery)[1:] == ((), ENROLLED_ALREADY)


def test_a_print_a_still_picture_and_a_face_in_company_are_refused(pose, shared):
    live, other = (pictures_of(two_days(shared, each)[0]) for each in ("0004", "0001"))
    printed = pictures_of(min((shared / "faces/nuaa/print/0004").iterdir()))
    scenes = {
        "looked like a picture": printed,
        "as still as a picture": [np.roll(live[0], 3 * step, axis=1) for step in range(4)],
        "nobody was in front": [np.zeros_like(live[0])] * 9 + live,
        "one person at a time": [np.hstack(both) for both in zip(live, other, strict=True)],
    }
    for cause, pictures in scenes.items():
        posed = pose(pictures, rate=1.5)
        assert (posed.faces, cause in posed.cause) == ((), True), posed.cause
