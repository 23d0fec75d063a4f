import pytest
from people import ANN, drawn

from edge.access.decision import Reason
from edge.admin.setups import keep_template, outdated, rebuild
from edge.errors import FoveagateError
from edge.recognition.cache import GalleryCache
from edge.recognition.gallery import SHORTLIST
from edge.recognition.stills import sight
from edge.store import removals
from edge.store.templates import Templates


@pytest.fixture
def probe(recogniser):
    return sight(drawn(ANN, 10), recogniser).probe


@pytest.fixture
def reads(monkeypatch):
    """Whose templates have been read from the store."""
    names, read = [], Templates.of
    monkeypatch.setattr(Templates, "of", lambda *a: names.append(a[1].name) or read(*a))
    return names


def test_a_start_and_a_change_read_no_template_and_a_match_only_a_few(
    store, recogniser, probe, reads
):
    bob = store.template(2, recogniser.fingerprint)
    with store.transaction():
        for number in range(100):
            store.add(f"extra {number}")
            keep_template(store, recogniser, f"extra {number}", bob)
    cache = GalleryCache(store, recogniser)
    removals.remove(store, "cy")
    assert (len(cache.gallery()), reads) == (102, [])
    assert cache.gallery().match(probe).verdict.name == "ann"
    assert len(reads) == SHORTLIST


def test_people_keep_their_names_when_others_leave(store, recogniser, probe):
    cache = GalleryCache(store, recogniser)
    template = store.template(1, recogniser.fingerprint)
    removals.remove(store, "ann")
    assert cache.gallery().match(probe).verdict is Reason.UNKNOWN
    store.save("dee", [], recogniser.fingerprint, template)
    removals.remove(store, "bob")
    match = cache.gallery().match(probe)
    assert [candidate.person.name for candidate in match.candidates] == ["dee", "cy"]
    assert match.verdict.name == "dee"


@pytest.mark.parametrize("change", ["DELETE FROM people", "UPDATE people SET name = 'eve'"])
def test_someone_who_goes_after_the_gallery_was_read_is_not_named(store, recogniser, probe, change):
    gallery = GalleryCache(store, recogniser).gallery()
    store.sql.execute(f"{change} WHERE id = 1")
    match = gallery.match(probe)
    assert match.verdict is Reason.UNKNOWN
    assert {candidate.person.name for candidate in match.candidates} == {"bob", "cy"}


def test_a_running_door_outlives_its_templates(store, recogniser, probe):
    cache = GalleryCache(store, recogniser)
    store.switch(recogniser.setup, "a newer version's")
    assert cache.gallery().match(probe).verdict.name == "ann"


def test_a_running_door_does_not_stop_to_train_a_whole_gallery(store, recogniser, monkeypatch):
    monkeypatch.setattr("edge.recognition.cache.MAX_TRAINED", 1)
    cache = GalleryCache(store, recogniser)
    store.switch(recogniser.setup, "a backup's")
    store.sql.execute("UPDATE people SET revision = ?", [store.raise_revision()])
    with pytest.raises(FoveagateError, match="yet to be rebuilt"):
        cache.gallery()
    assert len(GalleryCache(store, recogniser).gallery()) == 3


def test_a_sketch_goes_with_its_template_and_a_rebuild_brings_it_back(store, recogniser):
    def sketches():
        return store.sql.execute("SELECT person, sketch FROM sketches ORDER BY person").fetchall()

    ann, _, cy = sketches()
    removals.remove(store, "bob")
    store.add_template("cy", recogniser.fingerprint, store.template(3, recogniser.fingerprint))
    assert sketches() == [ann]
    rebuild(store, recogniser, outdated(store, recogniser))
    assert sketches() == [ann, cy]
