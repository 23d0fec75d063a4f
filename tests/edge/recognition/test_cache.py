from datetime import date

import pytest
from people import ANN, drawn

from edge.admin.people import accounts
from edge.errors import FoveagateError
from edge.recognition.gallery import SHORTLIST
from edge.recognition.stills import sight
from edge.store.templates import Templates
from edge.training.setups import gallery_cache, keep_template


def token(store, name):
    return accounts.find(store, name).person.token


@pytest.fixture(scope="module")
def probe(recogniser):
    return sight(drawn(ANN, 10), recogniser).probe


@pytest.fixture
def templates(store, recogniser):
    return Templates(store, recogniser.fingerprint)


def test_a_start_and_a_change_read_no_template_and_a_match_only_a_few(
    store, recogniser, templates, probe, monkeypatch
):
    bob = templates.template(token(store, "bob"))
    with store.transaction():
        for number in range(100):
            keep_template(store, recogniser, store.people.add(f"extra {number}").token, bob)
    reads, read = [], Templates.template
    monkeypatch.setattr(Templates, "template", lambda *a: reads.append(a) or read(*a))
    cache = gallery_cache(store, recogniser)
    store.people.remove(token(store, "cy"))
    assert (len(cache.gallery()), reads) == (102, [])
    assert cache.gallery().match(probe).certain.name == "ann"
    assert len(reads) == SHORTLIST


def test_it_follows_names_and_removals(store, recogniser, probe):
    cache = gallery_cache(store, recogniser)
    store.people.rename(token(store, "ann"), "dee")
    store.people.remove(token(store, "bob"))
    match = cache.gallery().match(probe)
    assert [candidate.person.name for candidate in match.candidates] == ["dee", "cy"]
    store.faces.erase(match.certain.token, date.today())
    assert [each.person.name for each in cache.gallery().match(probe).candidates] == ["cy"]


def test_someone_who_goes_after_the_gallery_was_read_is_not_named(store, recogniser, probe):
    gallery = gallery_cache(store, recogniser).gallery()
    store.people.remove(token(store, "ann"))
    match = gallery.match(probe)
    assert {candidate.person.name for candidate in match.candidates} == {"bob", "cy"}
    assert match.certain is None


def test_a_running_door_outlives_its_templates_but_not_its_set_up(store, recogniser, probe):
    cache = gallery_cache(store, recogniser)
    store.switch(recogniser.setup, "a newer version's")
    assert cache.gallery().match(probe).certain.name == "ann"
    store.switch("networks", "theirs")
    with pytest.raises(FoveagateError, match="start this command again"):
        cache.gallery()


@pytest.mark.parametrize("column", ["template", "index_vector"])
def test_a_damaged_template_is_trained_again(store, recogniser, probe, column):
    store.sql.execute(f"UPDATE templates SET {column} = zeroblob(length({column}))")
    assert gallery_cache(store, recogniser).gallery().match(probe).certain.name == "ann"


def test_a_running_door_trains_only_a_few_for_each_frame(store, recogniser, monkeypatch):
    monkeypatch.setattr("edge.recognition.cache.MAX_TRAINED", 1)
    cache = gallery_cache(store, recogniser)
    store.switch(recogniser.setup, "a backup's")
    for name in "ann", "bob", "cy":
        store.people.rename(token(store, name), f"{name} smith")
    assert [len(cache.gallery()) for _ in range(4)] == [1, 2, 3, 3]
    assert len(gallery_cache(store, recogniser).gallery()) == 3
