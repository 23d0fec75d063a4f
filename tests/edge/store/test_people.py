import unicodedata
from contextlib import closing
from datetime import UTC, date, datetime

import pytest

from edge.access.rules import Group, Rules
from edge.admin.people.accounts import find
from edge.errors import InputError
from edge.store import erasures
from edge.store.audit import Action
from edge.store.events import Event, Filter
from edge.store.faces import Origin, StoredFace
from edge.store.names import digest
from edge.store.records import marks
from edge.store.snapshots import copy_store
from edge.store.store import Store
from edge.store.templates import Templates


@pytest.fixture
def store(state):
    opened = Store(state)
    yield opened
    opened.close()


def enrol(store, name, crop=b"face", origin=Origin.PHOTO):
    token = (
        found[0].person if (found := store.people.named(name)) else store.people.add(name)
    ).token
    store.faces.add(token, [StoredFace(0, crop, date(2030, 1, 1), origin, digest(b"photo" + crop))])
    Templates(store, "v1").put(token, b"template of " + crop, b"vector")
    return token


def everything_in(state):
    return b"".join(file.read_bytes() for file in state.rglob("*") if file.is_file())


def test_numbers_are_never_reused_and_each_change_raises_the_revision(store):
    ann = store.people.add("ann")
    store.people.remove(ann.token)
    bob = store.people.add("bob")
    assert (bob.number, store.revision()) == (2, 3)
    assert Templates(store, "v1").changes(1) == ([(bob, None)], [ann.token])


@pytest.mark.parametrize("other", ["zoë o'neil", "Zoë O\u2019Neil", "Zo\u200bë O'Neil\ufeff"])
def test_one_name_however_it_is_typed(store, other):
    person = store.people.add(unicodedata.normalize("NFD", "Zoë  O'Neil "))
    assert (person.name, find(store, other).person) == ("Zoë O'Neil", person)
    store.people.add(other)
    with pytest.raises(InputError, match="fits 2 people, so give number:1 or number:2"):
        find(store, other)


@pytest.mark.parametrize("name", ["", "  ", "\u200b", "a" * 101, "a\x1b[2J", "caf\udce9"])
def test_unusable_names(store, name):
    with pytest.raises(InputError):
        store.people.add(name)


def test_searching_and_sorting_ignore_accents_case_apostrophes_and_word_order(store):
    names = ["Émile", "Fay O\u2019Brien", "John Smith", "José Müller", "Łukasz", "Zed", "山田"]
    for number, name in enumerate(reversed(names)):
        store.people.add(name, member_id=f"00M{number}")
    assert [each.person.name for each in store.people.search("", 99)] == names
    searches = {"EMILE": 0, "obrien": 1, "smith, john": 2, "muller jose": 3, "lukasz": 4}
    for text, place in (searches | {"2": 5, "m1": 5, "山": 6}).items():
        assert [each.person.name for each in store.people.search(text, 9)] == [names[place]]
    assert [store.people.count(text) for text in ("jo", "%", "'", "\udce9")] == [2, 0, 0, 0]


def test_a_change_is_whole_or_absent_in_the_ledger_too(store, state):
    ann = store.people.add("ann")
    before = (state / "ledger").read_text()
    with pytest.raises(InputError), store.transaction():
        store.people.remove(ann.token)
        store.people.add("")
    assert (store.people.count(), store.revision(), (state / "ledger").read_text()) == (
        1,
        1,
        before,
    )


def test_removal_leaves_no_bytes_even_while_the_door_has_the_store_open(store, state):
    door, token = Store(state), enrol(store, "annabel", b"her face" * 2000)
    store.people.set_member_id(token, "M-4711")
    store.credentials.add_card(token, "987654321")
    store.credentials.set_pin(token, "her hash")
    store.audit.add("me", Action.NEW_PIN, token)
    store.events.add([Event(1.0, True, "card", token, 1)], 9)
    copy_store(state, state / "kept/before-upgrade")
    assert door.people.all()
    store.people.remove(token)
    left = everything_in(state)
    assert not [
        e for e in (b"her face", b"annabel", b"M-4711", b"987654321", b"her hash") if e in left
    ]
    rows = [*store.audit.all(), *store.events.all(Filter())]
    assert [(row.name, row.number) for row in rows] == [(None, 1)] * 2


def test_an_erasure_does_not_wait_for_a_reader_and_is_finished_later(store, state, monkeypatch):
    monkeypatch.setattr(erasures, "READER_SECONDS", 0)
    token, reader = enrol(store, "annabel", b"her face" * 2000), Store(state)
    with reader.snapshot():
        assert reader.people.all()
        store.people.remove(token)
        assert (store.erasures.pending(), b"her face" in everything_in(state)) == (True, True)
    assert reader.erasures.finish(0)
    assert (store.erasures.pending(), b"her face" in everything_in(state)) == (False, False)


@pytest.mark.parametrize("whole", [False, True])
def test_an_erased_photo_is_known_again_until_an_admin_enrols_it(store, whole):
    token, photo = enrol(store, "ann"), [marks.of_digest(digest(b"photoface"))]
    store.people.rename(token, "anne")
    store.people.remove(token) if whole else store.faces.erase(token, date(2030, 1, 1))
    known_by = photo, marks.of_name("Ann"), marks.of_name("Anne"), marks.of_name("bob")
    assert list(map(store.people.marked, known_by)) == [[token], [token], [token], []]
    enrol(store, "anne")
    assert store.people.marked(photo) == []


def test_a_misfiled_face_is_barred_for_that_person_alone(store, state):
    token = enrol(store, "ann")
    enrol(store, "ann", b"bob's face" * 99)
    copy_store(state, state / "kept/before-upgrade")
    store.faces.remove(token, store.faces.of(token)[1].id)
    photo = digest(b"photo" + b"bob's face" * 99)
    assert store.people.marked([marks.of_misfiled(token, photo)]) == [token]
    assert store.people.marked([marks.of_digest(photo)]) == []
    assert b"bob's face" not in everything_in(state)
    assert [face.crop for face in store.faces.of(token)] == [b"face"]


@pytest.mark.parametrize("credential", ["pin", "card"])
def test_what_a_credential_taught_goes_with_it(store, credential):
    token = enrol(store, "ann")
    store.credentials.set_pin(token, "first")
    store.credentials.add_card(token, "7")
    enrol(store, "ann", b"learned", Origin.LEARNED)
    assert (store.people.get(token).faces, len(store.faces.of(token))) == (1, 2)
    if credential == "pin":
        store.credentials.set_pin(token, "second")
    else:
        store.credentials.revoke_card("7")
    assert [face.crop for face in store.faces.of(token)] == [b"face"]
    assert [person.name for person in Templates(store, "v1").missing()] == ["ann"]


@pytest.mark.parametrize("column", ["template", "index_vector"])
def test_a_template_whose_end_is_zeroed_is_known_to_be_damaged(store, column):
    token, templates = enrol(store, "ann"), Templates(store, "v1")
    assert (templates.template(token), templates.damaged()) == (b"template of face", [])
    [(blob,)] = store.sql.execute(f"SELECT {column} FROM templates")
    store.sql.execute(f"UPDATE templates SET {column} = ?", [blob[:-2] + bytes(2)])
    [(person, vector)], _ = templates.changes(0)
    assert templates.damaged() == [person]
    assert {"template": templates.template(token), "index_vector": vector}[column] is None


def test_a_card_has_one_holder_and_a_group_with_members_stays(store):
    ann, bob = (store.people.add(name).token for name in ("ann", "bob"))
    store.credentials.add_card(ann, "7")
    with pytest.raises(InputError, match="belongs to ann"):
        store.credentials.add_card(bob, "7")
    store.groups.save(group := Group("a" * 32, "staff"))
    store.people.set(ann, groups=[group.token])
    with pytest.raises(InputError, match="still has members"):
        store.groups.remove(group.token)
    assert store.people.with_card("7").groups == (group,)


def test_another_stores_records_are_news_only_once(store, state, tmp_path):
    ann, bob, cy = (enrol(store, name, name.encode()) for name in ("ann", "bob", "cy"))
    copy_store(state, tmp_path / "behind")
    store.credentials.set_pin(ann, "new")
    store.people.set(ann, suspended=True)
    store.faces.erase(bob, date(2030, 1, 1))
    store.people.remove(cy)
    records = {subject: store.records.get(subject) for subject in store.records.digests()}
    with closing(Store(tmp_path / "behind")) as behind:
        assert [behind.records.merge(*each) for each in records.items()] == [True] * 3
        left = [(a.rules.suspended, a.pin_hash, a.faces) for a in behind.people.all()]
        assert left == [(True, "new", 1), (False, None, 0)]
        assert behind.records.digests() == store.records.digests()
        behind.people.set(ann, suspended=False)
        assert [behind.records.merge(*each) for each in records.items()] == [False] * 3
        assert not behind.people.get(ann).rules.suspended


def test_a_decision_outranks_a_record_from_a_clock_that_was_ahead(store, state):
    with closing(Store(state, clock=lambda: datetime(2090, 1, 1, tzinfo=UTC))) as ahead:
        token = ahead.people.add("ann", Rules(suspended=True)).token
    store.people.set(token, suspended=False)
    assert not store.people.get(token).rules.suspended
