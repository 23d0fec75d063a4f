"""When the verifier is spared, on real people."""

import cv2
import numpy as np
import pytest
from people import timed

from edge.access.observation import Need
from edge.access.reasons import Reason
from edge.config import Config, DoorConfig
from edge.door.pipeline import FacePipeline
from edge.recognition.gallery import Gallery
from edge.vision.photos import files_under, read_photo
from tools.protocols.stills import numbered
from tools.protocols.visits import templates_of


@pytest.fixture(scope="module")
def clip(shared):
    return lambda name: [read_photo(file) for file in files_under(shared / "faces/nuaa" / name)]


@pytest.fixture(scope="module")
def templates(shared, verified):
    live = shared / "faces/nuaa/live"
    return templates_of({n: files_under(live / n / "day1-1") for n in ("0001", "0006")}, verified)


@pytest.fixture
def gallery(verified, templates):
    return Gallery(verified, templates)


@pytest.fixture
def watch(verified, gallery, monkeypatch):
    """Gives what each frame showed, and whether the verifier saw it."""
    calls, describe = [], verified.verifier.describe
    monkeypatch.setattr(verified.verifier, "describe", lambda *a: calls.append(1) or describe(*a))

    def run(pictures, rate=10, policy="face+pin", before_last=lambda: None):
        pipeline = FacePipeline(Config(door=DoorConfig(policy=policy)), verified, lambda: gallery)
        seen, verifications = [], []
        for frame in (frames := timed(pictures, rate)):
            if frame is frames[-1]:
                before_last()
            calls.clear()
            seen.append(pipeline.observe(frame, frame.time, need=Need.PROOF))
            verifications.append(len(calls))
        return seen, verifications

    return run


def test_a_clear_face_is_verified_in_one_of_every_three_frames(watch, clip):
    seen, verifications = watch(clip("live/0001/day1-2")[:7])
    assert verifications == [1, 0, 0, 1, 0, 0, 1]
    assert [each.face and each.face.certain.name for each in seen] == [None] * 2 + ["0001"] * 5


def test_a_face_near_the_threshold_is_verified_in_every_frame(watch, clip):
    seen, verifications = watch(clip("live/0006/day3-2")[:6])
    assert (verifications, seen[-1].face.likely[0].name) == ([1] * 6, "0006")


def test_an_answer_lasts_for_a_second_at_most(watch, clip):
    seen, verifications = watch(clip("live/0001/day1-2")[:3], rate=1.5)
    assert (verifications, len({each.track for each in seen})) == ([1, 0, 1], 1)


@pytest.mark.parametrize("stranger", ["0002", "0003", "0004"])
@pytest.mark.parametrize("frames", [1, 2])
def test_a_face_swapped_within_a_track_inherits_nothing(watch, clip, stranger, frames):
    pictures = clip("live/0001/day1-2")[:frames] + clip(f"live/{stranger}/day1-2")[:3]
    seen, verifications = watch(pictures)
    assert len({each.track for each in seen}) == 1
    assert verifications[frames:] == [1] * 3
    assert [each.issue for each in seen[frames:]] == [Reason.UNKNOWN] * 3


def test_every_frame_must_be_live_and_one_that_is_not_stands_for_no_other(
    watch, clip, verified, monkeypatch
):
    verdicts = iter([False, True, False, True])
    monkeypatch.setattr(verified, "liveness", lambda *_: next(verdicts))
    seen, verifications = watch(clip("live/0001/day1-2")[:4])
    assert verifications == [1, 1, 0, 1]
    assert [each.issue for each in seen] == [Reason.NOT_LIVE, Reason.TOO_FEW_FRAMES] * 2


def test_a_change_of_the_gallery_counts_at_once(watch, clip, gallery, templates):
    pictures, ann = clip("live/0001/day1-2")[:3], next(iter(templates))
    double = numbered(9, "double")
    seen, _ = watch(pictures, before_last=lambda: gallery.put(double, templates[ann]))
    assert (seen[-1].face.certain, seen[-1].face.likely) == (None, (ann,))
    gallery.discard(double.token)
    seen, _ = watch(pictures, before_last=lambda: gallery.discard(ann.token))
    assert seen[-1].issue is Reason.UNKNOWN


def test_beside_cmqe_a_card_with_a_face_still_learns_whether_it_is_live(
    watch, clip, verified, monkeypatch
):
    pictures, policy = clip("live/0001/day1-2")[:3], ["cmqe", "card+face"]
    assert watch(pictures, policy=policy)[0][-1].face.live
    monkeypatch.setattr(verified, "liveness", lambda *_: False)
    face = watch(pictures, policy=policy)[0][-1].face
    assert (face.certain.name, face.live) == ("0001", False)


def test_a_nearer_face_that_comes_while_the_verifier_is_spared_still_counts(watch, clip):
    def beside(resident, other):
        behind = cv2.resize(resident, None, fx=0.75, fy=0.75, interpolation=cv2.INTER_AREA)
        return np.hstack([behind[:, 80:400], other[60:420, 140:500]])

    resident, stranger = clip("live/0001/day1-2")[:3], clip("live/0004/day2-1")[0]
    alone = [beside(each, np.full_like(each, 120)) for each in resident]
    seen, verifications = watch(alone)
    assert (seen[-1].face.certain.name, verifications) == ("0001", [1, 0, 0])
    assert watch([*alone[:2], beside(resident[2], stranger)])[0][-1].face is None
