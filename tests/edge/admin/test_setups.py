from contextlib import closing

from edge.admin.people import accounts
from edge.recognition.recogniser import Recogniser
from edge.store.store import Store
from edge.store.templates import Templates
from edge.training.setups import outdated, rebuild


def test_a_rebuild_mends_damaged_templates_and_missing_index_vectors(store, recogniser):
    def rows():
        return store.sql.execute("SELECT * FROM templates ORDER BY person").fetchall()

    before, templates = rows(), Templates(store, recogniser.fingerprint)
    ann, bob = (accounts.find(store, name).person for name in ("ann", "bob"))
    templates.put(bob.token, templates.template(bob.token), None)
    store.sql.execute("UPDATE templates SET template = x'00' WHERE person = ?", [ann.token])
    assert outdated(store, recogniser) == []
    assert rebuild(store, recogniser, outdated(store, recogniser, damaged_too=True)) == []
    assert rows() == before


def test_others_can_write_while_it_trains_and_their_change_counts(store, recogniser, monkeypatch):
    ann, train, sizes = accounts.find(store, "ann").person, Recogniser.train, []

    def train_while_a_face_is_removed(self, enrolled, learned=None):
        if learned is not None:  # the person's template, and not a single photo's
            sizes.append(len(enrolled))
            with closing(Store(store.folder, timeout=0)) as other, other.transaction():
                for face in other.faces.of(ann.token)[4:]:
                    other.faces.remove(ann.token, face.id)
        return train(self, enrolled)

    monkeypatch.setattr(Recogniser, "train", train_while_a_face_is_removed)
    rebuild(store, recogniser, [ann])
    assert sizes == [5, 4]
    assert outdated(store, recogniser) == []


def test_a_door_that_starts_meanwhile_does_not_undo_the_networks(store, recogniser):
    store.switch("networks", "theirs")
    rebuild(store, recogniser, [])
    assert store.setup() == "networks"
