"""The shipped product on real people, none of whom it was trained on."""

import functools
import itertools
import shutil
import subprocess
import sys
from contextlib import closing

import pytest
from people import write

from edge.admin.actors import full_admin
from edge.admin.people.accounts import new_pin
from edge.models.installed import networks_folder
from edge.recognition.same_person import odd_ones_out, same_person
from edge.store.store import Store
from edge.vision.photos import files_under, people_in, read_photo
from tools import build_gallery
from tools.datasets import fairface_groups, subjects_in
from tools.protocols import learning
from tools.protocols.groups import impostors_by_group
from tools.protocols.locating import faces_found
from tools.protocols.plans import clips_by_day
from tools.protocols.stills import Stills, enrolment_faces
from tools.yunet import YuNet

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def yunet(shared):
    return YuNet(shared / "models/face_detection_yunet_2023mar.onnx")


def copied(files, folder):
    folder.mkdir(parents=True)
    for file in files:
        shutil.copyfile(file, folder / file.name)
    return folder


def test_the_relay_pulses_for_residents_and_never_for_strangers(
    shared, foveagate, state, fakes, tmp_path
):
    people = people_in(shared / "faces/faces96")
    residents = list(people)[50:]  # the half that calibration never saw
    for name in residents:
        copied(people[name][:5], tmp_path / "photos" / name)
    assert build_gallery.main([str(tmp_path / "photos"), str(tmp_path / "gallery")]) == 0
    assert foveagate("import", tmp_path / "gallery").status == 0
    visits = {name: copied(files[5:], tmp_path / "visits" / name) for name, files in people.items()}

    records = foveagate("replay", "--json", "--policy", "cmqe", *visits.values()).records
    granted = {name: r["person"] for name, r in zip(visits, records, strict=True) if r["granted"]}
    assert granted.items() <= {name: name for name in residents}.items()
    assert len(granted) >= 47

    # Through the real service, too: a stranger and then a resident, and one pulse.
    resident, stranger = next(iter(granted)), next(iter(people))
    write(tmp_path / "camera", [read_photo(f) for n in (stranger, resident) for f in people[n][5:]])
    (config := tmp_path / "door.toml").write_text(
        '[door]\npolicy = "cmqe"\nunlock_seconds = 2\n[lock]\nkind = "gpio"\n'
        f'[camera]\nkind = "recording"\npath = "{tmp_path}/camera"'
    )
    command = [sys.executable, "-m", "edge", "--state", state, "--config", config, "run"]
    subprocess.run(command, capture_output=True, check=True, timeout=120)
    events = foveagate("events", "--json").records
    assert [event["person"] for event in events if event["reason"] == "recognised"] == [resident]
    assert [level for level, _ in itertools.groupby(row[3] for row in fakes())] == [0, 1, 0]


def test_a_stranger_in_the_same_poor_light_stays_out_of_a_one_person_door(shared, foveagate):
    clips = shared / "faces/nuaa/live"
    foveagate("enrol", "resident", *files_under(clips / "0003/day1-1")[:5])
    visits = [clips / "0003/day1-2", *(clips / "0002").iterdir()]
    records = foveagate("replay", "--json", "--policy", "cmqe", *visits).records
    assert [record["granted"] for record in records] == [True, False, False, False, False]


def test_a_real_video_is_read_to_its_end(shared, store, foveagate):
    (record,) = foveagate(
        "replay", "--json", "--policy", "cmqe", shared / "faces/video/bird.mkv"
    ).records
    assert (record["granted"], record["frames"] > 60) == (False, True)


@pytest.mark.parametrize(
    ("name", "rank_1", "missed", "with_pin"),
    [
        ("orl", 0.99, 0.2, 0.09),
        ("yale", 0.99, 0.2, 0.08),
        ("london", 0.99, 0.02, 0.01),
        ("gt", 0.93, 0.5, 0.33),
    ],
)
def test_recognition_without_the_networks(shared, recogniser, name, rank_1, missed, with_pin):
    stills = Stills(subjects_in(shared / "faces" / name), recogniser)
    first, alone, backed = stills.residents()
    assert first.share >= rank_1
    assert alone.share <= missed
    assert backed.share <= with_pin
    assert stills.strangers().share <= 0.001
    assert stills.at_small_doors(4)[1].share <= 0.001
    assert max(rate.share for rate in stills.pairs_passed()) <= 0.01


@pytest.fixture(scope="module")
def stills_of(shared, verified):
    @functools.cache
    def stills(name):
        subjects = subjects_in(shared / "faces" / name, 4 if name == "lfw/people" else 5)
        if name == "faces96":  # its frames are much alike, so a third of them do
            subjects = [s._replace(files=s.probes[::3], probes=s.probes[::3]) for s in subjects]
        return Stills(subjects, verified)

    return stills


@pytest.mark.parametrize(
    ("name", "missed", "with_pin"),
    [
        ("lfw/people", 0.08, 0.025),
        ("yaleb", 0.15, 0.04),
        ("gt", 0.02, 0.01),
        ("orl", 0.01, 0.005),
        ("yale", 0.01, 0.005),
        ("london", 0.01, 0.005),
        ("faces96", 0.01, 0.005),
    ],
)
def test_recognition_with_the_networks(stills_of, name, missed, with_pin):
    stills = stills_of(name)
    _, alone, backed = stills.residents()
    assert alone.share <= missed
    assert backed.share <= with_pin
    assert stills.strangers().share <= 0.001
    assert stills.pairs_passed()[0].share <= 0.001


def test_few_strangers_are_likely_in_the_group_where_most_are(shared, verified):
    folder = shared / "faces/fairface"
    groups = fairface_groups(folder)
    strangers = [f for f in files_under(folder / "strangers") if groups[f] == "East Asian"]
    residents = files_under(folder / "train")[:1000]
    (table,) = impostors_by_group(strangers, residents, groups, verified).values()
    assert (table >= verified.calibration.likely["standard"]).mean() <= 0.001


def test_learning_halves_the_misses_in_side_light_and_gives_strangers_nothing(stills_of):
    before, after = learning.every_other_photo(stills_of("yaleb"))
    assert after.count <= before.count / 2
    before, after, taught, *stolen = learning.strangers(stills_of("yaleb"))
    assert taught.count >= 20
    assert [rate.count for rate in (before, after, *stolen)] == [0, 0, 0, 0]


def test_visits_with_the_pin_on_two_days_teach_a_new_light(shared, foveagate, state, networks):
    clips = shared / "faces/nuaa/live/0006"
    shutil.copytree(networks, networks_folder(state))
    foveagate("models", "install", "--from", state)
    foveagate("enrol", "ann", *(files_under(clip)[0] for clip in sorted(clips.glob("day1-*"))))
    with closing(Store(state)) as store:
        pin = new_pin(store, full_admin("test"), store.people.named("ann")[0].person.token).pin
    first, second, *later = sorted(clips.glob("day3-*"))[::-1]

    def opened():
        return [
            r["granted"] for r in foveagate("replay", "--json", "--policy", "face", *later).records
        ]

    assert foveagate("replay", "--json", "--pin", pin, first).records[0]["granted"]
    for visit, time in (first, "2027-03-01 09:00"), (second, "2027-03-02 09:00"):
        assert not all(opened())  # these views are only likely, so one day is not enough
        taught = foveagate("replay", "--json", "--pin", pin, "--learn", "--at", time, visit)
        assert taught.records[0]["learned"]
    assert opened() == [True] * 2


@pytest.mark.parametrize("setup", ["recogniser", "verified"])
def test_enrolment_tells_one_person_from_several(shared, request, setup):
    recogniser = request.getfixturevalue(setup)
    people = list(people_in(shared / "faces/faces96").values())[50:58]
    faces = [list(enrolment_faces(files[:7], recogniser).values()) for files in people]
    for a, b, c in zip(faces, faces[1:], faces[2:], strict=False):
        assert odd_ones_out(a, [], recogniser) == set()
        assert odd_ones_out(a[:5] + b[:2], [], recogniser) == {5, 6}
        assert odd_ones_out([b[0], *a[:5], c[0]], [], recogniser) == {0, 6}
        assert odd_ones_out(a[:3] + b[:3] + c[:3], [], recogniser) == set(range(9))
        assert odd_ones_out(a[5:] + b[:5], a[:3], recogniser) == set(range(2, 7))
        assert odd_ones_out([a[0], b[0]], [], recogniser) == {0, 1}
        assert same_person(a[5:], a[:1], recogniser)
        assert not same_person(b, a, recogniser)


def test_photos_from_different_days_are_one_persons(shared, verified):
    for days in clips_by_day(shared / "faces/nuaa/live").values():
        first, *later = (
            list(enrolment_faces([clip[5] for clip in clips], verified).values())
            for clips in days.values()
        )
        for faces in later:
            assert odd_ones_out(first + faces, [], verified) == set()
            assert odd_ones_out(faces, first, verified) == set()
            assert same_person(faces, first, verified)


@pytest.mark.parametrize("name", ["london", "gt", "nuaa/live", "faces96"])
def test_faces_are_found(shared, recogniser, yunet, name):
    photos = dict.fromkeys(files_under(shared / "faces" / name), name)
    assert faces_found(photos, recogniser.detector, yunet).share >= 0.995


def test_faces_are_found_in_every_group(shared, recogniser, yunet):
    groups = fairface_groups(shared / "faces/fairface")
    photos = {file: groups[file] for file in files_under(shared / "faces/fairface/strangers")}
    found = faces_found(photos, recogniser.detector, yunet)
    shares = [found.among({group}, group).share for group in set(photos.values())]
    assert max(shares) - min(shares) <= 0.03
