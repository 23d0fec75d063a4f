from dataclasses import replace

import numpy as np
import pytest
from people import ANN, drawn

from edge.access.decision import Person, Reason
from edge.access.policy import Security
from edge.recognition.calibration import Calibration
from edge.recognition.gallery import Gallery
from edge.recognition.recogniser import Recogniser
from edge.recognition.stills import sight

CALIBRATION = Calibration(0, 0.5, surcharge=0.05, growth=0.01, thresholds={}, margin=0, kinship=0)


@pytest.mark.parametrize(
    ("rivals", "score"),
    [
        ([], 0.25),
        ([-0.2] * 20, 0.3),
        ([0.1] * 20, 0.25),
        ([0.06] + [0] * 20, 0.29),
        ([0] * 255, 0.28),
    ],
    ids=["tiny door", "far rivals earn nothing", "a crowd", "one rival", "large door"],
)
def test_the_bar_follows_the_rivals_and_their_number(rivals, score):
    assert CALIBRATION.scores(np.array([0.3, *rivals]))[0] == pytest.approx(score)


def test_a_score_just_short_of_its_level_names_nobody(store):
    recogniser, ann = Recogniser(), Person(1, "ann")
    gallery = Gallery(recogniser, {ann: store.template(1, recogniser.fingerprint)})
    probe = sight(drawn(ANN, 10), recogniser).probe
    score, shipped = gallery.match(probe).candidates[0].score, recogniser.calibration
    assert shipped.thresholds["strict"] > shipped.thresholds["standard"]
    recogniser.calibration = replace(
        shipped, thresholds={"standard": score, "strict": score + 1e-6}
    )
    assert [gallery.match(probe, level).verdict for level in Security] == [ann, Reason.UNKNOWN]


def test_people_on_different_shelves_keep_their_own_scores(store, recogniser):
    ann, bob, cy = (store.template(person, recogniser.fingerprint) for person in (1, 2, 3))
    probe = sight(drawn(ANN, 10), recogniser).probe
    gallery = Gallery(recogniser, {Person(900, "ann"): ann, Person(3, "bob"): bob})
    assert gallery.match(probe).verdict.name == "ann"
    gallery.replace({Person(900, "cy"): cy, Person(3, "bob"): bob})
    assert gallery.match(probe).verdict is Reason.UNKNOWN
