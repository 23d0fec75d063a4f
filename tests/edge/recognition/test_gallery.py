from dataclasses import replace

import numpy as np
import pytest
from people import ANN, drawn

from edge.access.policy import Security
from edge.access.reasons import Reason
from edge.cmqe.vectors import unit
from edge.recognition.gallery import MAX_LIKELY, SHORTLIST, Gallery
from edge.recognition.index import BLOCK, Index
from edge.recognition.matchers import EmbeddingMatcher
from edge.recognition.recogniser import Learned, Probe
from edge.recognition.stills import sight
from tools.protocols.stills import numbered

AXES = np.eye(128, dtype=np.float32)


@pytest.fixture(scope="module")
def probe(recogniser):
    return sight(drawn(ANN, 10), recogniser).probe


@pytest.fixture(scope="module")
def bench(recogniser, probe):
    """The networks' scoring, on embeddings that lie at chosen cosines from the probe's."""
    scorer = replace(recogniser, verifier=EmbeddingMatcher(None, None))
    unlike = -probe.descriptors  # so that CMQE adds nothing

    def face(cosine, axis, descriptors=unlike):
        embedding = cosine * AXES[0] + np.sqrt(1 - cosine**2) * AXES[1 + axis % 127]
        return [Probe(descriptors, 1, embedding)]

    class Bench:
        visitor = probe._replace(embedding=AXES[0])

        def template(self, cosine, axis=0, learned=(), days=2, **more):
            visits = [Learned(face(c, 9), 24 * day) for c in learned for day in range(days)]
            return scorer.train([face(cosine, axis, **more)], visits)

        def gallery(self, *cosines):
            return Gallery(
                scorer, {numbered(i): self.template(c, i) for i, c in enumerate(cosines)}
            )

        def match(self, gallery, *more, **options):
            match = gallery.match(self.visitor, *more, **options)
            certain = match.certain and match.certain.number
            return certain, [each.number for each in match.likely], match.reason

    return Bench()


@pytest.mark.parametrize(
    ("cosines", "security", "expected"),
    [
        ([], "standard", (None, [], "unknown")),
        ([0.1, 0.45], "standard", (None, [], "unknown")),
        ([0.1, 0.47], "standard", (None, [1], "pin_needed")),
        ([0.59], "standard", (None, [0], "pin_needed")),
        ([0.1, 0.61], "standard", (1, [1], "recognised")),
        ([0.5, 0.7], "standard", (1, [1, 0], "recognised")),
        ([0.57, 0.62], "standard", (None, [1, 0], "ambiguous")),
        ([0.8, 0.83], "standard", (None, [1, 0], "ambiguous")),
        ([0.55], "strict", (None, [], "unknown")),
        ([0.65], "strict", (None, [0], "pin_needed")),
        ([0.67], "strict", (0, [0], "recognised")),
    ],
)
def test_the_two_levels(bench, cosines, security, expected):
    assert bench.match(bench.gallery(*cosines), Security(security)) == expected


def test_only_a_few_are_likely_but_a_card_holder_is_checked_alone(bench):
    gallery = bench.gallery(*np.linspace(0.58, 0.48, SHORTLIST + 2), 0.3)
    assert bench.match(gallery)[1] == list(range(MAX_LIKELY))
    last = SHORTLIST + 1
    assert bench.match(gallery, among=numbered(last)) == (None, [last], "pin_needed")
    for nobody in last + 1, 999:
        assert bench.match(gallery, among=numbered(nobody)) == (None, [], "unknown")
    assert bench.match(bench.gallery(0.9), among=numbered(0))[0] is None


def test_twins_are_likely_together_and_never_certain(bench):
    gallery = bench.gallery(*[0.3] * 2 * SHORTLIST)
    gallery.put(numbered(50)._replace(twin=7), bench.template(0.9))
    gallery.put(numbered(51)._replace(twin=7), bench.template(0))  # far off the shortlist
    assert bench.match(gallery) == (None, [50, 51], "pin_needed")
    gallery.discard(numbered(51).token)
    assert bench.match(gallery) == (None, [50], "pin_needed")


def test_a_large_gallery_raises_the_certain_level_alone(bench):
    gallery, nobody = bench.gallery(0.62, 0.47), bench.template(0.1)
    assert bench.match(gallery) == (0, [0, 1], "recognised")
    for number in range(2, BLOCK + 9):
        gallery.put(numbered(number), nobody)
    assert bench.match(gallery) == (None, [0, 1], "pin_needed")


def test_cmqe_may_add_to_the_cosine_and_never_subtracts(bench, probe):
    def score(**more):
        gallery = bench.gallery()
        gallery.put(numbered(0), bench.template(0.5, **more))
        return gallery.match(bench.visitor).candidates[0].score

    assert score() == pytest.approx(0.5, abs=0.005)
    assert score(descriptors=probe.descriptors) > score() + 0.01


@pytest.mark.parametrize(
    ("enrolled", "learned", "expected"),
    [(0.4, 0.9, (0, [0], "recognised")), (0.4, 0.62, (None, [], "unknown"))],
)
def test_a_learned_look_makes_certain_and_is_no_second_way_to_a_pin(
    bench, enrolled, learned, expected
):
    gallery = bench.gallery()
    gallery.put(numbered(0), bench.template(enrolled, learned=[0.1, learned]))
    assert bench.match(gallery) == expected


@pytest.mark.parametrize(
    ("people", "security", "counts"),
    [(256, "standard", True), (1024, "standard", False), (1, "strict", False)],
)
def test_a_learned_face_needs_more_support_wherever_certain_is_higher(
    bench, people, security, counts
):
    gallery = bench.gallery()
    other = bench.template(0)
    for number in range(1, people):
        gallery.put(numbered(number), other)
    gallery.put(numbered(0), bench.template(0.63, learned=[1], days=1))
    score = gallery.match(bench.visitor, security).candidates[0].score
    assert score == pytest.approx(0.85 if counts else 0.63, abs=0.01)


def test_a_probe_that_is_not_a_number_names_nobody(bench):
    match = bench.gallery(0.9).match(bench.visitor._replace(embedding=AXES[0] * np.nan))
    assert (match.likely, match.reason) == ((), Reason.UNKNOWN)


@pytest.mark.parametrize(
    ("rivals", "score"),
    [([], 0.25), ([-0.2] * 20, 0.3), ([0.1] * 20, 0.25), ([0.06] + [0] * 20, 0.29)],
    ids=["tiny door", "far rivals earn nothing", "a crowd", "one rival"],
)
def test_cmqes_score_allows_for_a_shared_light(recogniser, rivals, score):
    calibration = replace(recogniser.calibration, crowd_weight=0.5, surcharge=0.05)
    assert calibration.scores(np.array([0.3, *rivals]))[0] == pytest.approx(score)


def test_index_vectors_stay_with_their_people_across_blocks():
    index = Index(16)
    vectors = np.random.default_rng(0).integers(-127, 127, (BLOCK + 2, 16), np.int8)
    for number, vector in enumerate(vectors):
        index.put(numbered(number), vector.tobytes())
    for number in 5, BLOCK, 7, 7:
        index.discard(numbered(number).token)
    index.put(numbered(9, "renamed"), vectors[9].tobytes())
    found = [index.nearest(unit(vector), 1)[0] for vector in vectors]
    assert [n for n, person in enumerate(found) if person.number != n] == [5, 7, BLOCK]
    assert (len(index), found[9].name) == (BLOCK - 1, "renamed")
