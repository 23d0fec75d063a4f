import pytest
from people import ANN, drawn

from edge.admin.people import accounts
from edge.store.faces import StoredFace
from edge.store.templates import Templates
from edge.training.setups import gallery_cache, outdated, rebuild


@pytest.fixture
def ann(store):
    return accounts.find(store, "ann").person


@pytest.fixture
def templates(store, recogniser):
    return Templates(store, recogniser.fingerprint)


def named(store, recogniser):
    picture = drawn(ANN, 10)
    probe = recogniser.describe(picture, recogniser.detector.faces(picture)[0])
    return gallery_cache(store, recogniser).gallery().match(probe).certain


def test_an_enrolled_template_is_at_most_32_kb(templates, ann):
    assert 0 < len(templates.template(ann.token)) <= 32 << 10


def test_another_versions_templates_are_rebuilt_from_the_faces(store, recogniser, templates, ann):
    original = templates.template(ann.token)
    store.sql.execute("UPDATE templates SET fingerprint = 'old' WHERE person = ?", [ann.token])
    assert [named(store, recogniser)] == outdated(store, recogniser) == [ann]
    rebuild(store, recogniser, outdated(store, recogniser))
    assert templates.template(ann.token) == original


def test_damaged_faces_are_named_and_lock_nobody_else_out(store, recogniser, ann, caplog):
    for person in ann, store.people.add("dee"):
        store.faces.add(person.token, [StoredFace(0, b"not a JPEG", None, "photo")])
    doubts = rebuild(store, recogniser, outdated(store, recogniser))
    assert doubts == [f"{name}: 1 of their faces are damaged" for name in ("ann", "dee")]
    assert named(store, recogniser) == ann
    assert "number 4: their faces are damaged" in caplog.text
