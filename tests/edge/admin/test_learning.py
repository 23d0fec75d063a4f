import threading
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial
from unittest.mock import Mock

import pytest
from people import ANN, BOB, STRANGER, drawn
from rig import wait_for

from edge.access.policy import Security
from edge.admin.people import accounts
from edge.config import Config, DoorConfig
from edge.door.learning import MAX_WAITING, Learner
from edge.recognition.learning import MAX_AGE_DAYS, MAX_LEARNED
from edge.recognition.stills import sight, sole_face
from edge.store.templates import Templates
from edge.training.learning import age_out, learn
from edge.training.setups import gallery_cache, keep_template, outdated

TODAY = date(2026, 5, 4)


@pytest.fixture(scope="module")
def probe(recogniser):
    return sight(drawn(ANN, 10), recogniser).probe


@pytest.fixture
def ann(store):
    person = accounts.find(store, "ann").person
    store.credentials.set_pin(person.token, "pin")
    store.credentials.add_card(person.token, "77")
    return person


@pytest.fixture
def eager(recogniser):
    """Nothing is certain to it, so that every view adds something."""
    copy = replace(recogniser)
    copy.calibration = replace(recogniser.calibration, certain={"standard": 1})
    return copy


@pytest.fixture
def teach(store, ann, eager):
    def run(shot=10, who=ANN, proof="pin", day=TODAY, recogniser=eager):
        gallery = gallery_cache(store, recogniser).gallery()
        crop = sole_face(drawn(who, shot), recogniser)
        return learn(store, gallery, Security.STANDARD, ann, crop, proof, day)

    return run


@pytest.fixture
def learned(store, ann):
    return lambda: [face.day for face in store.faces.of(ann.token) if face.learned]


def test_a_proved_face_adapts_the_template_and_a_new_pin_undoes_it(
    store, ann, teach, learned, eager, probe
):
    def score():
        return gallery_cache(store, eager).gallery().match(probe).candidates[0].score

    before = score()
    assert (teach(), teach(), teach(11, proof="77")) == (True, False, True)
    assert (learned(), outdated(store, eager)) == ([TODAY] * 2, [])
    assert score() > before
    store.credentials.set_pin(ann.token, "new")
    assert (learned(), score()) == ([], before)


def test_a_face_that_is_well_known_adds_nothing(teach, recogniser):
    assert not teach(shot=0, recogniser=recogniser)
    assert not teach(shot=10, recogniser=recogniser)


@pytest.mark.parametrize("who", [STRANGER, BOB])
def test_somebody_else_with_the_pin_teaches_nothing(teach, who):
    assert not any(teach(shot, who) for shot in range(10, 13))


def test_nor_does_a_pin_or_a_card_that_is_no_longer_theirs(teach):
    assert not teach(proof="the old pin")


def test_nor_a_twin_or_an_ambiguous_face(store, ann, teach, eager):
    double = store.people.add("double")
    template = Templates(store, eager.fingerprint).template(ann.token)
    keep_template(store, eager, double.token, template)
    assert not teach()
    store.people.remove(double.token)
    store.people.set_twins([ann.token, accounts.find(store, "bob").person.token])
    assert not teach()


def test_nor_anybody_without_consent_on_record(store, ann, teach):
    store.people.set(ann.token, consent=None)
    assert not teach()


def test_nor_a_covered_one(teach, monkeypatch):
    monkeypatch.setattr("edge.recognition.recogniser.illegibility", lambda *_: 1)
    assert not teach()


def test_learned_faces_cannot_lead_away_from_the_enrolled(store, ann, teach, eager):
    assert teach(10)
    template = Templates(store, eager.fingerprint).template(ann.token)
    crop = sole_face(drawn(ANN, 11), eager)
    enrolled, best = (x.item() for x in eager.similarity(eager.extract(crop)[:1], [template]))
    eager.calibration = replace(eager.calibration, learn={"standard": enrolled + 1e-4})
    assert best > enrolled
    assert not teach(11)


def test_they_are_few_displace_only_each_other_and_age_out(store, ann, teach, learned, eager):
    enrolled, days = (
        store.faces.of(ann.token),
        [TODAY + timedelta(n) for n in range(MAX_LEARNED + 2)],
    )
    assert all(teach(10 + n, day=day) for n, day in enumerate(days))
    assert learned() == days[2:]
    age_out(store, eager, days[-1] + timedelta(MAX_AGE_DAYS))
    assert (learned(), outdated(store, eager)) == (days[-1:], [])
    assert store.faces.enrolled(ann.token) == enrolled


@pytest.mark.parametrize(("setting", "kept"), [(True, 1), (False, 0)])
def test_offering_never_waits_and_can_be_turned_off(store, ann, eager, setting, kept):
    learner = Learner(store.folder, eager, Config(door=DoorConfig(learn=setting)))
    for _ in range(MAX_WAITING + 1):
        learner.offer(ann, lambda: sole_face(drawn(ANN, 10), eager), "pin", TODAY)
    assert learner.drain() == kept


def test_visits_are_timed_by_the_running_door_whatever_its_clock_says(
    store, ann, eager, monkeypatch
):
    monkeypatch.setattr("edge.door.learning.time", running := Mock())

    def started(hour):
        running.monotonic.return_value = hour * 3600
        return Learner(store.folder, eager, Config())

    def visit(learner, hour, shot, day):
        running.monotonic.return_value = hour * 3600
        learner.offer(ann, lambda: sole_face(drawn(ANN, shot), eager), "pin", day)
        assert learner.drain()

    learner = started(100)
    visit(learner, 100, 10, TODAY)
    visit(learner, 101, 11, TODAY + timedelta(30))
    visit(learner, 125, 12, None)
    visit(started(0), 2, 13, None)
    assert [face.hours for face in store.faces.learned(ann.token)] == [0, 1, 25, 27]


def test_recordings_are_timed_by_their_dates_and_midnight_makes_no_day(store, ann, eager):
    learner = Learner(store.folder, eager, Config())
    for shot, text in enumerate(["04 23:50", "05 00:10", "05 23:00", "06 09:00"], 10):
        moment = datetime.fromisoformat(f"2026-05-{text}")
        learner.offer(ann, partial(sole_face, drawn(ANN, shot), eager), "pin", moment.date())
        learner.drain(moment)
    assert [face.hours for face in store.faces.learned(ann.token)] == [0, 12, 12, 33]


def test_the_worker_learns_mends_and_outlives_a_failure(store, ann, eager, learned, monkeypatch):
    monkeypatch.setattr("edge.door.learning.MEND_SECONDS", 0)
    store.sql.execute("UPDATE templates SET checksum = 0")
    learner, stop = Learner(store.folder, eager, Config()), threading.Event()
    learner.offer(ann, lambda: b"no picture", "pin", TODAY)
    learner.offer(ann, lambda: sole_face(drawn(ANN, 10), eager), "pin", None)
    (worker := threading.Thread(target=learner.run, args=[stop])).start()
    try:
        wait_for(lambda: learned() == [None] and not outdated(store, eager, damaged_too=True))
    finally:
        stop.set()
        worker.join()
