from itertools import chain

import cv2
import numpy as np
import pytest
from people import ANN, BOB, RESIDENTS, STRANGER, drawn, timed, visit, write_video

from edge.access.reasons import Reason
from edge.config import Config, DoorConfig
from edge.door.pipeline import FacePipeline
from edge.errors import UsageError
from edge.hardware.frames import Frame
from edge.hardware.recordings import recorded_frames
from edge.recognition.crops import read_crop
from edge.recognition.gallery import Gallery, Match
from edge.vision.photos import people_in
from tools.protocols import forgeries
from tools.protocols.stills import numbered
from tools.protocols.visits import play, templates_of

DOOR = DoorConfig(policy="cmqe")


@pytest.fixture(scope="module")
def templates(photos, recogniser):
    return templates_of(people_in(photos), recogniser)


@pytest.fixture
def gallery(templates, recogniser):
    return Gallery(recogniser, templates)


@pytest.fixture
def pipeline(gallery, recogniser):
    return FacePipeline(Config(door=DOOR), recogniser, lambda: gallery)


@pytest.fixture
def ann(templates):
    return next(person for person in templates if person.name == "ann")


@pytest.fixture
def refusal(gallery):
    """The commonest reason for which these pictures name nobody."""

    def commonest(pictures):
        outcome = play(pictures, DOOR, gallery)
        assert (outcome.certain, outcome.with_pin) == (None, set())
        return outcome.issues.most_common(1)[0][0]

    return commonest


def watch(pipeline, pictures, **options):
    return [pipeline.observe(frame, frame.time, **options) for frame in timed(pictures)]


@pytest.mark.parametrize("name", RESIDENTS)
def test_a_resident_is_certain_from_the_third_frame(pipeline, name):
    seen = watch(pipeline, visit(RESIDENTS[name], 4))
    assert [each.issue for each in seen] == [*[Reason.TOO_FEW_FRAMES] * 2, None, None]
    face = seen[2].face
    assert (face.certain.name, face.likely[0].name, face.track) == (name, name, seen[0].track)
    assert (face.live, face.moved, read_crop(face.view()).shape) == (False, False, (288, 288, 3))


def test_a_policy_that_needs_liveness_is_refused_without_it(gallery, recogniser):
    with pytest.raises(UsageError, match="models install"):
        FacePipeline(Config(door=DoorConfig(policy="face")), recogniser, lambda: gallery)


def test_grey_frames_name_someone_enrolled_in_colour(gallery):
    grey = [picture[..., [2, 2, 2]].copy() for picture in visit(ANN)]
    assert play(grey, DOOR, gallery).alone == "ann"


def test_a_stranger_is_unknown_for_as_long_as_they_stay_and_delays_nobody(pipeline):
    seen = watch(pipeline, visit(STRANGER, 20) * 3 + visit(ANN, 3))
    assert {each.issue for each in seen[:60]} == {Reason.UNKNOWN}
    assert seen[-1].face.certain.name == "ann"


@pytest.mark.parametrize("loop", [1, 2])
def test_a_frozen_or_looping_picture_names_nobody(refusal, loop):
    assert refusal(visit(ANN, loop) * 20) is Reason.FROZEN


def test_nor_does_a_video_of_one_picture(refusal, tmp_path):
    video = write_video(tmp_path / "still.mp4", visit(ANN, 1) * 40)
    assert refusal(frame.picture for frame in recorded_frames(video)) is Reason.FROZEN


def test_nor_does_a_resident_in_the_distance(refusal):
    away = np.array([[0.35, 0, 200], [0, 0.35, 150]])
    assert refusal(cv2.warpAffine(each, away, (640, 480)) for each in visit(ANN)) is Reason.TOO_FAR


def test_nor_one_behind_a_stranger(refusal):
    pictures = [picture.copy() for picture in visit(STRANGER, 10)]
    for picture, behind in zip(pictures, visit(ANN, 10), strict=True):
        picture[:288, :180] = cv2.resize(behind, None, fx=0.6, fy=0.6)[:, 100:280]
    assert refusal(pictures) is Reason.UNKNOWN


def test_one_face_under_two_names_is_likely_for_both(gallery, templates, ann):
    gallery.put(numbered(9, "double"), templates[ann])
    outcome = play(visit(ANN), DOOR, gallery)
    assert (outcome.certain, outcome.with_pin) == (None, {"ann", "double"})


def test_a_cards_holder_is_found_where_the_search_misses_them(pipeline, gallery, ann, monkeypatch):
    def match(probe, security, among=None, whole=gallery.match):
        return whole(probe, security, among) if among else Match.nobody(Reason.UNKNOWN)

    monkeypatch.setattr(gallery, "match", match)
    seen = watch(pipeline, visit(BOB, 3) + visit(ANN, 3), holder=ann)
    assert [each.face and each.face.likely for each in seen] == [*[None] * 5, (ann,)]


def test_somebody_elses_card_does_not_delay_a_certain_face(pipeline, ann):
    face = watch(pipeline, visit(BOB, 3), holder=ann)[-1].face
    assert (face.certain.name, ann in face.likely) == ("bob", False)


def test_walking_past_names_nobody_until_they_stop(refusal, gallery):
    def at(x):
        small = np.array([[0.7, 0, x], [0, 0.7, 60]])
        return cv2.warpAffine(drawn(ANN, 10), small, (640, 480), borderMode=cv2.BORDER_REPLICATE)

    walk = [at(x) for x in range(-120, 300, 40)]
    assert refusal(walk) is Reason.MOVING
    assert play([*walk, at(285)], DOOR, gallery).alone == "ann"


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda picture: picture // 14, Reason.TOO_DARK),
        (lambda picture: cv2.GaussianBlur(picture, (0, 0), 7), Reason.BLURRED),
    ],
)
def test_a_poor_picture_gets_a_hint_and_is_no_match(refusal, spoil, reason):
    assert refusal(map(spoil, visit(ANN))) is reason


def test_old_frames_and_a_stuck_clock_are_stale(pipeline):
    assert pipeline.observe(Frame(drawn(ANN, 10), 0), 5).issue is Reason.STALE
    issues = [pipeline.observe(Frame(picture, 5), 5).issue for picture in visit(ANN, 4)]
    assert issues == [Reason.TOO_FEW_FRAMES, *[Reason.STALE] * 3]


def test_a_removal_counts_even_on_the_last_frame(pipeline, gallery, ann):
    assert {each.issue for each in watch(pipeline, visit(ANN, 2))} == {Reason.TOO_FEW_FRAMES}
    gallery.discard(ann.token)
    assert pipeline.observe(Frame(drawn(ANN, 12), 0.2), 0.2).issue is Reason.UNKNOWN


def test_a_nearer_face_that_comes_on_the_last_frame_still_counts(gallery):
    behind = [cv2.resize(each, None, fx=0.75, fy=0.75)[:, 80:400] for each in visit(ANN, 9)]
    alone = [np.hstack([each, np.full_like(each, 120)]) for each in behind]
    both = [np.hstack([each, drawn(STRANGER, i)[60:420, 160:480]]) for i, each in enumerate(behind)]
    assert play(alone, DOOR, gallery).seconds == 0.2
    assert play(alone[:2] + both[2:], DOOR, gallery).with_pin == set()


def test_nothing_is_learned_round_the_time_that_a_second_face_is_near(pipeline):
    def beside(picture, other=None):
        far = np.full((480, 300, 3), 120, np.uint8)
        if other is not None:
            far[:288] = cv2.resize(other, None, fx=0.6, fy=0.6)[:, 40:340]
        return np.hstack([picture[:, 100:540], far])

    def view(now, *pictures):
        return pipeline.observe(Frame(beside(*pictures), now), now).face.view

    watch(pipeline, map(beside, visit(ANN, 2)))
    before = view(0.2, drawn(ANN, 12))
    assert before()
    together, after = view(0.3, drawn(ANN, 13), drawn(BOB, 0)), view(0.4, drawn(ANN, 14))
    assert (before(), together(), after()) == (None, None, None)


def test_a_poster_does_not_hide_somebody_who_must_come_closer(pipeline):
    poster = drawn(STRANGER, 0)[:, 100:540]
    far = (forgeries.shrunk(picture, 0.42)[:, 170:470] for picture in visit(ANN, 6))
    scenes = forgeries.shaken((np.hstack([poster, each]) for each in far), np.random.default_rng(0))
    issues = [each.issue for each in watch(pipeline, scenes)]
    assert (Reason.TOO_FAR in issues[:4], issues[-1]) == (False, Reason.TOO_FAR)


def test_a_followed_face_gives_no_credential_and_the_next_resident_is_soon_judged(pipeline):
    seen = watch(pipeline, visit(ANN, 9) + visit(BOB, 6))
    assert [each.followed for each in seen[3:9]] == [seen[2].face] * 6
    assert [each.face.certain.name for each in seen if each.face] == ["ann", "bob"]


def test_a_poster_becomes_scenery_and_stays_so_after_someone_has_hidden_it(pipeline):
    wall = list(forgeries.shaken([drawn(STRANGER, 0)] * 22, np.random.default_rng(0)))
    frames = timed(chain(wall, visit(ANN, 3), wall[:2]), rate=2)
    seen = [pipeline.observe(frame, frame.time) for frame in frames]
    assert [each.track is None for each in seen] == [0] * 20 + [1] * 2 + [0] * 3 + [1] * 2
    assert seen[24].face.certain.name == "ann"
