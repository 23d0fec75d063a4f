import cv2
import numpy as np
import pytest
from people import ANN, BOB, drawn, write


def test_bad_photos_get_a_line_each_and_the_rest_are_enrolled(foveagate, tmp_path):
    pair = np.hstack([drawn(ANN, 1)[:, 140:500], drawn(BOB, 1)[:, 140:500]])
    good, blank, two = write(tmp_path / "p", [drawn(ANN, 0), np.zeros_like(pair), pair])
    (text := tmp_path / "notes.jpg").write_text("hello")
    done = foveagate("enrol", "ann", blank, two, text, good)
    assert done.status == 1
    assert done.err.splitlines() == [
        f"{blank}: no face found",
        f"{two}: two faces of similar size; crop the photo to one",
        f"{text}: not an image",
    ]
    assert foveagate("people", "--json").records == [{"name": "ann", "faces": 1}]


def test_more_faces_join_a_person_and_repeats_do_not(foveagate, store, photos, tmp_path):
    (new,) = write(tmp_path / "p", [drawn(ANN, 7)])
    assert foveagate("enroll", "Ann", new, photos / "ann").out == "Ann: 1 face added\n"
    assert foveagate("people", "--json").records[0] == {"name": "ann", "faces": 6}


def test_a_small_face_in_a_large_photo(foveagate, tmp_path):
    far = cv2.copyMakeBorder(drawn(ANN, 0), 300, 2700, 1000, 1000, cv2.BORDER_REPLICATE)
    (photo,) = write(tmp_path / "p", [far])
    assert foveagate("enrol", "ann", photo).status == 0
    x, y, width, height = foveagate("identify", "--json", photo).records[0]["box"]
    assert (x + width / 2, y + height / 2) == pytest.approx((1320, 530), abs=40)


@pytest.mark.parametrize("name", ["../../x", "=1+1", "김민수", "a'); DROP TABLE people;--"])
def test_names_are_only_text(foveagate, photos, state, name):
    assert foveagate("enrol", name, photos / "ann/000.jpg").status == 0
    assert foveagate("people", "--json").records == [{"name": name, "faces": 1}]
    assert [path.name for path in state.iterdir()] == ["foveagate.db"]
    assert foveagate("remove", name).status == 0
    assert foveagate("people", "--json").records == []


@pytest.mark.parametrize(
    "arguments",
    [[], ["ann"], ["ann", "ann", "--from", "."], ["ann/000.jpg", "ann/001.jpg"], ["everyone", "."]],
)
def test_a_slip_enrols_nobody(foveagate, photos, monkeypatch, state, arguments):
    monkeypatch.chdir(photos)
    assert (foveagate("enrol", *arguments).status, state.exists()) == (2, False)


def test_what_a_folder_leaves_out_is_said(foveagate, tmp_path):
    write(tmp_path / "p/ann", [drawn(ANN, 0)])
    write(tmp_path / "p", [drawn(BOB, 0)])
    (tmp_path / "p/cy").mkdir()
    done = foveagate("enrol", "--from", tmp_path / "p")
    assert (done.out, done.err.count("left out")) == ("ann: enrolled, 1 face\n", 2)


def test_a_misfiled_photo_is_refused(foveagate, shared):
    own, other = (
        sorted((shared / "faces/faces96/p051").iterdir())[:4],
        shared / "faces/gt/s01/01.jpg",
    )
    done = foveagate("enrol", "ann", other, *own)
    assert done.err.startswith(f"{other}: unlike the other photos of ann")
    assert done.out == "ann: enrolled, 4 faces\n"


def test_a_face_is_not_enrolled_under_a_second_name(foveagate, store, tmp_path):
    files = write(tmp_path / "p", [drawn(ANN, 7), drawn(ANN, 8)])
    for name in "anne", "bob":
        done = foveagate("enrol", name, *files)
        assert (done.status, "is enrolled as ann" in done.err) == (1, True)
    assert [person.faces for person in store.people()] == [5, 5, 5]


def test_a_twins_face_opens_for_neither_even_after_one_has_left(foveagate, store, tmp_path):
    *files, probe = write(tmp_path / "p", [drawn(ANN, shot) for shot in (7, 8, 9)])
    assert foveagate("enrol", "--twin", "anne", *files).status == 0
    assert foveagate("people").out.count("a twin") == 2
    assert foveagate("identify", "--json", probe).records[0]["reason"] == "pin_needed"
    foveagate("remove", "anne")
    assert foveagate("identify", "--json", probe).records[0]["reason"] == "pin_needed"


def test_a_folder_without_sub_folders_is_explained(foveagate, photos):
    done = foveagate("enrol", "--from", photos / "ann")
    assert (done.status, "one sub-folder for each person" in done.err) == (1, True)


def test_removing_nobody_is_an_error_and_makes_no_store(foveagate, state):
    done = foveagate("remove", "zed")
    assert (done.status, "zed: nobody" in done.err, state.exists()) == (1, True, False)
