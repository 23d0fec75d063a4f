from contextlib import closing

from edge.store import snapshots
from edge.store.snapshots import copy_store
from edge.store.store import Store
from edge.store.templates import Templates, adopt_templates


def test_only_the_templates_of_unchanged_faces_are_taken(store, tmp_path):
    ann, bob, cy = (each.person.token for each in store.people.all())
    copy_store(store.folder, tmp_path / "trial")
    with closing(Store(tmp_path / "trial")) as trial:
        for token in ann, bob, cy:
            Templates(trial, "new").put(token, token.encode(), b"vector")
        store.faces.remove(bob, store.faces.of(bob)[0].id)
        store.people.remove(cy)
        adopt_templates(store, trial)
    new = Templates(store, "new")
    assert [new.template(token) for token in (ann, bob, cy)] == [ann.encode(), None, None]
    assert [person.name for person in new.missing()] == ["bob"]
    assert new.without_index_vector() == []


def test_a_copy_is_of_one_moment_while_the_store_goes_on_changing(store, tmp_path, monkeypatch):
    names = (f"later {number}" for number in range(1000))
    monkeypatch.setattr(snapshots, "_SYNC_PAGES", 20)
    with monkeypatch.context() as patch:
        patch.setattr(snapshots.os, "fsync", lambda _: store.people.add(next(names)))
        copy_store(store.folder, tmp_path / "copy")
    with closing(Store(tmp_path / "copy")) as copy:
        copy.require_whole()
        assert copy.people.count() == 3 < store.people.count() - 1
