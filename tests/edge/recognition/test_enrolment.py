import numpy as np
import pytest
from people import ANN, drawn

from edge.errors import InputError
from edge.recognition.calibration import Calibration
from edge.recognition.enrolment import enrol, outdated, rebuild
from edge.recognition.roster import Roster


def named(roster, recogniser):
    picture = drawn(ANN, 10)
    descriptors = recogniser.describe(picture, recogniser.locator.faces(picture)[0])
    return roster.gallery().match(descriptors).verdict.name


def test_a_template_is_at_most_32_kb(store, recogniser):
    assert 0 < len(store.template(1, recogniser.fingerprint)) <= 32_000


def test_another_versions_templates_are_rebuilt_from_the_faces(store, recogniser):
    original = store.template(1, recogniser.fingerprint)
    store.save("ann", [], "another version", bytes(32_000))
    assert named(Roster(store, recogniser), recogniser) == "ann"
    assert [entry.name for entry in outdated(store, recogniser)] == ["ann"]
    rebuild(store, recogniser, outdated(store, recogniser))
    assert store.template(1, recogniser.fingerprint) == original


def test_one_damaged_person_locks_nobody_else_out(store, recogniser, caplog):
    store.save("bob", [b"not a JPEG"], "another version", b"")
    rebuild(store, recogniser, outdated(store, recogniser))
    assert named(Roster(store, recogniser), recogniser) == "ann"
    assert "bob: an enrolment face is damaged" in caplog.text


def test_the_roster_reads_only_who_changed(store, recogniser, monkeypatch):
    roster, read, template = Roster(store, recogniser), [], store.template
    monkeypatch.setattr(store, "template", lambda id, key: read.append(id) or template(id, key))
    enrol(store, recogniser, "dee", store.faces("bob"))
    roster.gallery()
    assert read == [4]


def test_too_many_faces_change_nothing(store, recogniser):
    with pytest.raises(InputError, match="100 at most"):
        enrol(store, recogniser, "ann", [bytes([number]) for number in range(96)])
    assert len(store.faces("ann")) == 5


def test_enrolling_someone_never_lowers_the_bar():
    calibration = Calibration(floor=0, threshold=0.1, margin=0.02)
    likeness = np.random.default_rng(0).normal(0, 0.05, (200, 12))
    scores = np.array([calibration.scores(likeness[:, :n])[:, 0] for n in range(1, 13)])
    assert (scores[0] == likeness[:, 0]).all()
    assert (np.diff(scores, axis=0) <= 1e-12).all()
    assert (scores[-1] < scores[0]).mean() > 0.9
