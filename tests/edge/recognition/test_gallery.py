from dataclasses import replace

import numpy as np
import pytest
from people import ANN, drawn

from edge.access.decision import Person, Reason
from edge.access.policy import Security
from edge.cmqe.vectors import quantise, unit
from edge.recognition.calibration import Calibration
from edge.recognition.gallery import Gallery
from edge.recognition.index import SHELF, Sketches
from edge.recognition.recogniser import Recogniser
from edge.recognition.stills import sight

CALIBRATION = Calibration(
    0, 0.5, surcharge=0.05, growth=0.01, thresholds={}, margin=0, same_person_threshold=0
)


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


def test_a_replaced_template_names_its_new_owner_alone(store, recogniser):
    ann, bob, cy = (store.template(person, recogniser.fingerprint) for person in (1, 2, 3))
    probe = sight(drawn(ANN, 10), recogniser).probe
    gallery = Gallery(recogniser, {Person(900, "ann"): ann, Person(3, "bob"): bob})
    assert gallery.match(probe).verdict.name == "ann"
    gallery.replace({Person(900, "cy"): cy, Person(3, "bob"): bob})
    assert gallery.match(probe).verdict is Reason.UNKNOWN


@pytest.fixture(scope="module")
def look_alikes(recogniser):
    """A probe, its own person, and 100 rivals who are all a little like it."""
    probe, random = sight(drawn(ANN, 10), recogniser).probe, np.random.default_rng(0)
    soms = unit(recogniser.model.train([probe.descriptors]))
    noises = [0.08, *random.uniform(0.3, 0.35, 100)]
    return probe, {
        Person(number, f"{number}"): quantise(soms + random.normal(0, noise, soms.shape)).tobytes()
        for number, noise in enumerate(noises)
    }


def test_rivals_off_the_shortlist_still_raise_the_bar(look_alikes):
    recogniser, (probe, templates) = Recogniser(), look_alikes
    gallery, shipped = Gallery(recogniser, templates), recogniser.calibration
    exact = gallery.match(probe, shortlist=len(gallery)).candidates[0].score
    assert gallery.match(probe).candidates[0].score > exact + 1e-4  # so some were left off
    verdicts = []
    for threshold in exact - 1e-5, exact + 1e-5:
        recogniser.calibration = replace(shipped, thresholds={"standard": threshold})
        verdicts.append(gallery.match(probe).verdict)
    assert verdicts == [Person(0, "0"), Reason.UNKNOWN]


def test_a_double_among_many_makes_a_face_ambiguous(look_alikes, recogniser):
    probe, templates = look_alikes
    gallery = Gallery(recogniser, templates | {Person(500, "double"): templates[Person(0, "0")]})
    assert gallery.match(probe).verdict is Reason.AMBIGUOUS


def test_sketches_stay_with_their_people_across_shelves():
    sketches = Sketches(1)
    for number in range(SHELF + 2):
        sketches.put(Person(number, ""), bytes([number % 100]))
    for number in 5, SHELF, 7, 7:
        sketches.discard(number)
    sketches.put(Person(9, "renamed"), bytes([9]))
    assert {each.id for each in sketches.people} == set(range(SHELF + 2)) - {5, 7, SHELF}
    assert (sketches @ np.ones(1)).tolist() == [each.id % 100 for each in sketches.people]
