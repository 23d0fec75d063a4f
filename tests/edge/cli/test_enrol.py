import shutil
import sys
from contextlib import closing

import cv2
import numpy as np
import pytest
from people import ANN, BOB, STRANGER, drawn, write

from edge.models.installed import networks_folder
from edge.store.store import Store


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
    assert foveagate("enroll", "Ann", new, photos / "ann").out == "ann: 1 face added\n"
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
    assert [path for path in state.parent.rglob("*") if path.is_dir()] == [state]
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
    for name in ["anne"], ["bob", "--same-person"]:
        done = foveagate("enrol", *name, *files)
        assert (done.status, "is enrolled as ann" in done.err) == (1, True)
    assert [person.faces for person in store.people.all()] == [5, 5, 5]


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


def names(foveagate):
    return {record["name"]: record["faces"] for record in foveagate("people", "--json").records}


def test_enrolling_records_consent_and_takes_limits(foveagate, photos, tmp_path):
    limits = "--hours", "Mon 08:00-10:00", "--from", "2027-01-04", "--until", "2099-01-01 12:30"
    assert foveagate("enrol", "ann", photos / "ann", *limits).status == 0
    foveagate("enrol", "bob", photos / "bob", "--consent", "2026-12-24")
    foveagate("enrol", "bob", *write(tmp_path / "more", [drawn(BOB, 7)]))
    assert "consent" in foveagate("enrol", "cy", photos / "cy", "--consent", "none").err
    ann, bob = (foveagate("access", "--json", name).records[0] for name in names(foveagate))
    assert [ann[key] for key in ("hours", "from", "until", "until_time")] == [
        "Mon 08:00-10:00", "2027-01-04", "2099-01-01", "12:30",
    ]  # fmt: skip
    assert ann["consent"] == foveagate("audit", "--json").records[0]["time"][:10]
    assert (bob["consent"], bob["faces"]) == ("2026-12-24", 6)


def test_a_pin_is_issued_only_where_somebody_will_read_it(foveagate, photos, monkeypatch):
    assert "PIN" not in foveagate("enrol", "ann", photos / "ann").out
    assert "number 2, PIN" in foveagate("enrol", "bob", photos / "bob", "--pin").out
    assert "PIN" not in foveagate("enrol", "bob", photos / "bob", "--pin").out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    done = foveagate("enrol", "cy", photos / "cy")
    assert ("number 3, PIN" in done.out, "from their own visits" in done.err) == (True, True)
    assert [record["name"] for record in foveagate("pin", "--missing", "--json").records] == ["ann"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["enrol", "ann", "--same-person", "ann/000.jpg"],
        ["enrol", "ann", "ann/000.jpg", "--hours", "08:00-09:00", "ann/001.jpg"],
        ["enrol", "--twin", "--", "-ann", "ann/000.jpg"],
        ["identify", "ann/000.jpg", "--json", "bob/000.jpg"],
        ["people", "ann", "--json", "1"],
    ],
)
def test_options_may_stand_anywhere(foveagate, photos, monkeypatch, arguments):
    monkeypatch.chdir(photos)
    assert foveagate(*arguments).status == 0


@pytest.mark.parametrize(("removal", "old"), [(["--faces"], False), ([], False), ([], True)])
def test_whoever_was_erased_stays_out_after_the_networks_come(
    foveagate, shared, networks, state, tmp_path, removal, old
):
    for name, person in {"ann": "s01", "bob": "s02"}.items():
        (tmp_path / "p" / name).mkdir(parents=True)
        for photo in sorted((shared / "faces/gt" / person).iterdir())[:2]:
            shutil.copy(photo, tmp_path / "p" / name)
    foveagate("enrol", "--from", tmp_path / "p")
    if old:  # as store format 2 left them
        with closing(Store(state)) as store:
            store.sql.execute("UPDATE faces SET source_digest = NULL")
    shutil.copytree(networks, networks_folder(state))
    assert foveagate("models", "install").status == foveagate("remove", "bob", *removal).status == 0
    expected = {"ann": 2, "bob": 0} if removal else {"ann": 2}
    for folder in "bob", "Robert":
        (tmp_path / "p/bob").rename(tmp_path / "p" / folder)
        done = foveagate("enrol", "--from", tmp_path / "p")
        assert (done.status, f"{folder}: left out" in done.err) == (1, True)
        assert names(foveagate) == expected


def test_a_namesake_in_a_folder_is_another_person(foveagate, store, tmp_path):
    write(tmp_path / "p/ANN", [drawn(STRANGER, shot) for shot in range(3)])
    write(tmp_path / "p/bob", [drawn(BOB, 7)])
    done = foveagate("enrol", "--from", tmp_path / "p")
    assert (done.status, "another person" in done.err, "--same-person" in done.err) == (
        1, True, False,
    )  # fmt: skip
    assert names(foveagate) == {"ann": 5, "bob": 6, "cy": 5}


def test_a_terminal_asks_before_faces_join_an_enrolled_name(foveagate, store, tmp_path, typing):
    (photo,) = write(tmp_path / "p", [drawn(ANN, 7)])
    for answer, faces in {"\n": 5, "y\n": 6}.items():
        typing(answer)
        sys.stdin.isatty = lambda: True
        assert "the same person?" in foveagate("enrol", "Ann", photo).err
        assert names(foveagate)["ann"] == faces


@pytest.mark.parametrize("command", [["enrol", "ann", "ann"], ["add", "Gus"]])
def test_hours_are_read_back(foveagate, photos, monkeypatch, command):
    monkeypatch.chdir(photos)
    assert "Mon 18:00-09:00 (next day)" in foveagate(*command, "--hours", "Mon 18:00-9:00").err


def test_a_covered_face_is_not_enrolled(foveagate, shared, tmp_path):
    bare = sorted((shared / "faces/london").glob("*/*.jpg"))[0]
    x, y, width, height = foveagate("identify", "--json", bare).records[0]["box"]
    picture = cv2.imread(str(bare))
    picture[y + height * 11 // 20 : y + height, x + width // 10 : x + width * 9 // 10] = (
        220,
        190,
        140,
    )
    done = foveagate("enrol", "ann", *write(tmp_path / "p", [picture]))
    assert ("the face is covered" in done.err, names(foveagate)) == (True, {})


def test_another_person_is_refused_under_an_enrolled_name(foveagate, store, photos, tmp_path):
    other = write(tmp_path / "p", [drawn(STRANGER, shot) for shot in range(2)])
    assert "a namesake must be added as a new person" in foveagate("enrol", "ann", *other).err
    assert "enrolled already" in foveagate("enrol", "--new", "ann", photos / "ann").err
    assert names(foveagate)["ann"] == 5


@pytest.mark.parametrize("asked", [False, True])
def test_a_stranger_does_not_join_a_single_badge_photo(foveagate, shared, typing, asked):
    ann, stranger = sorted((shared / "faces/london").glob("*/"))[:2]
    foveagate("enrol", "ann", ann / "1-neutral.jpg")
    for folder, faces in {stranger: 1, ann: 2}.items():
        typing("y\n")
        sys.stdin.isatty = lambda: asked
        foveagate("enrol", "ann", folder / "2-smiling.jpg")
        assert names(foveagate) == {"ann": faces}


@pytest.mark.parametrize("sizes", [(3, 3, 3), (5, 1, 1)])
def test_a_familys_folder_is_not_one_person(foveagate, shared, tmp_path, sizes):
    for person, size in zip(("s01", "s02", "s03"), sizes, strict=True):
        (tmp_path / "p/Family" / person).mkdir(parents=True)
        for photo in sorted((shared / "faces/gt" / person).iterdir())[:size]:
            shutil.copy(photo, tmp_path / "p/Family" / person)
    done = foveagate("enrol", "--from", tmp_path / "p")
    assert (done.status, "sub-folders seem" in done.err, names(foveagate)) == (1, True, {})


def test_one_persons_sub_folders_are_taken_together(foveagate, tmp_path):
    write(tmp_path / "p/ann/old", [drawn(ANN, 0), drawn(ANN, 1)])
    write(tmp_path / "p/ann/new", [drawn(ANN, 2)])
    assert foveagate("enrol", "--from", tmp_path / "p").out == "ann: enrolled, 3 faces\n"


def test_two_misfiled_photos_among_seven_are_named(foveagate, shared):
    own = sorted((shared / "faces/faces96/p051").iterdir())[:5]
    others = sorted((shared / "faces/gt/s01").iterdir())[:2]
    done = foveagate("enrol", "ann", *others, *own)
    assert [line.partition(": ")[0] for line in done.err.splitlines()] == list(map(str, others))
    assert names(foveagate) == {"ann": 5}


def test_no_face_is_added_that_would_be_erased_at_once(foveagate, store, tmp_path):
    (photo,) = write(tmp_path / "p", [drawn(ANN, 7)])
    foveagate("access", "ann", "--until", "2020-01-01", "--sure")
    done = foveagate("enrol", "ann", photo)
    assert (done.status, "later last day" in done.err, names(foveagate)["ann"]) == (1, True, 5)
    assert foveagate("enrol", "ann", photo, "--until", "none").out == "ann: 1 face added\n"


def test_a_removed_face_comes_back_only_by_name(foveagate, store, photos):
    first = foveagate("faces", "ann", "--json").records[0]
    assert first["origin"] == "photo"
    assert "no such face" in foveagate("faces", "bob", "--remove", first["id"]).err
    assert len(foveagate("faces", "ann", "--json", "--remove", first["id"]).records) == 4
    foveagate("enrol", "--from", photos)
    assert names(foveagate)["ann"] == 4
    assert foveagate("identify", "--json", photos / "ann/000.jpg").records[0]["person"] == "ann"
    assert foveagate("enrol", "ann", photos / "ann").out == "ann: 1 face added\n"


def test_a_twins_mark_can_be_cleared(foveagate, store, tmp_path):
    *files, probe = write(tmp_path / "p", [drawn(ANN, shot) for shot in (7, 8, 9)])
    foveagate("enrol", "--twin", "anne", *files)
    [record] = foveagate("identify", "--json", probe).records
    assert (record["person"], sorted(record["with_pin"])) == (None, ["ann", "anne"])
    foveagate("remove", "anne")
    assert foveagate("access", "--json", "ann", "--no-twin").records[0]["twin"] is False
    assert foveagate("identify", "--json", probe).records[0]["person"] == "ann"
