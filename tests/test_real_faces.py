"""The shipped product on real people, none of whom it was trained on."""

import shutil

import pytest

from edge.access.decision import Reason
from edge.config import DoorConfig
from edge.hardware.recordings import recorded_frames
from edge.recognition.roster import Roster
from edge.replay import replay
from edge.store.people import Store
from edge.vision.photos import files_under, people_in
from tools import build_gallery
from tools.datasets import fairface_groups, subjects_in
from tools.protocols.locating import faces_found
from tools.protocols.stills import Stills
from tools.yunet import YuNet


@pytest.fixture(scope="module")
def yunet(shared):
    return YuNet(shared / "models/face_detection_yunet_2023mar.onnx")


def copied(files, folder):
    folder.mkdir(parents=True)
    for file in files:
        shutil.copyfile(file, folder / file.name)
    return folder


def test_the_relay_pulses_for_residents_and_never_for_strangers(
    shared, foveagate, state, recogniser, tmp_path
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

    roster, door = Roster(Store(state), recogniser), DoorConfig(policy="cmqe")
    for name, visit in visits.items():
        relay = replay(recorded_frames(visit), door, recogniser, roster).relay
        assert [unlocked for _, unlocked in relay] == ([True, False] if name in granted else [])


def test_people_crossing_a_room_are_never_judged(shared, store, recogniser):
    frames = recorded_frames(shared / "faces/video/one-by-one-person-detection.mp4")
    outcome = replay(frames, DoorConfig(policy="cmqe"), recogniser, Roster(store, recogniser))
    assert outcome.frames > 1000
    assert outcome.decision.reason in (Reason.TOO_FAR, Reason.NO_FACE)


@pytest.mark.parametrize(
    ("name", "rank_1", "missed"),
    [("orl", 0.99, 0.2), ("yale", 0.99, 0.2), ("london", 0.99, 0.2), ("gt", 0.93, 0.5)],
)
def test_recognition(shared, recogniser, name, rank_1, missed):
    stills = Stills(subjects_in(shared / "faces" / name), recogniser)
    first, misses = stills.residents()
    assert first.share >= rank_1
    assert misses.share <= missed
    assert stills.strangers().share <= 0.01
    assert stills.strangers_at_small_doors(4).share <= 0.01


@pytest.mark.parametrize("name", ["london", "gt", "nuaa/live", "faces96"])
def test_faces_are_found(shared, recogniser, yunet, name):
    photos = dict.fromkeys(files_under(shared / "faces" / name), name)
    assert faces_found(photos, recogniser.locator, yunet).share >= 0.995


def test_faces_are_found_in_every_group(shared, recogniser, yunet):
    groups = fairface_groups(shared / "faces/fairface")
    photos = {file: groups[file] for file in files_under(shared / "faces/fairface/strangers")}
    found = faces_found(photos, recogniser.locator, yunet)
    shares = [found.among({group}, group).share for group in set(photos.values())]
    assert max(shares) - min(shares) <= 0.03
