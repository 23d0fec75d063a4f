import shutil

import cv2
import numpy as np
import pytest
from people import ANN, BOB, STRANGER, drawn, timed, visit, write_video

from edge.access.decision import Reason
from edge.config import DoorConfig
from edge.door.pipeline import FacePipeline
from edge.door.replay import replay
from edge.errors import FoveagateError
from edge.hardware.frames import Frame
from edge.hardware.recordings import recorded_frames
from edge.recognition.cache import GalleryCache
from edge.recognition.recogniser import Recogniser
from edge.store import removals
from edge.store.people import Store

DOOR = DoorConfig(policy="cmqe", unlock_seconds=2)


@pytest.fixture
def play(store, recogniser):
    return lambda frames: replay(frames, DOOR, GalleryCache(store, recogniser))


@pytest.fixture
def pipeline(store, recogniser):
    return FacePipeline(DOOR, GalleryCache(store, recogniser))


def refusal(outcome):
    assert (outcome.relay, outcome.decision.person) == ([], None)
    return outcome.decision.reason


def test_a_resident_gets_one_pulse_at_the_third_frame(play):
    outcome = play(timed(visit(BOB)))
    assert (outcome.decision.person.name, outcome.frames) == ("bob", 3)
    assert outcome.relay == [(0.2, True), (pytest.approx(2.2, abs=0.06), False)]


def test_grey_frames_open_for_someone_enrolled_in_colour(play):
    grey = [picture[..., [2, 2, 2]].copy() for picture in visit(ANN)]
    assert play(timed(grey)).decision.person.name == "ann"


def test_a_stranger_stays_out(play):
    assert refusal(play(timed(visit(STRANGER, 20)))) is Reason.UNKNOWN


@pytest.mark.parametrize("loop", [1, 2])
def test_a_frozen_or_looping_picture_opens_nothing(play, loop):
    assert refusal(play(timed(visit(ANN, loop) * 20))) is Reason.FROZEN


def test_nor_does_a_video_of_one_picture(play, tmp_path):
    video = write_video(tmp_path / "still.mp4", visit(ANN, 1) * 40)
    assert refusal(play(recorded_frames(video))) is Reason.FROZEN


def test_a_resident_in_the_distance_opens_nothing(play):
    away = np.array([[0.35, 0, 200], [0, 0.35, 150]])
    far = [cv2.warpAffine(picture, away, (640, 480)) for picture in visit(ANN)]
    assert refusal(play(timed(far))) is Reason.TOO_FAR


def test_a_resident_behind_a_stranger_opens_nothing(play):
    pictures = [picture.copy() for picture in visit(STRANGER)]
    for picture, behind in zip(pictures, visit(ANN), strict=True):
        picture[:288, :180] = cv2.resize(behind, None, fx=0.6, fy=0.6)[:, 100:280]
    assert refusal(play(timed(pictures))) is Reason.UNKNOWN


def test_one_face_under_two_names_is_ambiguous(play, store, recogniser):
    fingerprint = recogniser.fingerprint
    store.save("double", store.faces("ann"), fingerprint, store.template(1, fingerprint))
    assert refusal(play(timed(visit(ANN)))) is Reason.AMBIGUOUS


def test_walking_past_opens_nothing_until_they_stop(play):
    def at(x):
        small = np.array([[0.7, 0, x], [0, 0.7, 60]])
        return cv2.warpAffine(drawn(ANN, 10), small, (640, 480), borderMode=cv2.BORDER_REPLICATE)

    walk = [at(x) for x in range(-120, 300, 40)]
    assert refusal(play(timed(walk))) is Reason.MOVING
    assert play(timed([*walk, at(285)])).decision.granted


@pytest.mark.parametrize(
    ("spoil", "explanation"),
    [
        (lambda picture: picture // 14, "too_dark: too dark, step into the light"),
        (lambda picture: cv2.GaussianBlur(picture, (0, 0), 7), "blurred: hold still"),
    ],
)
def test_a_poor_picture_gets_a_hint_and_is_no_match(play, spoil, explanation):
    outcome = play(timed([spoil(picture) for picture in visit(ANN)]))
    assert (outcome.relay, outcome.decision.explanation) == ([], explanation)


def test_a_door_does_not_go_on_with_a_deleted_store(pipeline, state):
    shutil.rmtree(state)
    with pytest.raises(FoveagateError, match="deleted or replaced"):
        pipeline.decide(Frame(drawn(ANN, 10), 0), 0, True)


def test_old_frames_and_a_stuck_clock_are_stale(pipeline):
    assert pipeline.decide(Frame(drawn(ANN, 10), 0), 5, True).reason is Reason.STALE
    reasons = [pipeline.decide(Frame(picture, 5), 5, True).reason for picture in visit(ANN, 4)]
    assert reasons == [Reason.TOO_FEW_FRAMES, *[Reason.STALE] * 3]


def test_a_removal_counts_even_on_the_last_frame(pipeline, state):
    *first, last = timed(visit(ANN, 3))
    assert {pipeline.decide(f, f.time, True).reason for f in first} == {Reason.TOO_FEW_FRAMES}
    removals.remove(Store(state), "ann")
    assert pipeline.decide(last, last.time, True).reason is Reason.UNKNOWN


def test_a_nearer_face_that_a_glance_misses_still_stops_the_grant(store, monkeypatch):
    recogniser = Recogniser()
    scan = recogniser.locator.faces

    def half_blind(picture, closer):
        return [face for face in scan(picture, closer) if closer == 1 or face.centre[0] < 320]

    monkeypatch.setattr(recogniser.locator, "faces", half_blind)
    behind = [cv2.resize(each, None, fx=0.75, fy=0.75)[:, 80:400] for each in visit(ANN, 9)]
    alone = [np.hstack([each, np.full_like(each, 120)]) for each in behind]
    both = [np.hstack([each, drawn(STRANGER, 0)[60:420, 160:480]]) for each in behind]
    cache = GalleryCache(store, recogniser)
    assert replay(timed(alone), DOOR, cache).frames == 3
    assert replay(timed(alone[:2] + both[2:]), DOOR, cache).relay == []
