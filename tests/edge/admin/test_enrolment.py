import pytest
from people import ANN, drawn

from edge.admin.enrolment import enrol
from edge.admin.setups import outdated, rebuild
from edge.errors import InputError
from edge.recognition.cache import GalleryCache
from edge.store.templates import Templates


def named(cache, recogniser):
    picture = drawn(ANN, 10)
    descriptors = recogniser.describe(picture, recogniser.locator.faces(picture)[0])
    return cache.gallery().match(descriptors).verdict.name


def test_a_template_is_at_most_32_kb(store, recogniser):
    assert 0 < len(store.template(1, recogniser.fingerprint)) <= 32_000


def test_another_versions_templates_are_rebuilt_from_the_faces(store, recogniser):
    original = store.template(1, recogniser.fingerprint)
    store.save("ann", [], "another version", bytes(32_000))
    assert named(GalleryCache(store, recogniser), recogniser) == "ann"
    assert [entry.name for entry in outdated(store, recogniser)] == ["ann"]
    rebuild(store, recogniser, outdated(store, recogniser))
    assert store.template(1, recogniser.fingerprint) == original


def test_damaged_faces_are_named_and_lock_nobody_else_out(store, recogniser, caplog):
    for name in "ann", "dee":
        store.save(name, [b"not a JPEG"], "another version", b"")
    doubts = rebuild(store, recogniser, outdated(store, recogniser))
    assert doubts == [f"{name}: 1 of their faces are damaged" for name in ("ann", "dee")]
    assert named(GalleryCache(store, recogniser), recogniser) == "ann"
    assert "dee: their faces are damaged" in caplog.text


def test_the_roster_reads_only_who_changed(store, recogniser, monkeypatch):
    cache, read, template = GalleryCache(store, recogniser), [], Templates.of
    monkeypatch.setattr(Templates, "of", lambda *both: read.append(both[1].id) or template(*both))
    store.save("dee", store.faces("bob"), recogniser.fingerprint, bytes(32_000))
    cache.gallery()
    assert read == [4]


def test_too_many_faces_change_nothing(store, recogniser):
    with pytest.raises(InputError, match="100 at most"):
        enrol(GalleryCache(store, recogniser), "ann", {bytes([n]): "" for n in range(96)}, print)
    assert len(store.faces("ann")) == 5
