import json
import shutil
import zipfile

import pytest
from people import BOB, STRANGER, drawn, write

from edge.admin.people import accounts
from edge.recognition.recogniser import Recogniser
from edge.store.store import Store
from edge.store.templates import Templates
from tools import build_gallery


@pytest.fixture(scope="module")
def gallery(photos, tmp_path_factory):
    path = tmp_path_factory.mktemp("gallery") / "people.gallery"
    assert build_gallery.main([str(photos), str(path)]) == 0
    return path


def altered(gallery, path, members=(), **manifest):
    with zipfile.ZipFile(gallery) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        content = {name: old.read(name) for name in old.namelist()} | dict(members)
        content["gallery.json"] = json.dumps(json.loads(content["gallery.json"]) | manifest)
        for name, data in content.items():
            new.writestr(name, data)
    return path


def test_import_takes_the_trained_arrays_and_twice_is_once(
    foveagate, gallery, state, recogniser, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr("edge.admin.enrolment.batch.odd_ones_out", lambda *_: set())
        patch.delattr(Recogniser, "train")
        assert foveagate("import", gallery).status == foveagate("import", gallery).status == 0
    store = Store(state)
    assert [(entry.person.name, entry.faces) for entry in store.people.all()] == [
        (name, 5) for name in ("ann", "bob", "cy")
    ]
    bob = accounts.find(store, "bob").person.token
    trained_here = recogniser.train_stored(store.faces.of(bob))
    assert Templates(store, recogniser.fingerprint).template(bob) == trained_here
    assert gallery.stat().st_mode & 0o077 == 0


def test_another_versions_gallery_is_trained_again(foveagate, gallery, tmp_path):
    old = altered(gallery, tmp_path / "old", {"1/soms.int8": bytes(32_000)}, fingerprint="old")
    assert foveagate("import", old).status == 0
    (photo,) = write(tmp_path / "p", [drawn(BOB, 10)])
    assert foveagate("identify", "--json", photo).records[0]["person"] == "bob"


def test_import_keeps_the_faces_that_the_door_has(foveagate, gallery, tmp_path):
    foveagate("enrol", "bob", *write(tmp_path / "p", [drawn(BOB, 10)]))
    foveagate("import", gallery)
    assert {"name": "bob", "faces": 6} in foveagate("people", "--json").records


def test_a_removed_person_comes_back_only_when_enrolled_by_name(foveagate, gallery, photos):
    foveagate("import", gallery)
    foveagate("remove", "BOB")
    for done in foveagate("import", gallery), foveagate("enrol", "--from", photos):
        assert (done.status, "bob: left out" in done.err) == (1, True)
    assert [record["name"] for record in foveagate("people", "--json").records] == ["ann", "cy"]
    assert foveagate("enrol", "bob", photos / "bob").status == 0
    assert foveagate("import", gallery).status == foveagate("remove", "bob").status == 0


def test_a_bad_file_is_named_and_changes_nothing(foveagate, gallery, tmp_path, state):
    (tmp_path / "cut").write_bytes(gallery.read_bytes()[:100_000])
    flipped = bytearray(gallery.read_bytes())
    flipped[-20_000] ^= 1
    (tmp_path / "flipped").write_bytes(flipped)
    causes = {
        tmp_path / "missing": "No such file",
        tmp_path / "cut": "cut off",
        tmp_path / "flipped": "unreadable",
        altered(gallery, tmp_path / "newer", format=2): "newer Foveagate",
        altered(gallery, tmp_path / "list", people=3): "damaged gallery",
        altered(gallery, tmp_path / "face", {"2/4.jpg": b"text"}): "face is damaged",
        altered(gallery, tmp_path / "bomb", {"2/4.jpg": bytes(50 << 20)}): "larger than",
    }
    for file, cause in causes.items():
        done = foveagate("import", file)
        assert (done.status, str(file) in done.err, cause in done.err) == (1, True, True)
    assert not state.exists()


def test_a_file_that_is_no_gallery_is_never_overwritten(photos, tmp_path):
    (tmp_path / "precious.jpg").write_text("a photo")
    assert build_gallery.main([str(photos), str(tmp_path / "precious.jpg")]) == 1
    assert (tmp_path / "precious.jpg").read_text() == "a photo"


def test_a_failed_build_keeps_the_last_gallery(gallery, tmp_path):
    (tmp_path / "people/ann").mkdir(parents=True)
    (tmp_path / "people/ann/a.jpg").write_text("hello")
    (tmp_path / "out").write_bytes(gallery.read_bytes())
    assert build_gallery.main([str(tmp_path / "people"), str(tmp_path / "out")]) == 1
    assert (tmp_path / "out").read_bytes() == gallery.read_bytes()


def test_a_namesake_in_a_gallery_is_another_person(foveagate, gallery, tmp_path):
    foveagate("enrol", "Bob", *write(tmp_path / "p", [drawn(STRANGER, n) for n in range(2)]))
    done = foveagate("import", gallery)
    assert (done.status, "Bob: left out, because another person" in done.err) == (1, True)
    assert {"name": "Bob", "faces": 2} in foveagate("people", "--json").records


def test_a_gallery_knows_its_photos_whatever_the_detector(
    foveagate, gallery, photos, state, tmp_path
):
    foveagate("import", gallery)
    store = Store(state)
    store.sql.execute("UPDATE faces SET digest = randomblob(32)")
    foveagate("remove", "bob")
    shutil.copytree(photos / "bob", tmp_path / "p/Robert")
    assert "Robert: left out" in foveagate("enrol", "--from", tmp_path / "p").err


def test_a_released_gallery_opens_whole(foveagate, root):
    sample = root / "tests/samples/gallery-1.zip"
    with zipfile.ZipFile(sample) as archive:
        listed = json.loads(archive.read("gallery.json"))["people"]
    assert foveagate("import", sample).status == 0
    assert sorted(foveagate("people", "--json").records, key=str) == sorted(listed, key=str)
