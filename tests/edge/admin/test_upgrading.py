from contextlib import closing

from edge.admin.upgrading import adopt_templates
from edge.store.snapshots import copy_store
from edge.store.store import Store
from edge.store.templates import Templates


def test_only_the_templates_of_unchanged_faces_are_taken(store, tmp_path):
    ann, bob, cy = (each.person.token for each in store.people.all())
    copy_store(store.folder, tmp_path / "trial")
    with closing(Store(tmp_path / "trial")) as trial:
        for token in ann, bob, cy:
            Templates(trial, "new").put(token, token.encode(), b"vector")
        store.faces.put(bob, store.faces.of(bob)[1:])
        store.people.remove(cy)
        adopt_templates(store, trial)
    new = Templates(store, "new")
    assert [new.template(token) for token in (ann, bob, cy)] == [ann.encode(), None, None]
    assert [person.name for person in new.missing()] == ["bob"]
    assert new.without_index_vector() == []
