import cv2
import numpy as np
import pytest
from people import drawn

from edge.terminal import Problems
from tools.papers.attention.detection import SIDE, printed_skin, product_skin
from tools.papers.attention.features import Features
from tools.papers.attention.focuses import attend
from tools.papers.attention.gallery import judge
from tools.papers.attention.holistic import eccentricity, lengths
from tools.papers.attention.matching import procrustes, register, terms
from tools.papers.attention.saliency import normalise
from tools.papers.attention.snakes import snakes
from tools.papers.attention.study import study
from tools.papers.attention.table1 import measures
from tools.papers.attention.trials import PRODUCT_SKIN, try_photo
from tools.papers.people import survey

FEATURES = Features(np.array([66 + 80j, 126 + 80j]), 96 + 145j, 96 + 100j, np.array([120, 160]))


def signature_of(picture):
    return study(picture, product_skin(picture)).signature


def test_the_printed_detector_takes_the_cluster_nearest_its_colour():
    stripes = np.array([[(200, 60, 40), (150, 150, 200), (40, 200, 40)]], np.uint8)
    assert printed_skin(stripes).tolist() == [[False, True, False]]


def test_inhibition_favours_a_lone_peak_over_a_crowd():
    lone, crowd = np.zeros((2, SIDE, SIDE), np.float32)
    lone[96, 96] = crowd[::12, ::12] = 1
    lone, crowd = (normalise(cv2.GaussianBlur(each, (0, 0), 3)) for each in (lone, crowd))
    assert lone[96, 96] > 1 > 0.7 > crowd[96, 96]


def test_attention_goes_by_saliency_and_does_not_return():
    saliency = np.zeros((20, 20), np.float32)
    saliency[5, 5], saliency[5, 6], saliency[15, 2] = 3, 2, 1
    assert attend(saliency).places.tolist() == [5 + 5j, 2 + 15j]


def test_the_holistic_features_are_the_papers():
    assert lengths(FEATURES) == pytest.approx([96, 20, 60, 45, 65])
    assert eccentricity(FEATURES) == pytest.approx(66.14, abs=0.01)
    assert eccentricity(FEATURES._replace(axes=FEATURES.axes[::-1])) < 0


def test_a_snake_closes_on_the_lips():
    picture = np.full((SIDE, SIDE, 3), 200, np.uint8)
    cv2.ellipse(picture, ((96, 145), (54, 20), 0), (60, 60, 60), cv2.FILLED)
    lips = snakes(picture, FEATURES)[-1]
    assert (np.ptp(lips.real), np.ptp(lips.imag)) == pytest.approx((54, 20), abs=3)


def test_procrustes_recovers_a_similarity():
    places = np.array([0, 3, 1 + 2j, 5j])
    assert procrustes(places, (1 + 0.5j) * places + 7j) == pytest.approx((1 + 0.5j, 7j))


def test_a_match_survives_turning_and_scaling():
    matrix = cv2.getRotationMatrix2D((320, 240), 12, 0.7)
    moved = cv2.warpAffine(drawn(1, 0), matrix, (640, 480), borderMode=cv2.BORDER_REPLICATE)
    probe, model, other = map(signature_of, (moved, drawn(1, 0), drawn(2, 0)))
    assert np.angle(register(probe, model)[0], deg=True) == pytest.approx(12, abs=1)
    assert (terms(probe, model) > terms(probe, other)).all()


def test_each_half_is_judged_by_the_other_halfs_weights():
    """T1 alone tells the first half apart and T2 the second, so honest weights fail on both."""
    people = np.arange(20)
    table = np.random.default_rng(0).random((20, 20, 3))
    table[people, people] = 0
    table[people, people, people // 10] = 5
    assert judge(table, people, people).named.sum() == 0
    table[people, people, 1 - people // 10] += 5
    assert judge(table, people, people).named.all()


def test_the_best_fit_names_nobody_under_the_threshold():
    people = np.arange(20)
    table = np.random.default_rng(0).random((20, 20, 3)) + 5 * np.eye(20)[..., None]
    table[0] /= 100
    verdicts = judge(table, people, people)
    assert verdicts.first.all()
    assert verdicts.named.tolist() == [False] + [True] * 19


@pytest.mark.slow
def test_a_part_of_london_reaches_the_papers_rates(shared, tmp_path):
    for person in sorted((shared / "faces/london").iterdir())[-34:]:
        (tmp_path / person.name).symlink_to(person)
    people = survey(tmp_path, Problems()).photos.values()
    trials = [try_photo(PRODUCT_SKIN, photo) for photos in people for photo in photos]
    who, probing = np.divmod(np.arange(len(trials)), 2)
    rates = {k: x[counted].mean() for k, (x, counted) in measures(trials, who, probing > 0).items()}
    assert rates["features found"] >= 0.93
    assert rates["foa"] >= 0.939
