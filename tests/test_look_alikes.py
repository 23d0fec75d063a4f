"""No stranger becomes certain by way of a bad enrolment or a learned face."""

import shutil

import cv2
import pytest
from people import write

from edge.admin.reports.explanations import explain
from edge.config import Config
from edge.models.installed import networks_folder
from edge.recognition.crops import make_crop
from edge.recognition.gallery import Gallery
from edge.recognition.recogniser import Learned, Probe
from edge.recognition.stills import enrolment_face, sight
from edge.store.faces import Origin, StoredFace
from edge.training.setups import gallery_cache
from edge.vision.photos import files_under, read_photo
from tools.datasets import fairface_groups, subjects_in
from tools.protocols import disguises, forgeries, learning
from tools.protocols.stills import Stills, enrol, numbered

pytestmark = pytest.mark.slow


@pytest.fixture
def with_networks(store, networks, state, foveagate):
    shutil.copytree(networks, networks_folder(state))
    return lambda: foveagate("models", "install")


@pytest.fixture(scope="module")
def dress(shared, verified):
    def pictures(person, how, count=3):
        photos = map(read_photo, files_under(shared / "faces/faces96" / person)[:count])
        return [forgeries.DISGUISES[how](p, verified.detector.faces(p)[0]) for p in photos]

    return pictures


@pytest.mark.parametrize("how", forgeries.DISGUISES)
def test_nobody_is_enrolled_in_a_view_that_makes_strangers_alike(shared, verified, how):
    subjects = subjects_in(shared / "faces/faces96")[-6:]
    enrolled, admitted = disguises.disguised_strangers(subjects, how, verified)
    assert (enrolled.count, enrolled.trials, admitted.count) == (0, 15, 0)


def test_few_bare_faces_of_any_group_are_refused(shared, verified, monkeypatch):
    monkeypatch.setattr(verified, "describe", lambda *_: Probe(None, 0, None))  # slow, and unused
    groups = fairface_groups(shared / "faces/fairface")
    unseen = {photo: groups[photo] for photo in files_under(shared / "faces/fairface/strangers")}
    rate = disguises.called_illegible(unseen, verified)
    shares = [rate.among({group}, group).share for group in rate.outcomes]
    assert (rate.share <= 0.015, len(shares), max(shares) - min(shares) <= 0.03) == (True, 7, True)


def test_enrolment_says_why_it_refuses(with_networks, dress, foveagate, tmp_path):
    with_networks()
    hows = "upside down", "sideways", "in sunglasses and a hat"
    photos = write(tmp_path / "photos", [dress("p090", how, 1)[0] for how in hows])
    lines = foveagate("enrol", "dee", *photos).err.splitlines()
    assert [line.split(": ")[1].split(",")[0] for line in lines[:3]] == [
        "the picture is upside down; turn it 180 degrees clockwise",
        "the picture is on its side; turn it 270 degrees clockwise",
        "the face is covered or unclear",
    ]


def test_beside_masked_photos_only_a_plainly_bare_one_is_enrolled(
    with_networks, dress, shared, foveagate, tmp_path, monkeypatch
):
    with_networks()
    bare = read_photo(files_under(shared / "faces/faces96/p090")[5])
    photos = write(tmp_path / "photos", [*dress("p090", "in a blue mask", 2), bare])
    with monkeypatch.context() as patch:
        patch.setattr("edge.vision.legibility.DOUBT", 99)
        assert f"{photos[2]}: the face may be covered" in foveagate("enrol", "dee", *photos).err
    assert foveagate("enrol", "dee", *photos).out == "dee: enrolled, 1 face\n"


def test_whoever_was_enrolled_so_is_named_and_never_certain_until_enrolled_again(
    with_networks, dress, shared, store, verified, foveagate
):
    pictures, token = dress("p090", "in sunglasses and a hat"), store.people.add("dee").token
    crops = [make_crop(picture, verified.detector.faces(picture)[0]) for picture in pictures]
    store.faces.add(token, [StoredFace(0, crop, None, Origin.PHOTO) for crop in crops])

    def match(picture):
        return gallery_cache(store, verified).gallery().match(sight(picture, verified).probe)

    def doctor():
        records = foveagate("doctor", "--offline", "--json").records
        return next(record["text"] for record in records if record["part"] == "enrolment")

    assert "dee: their enrolled faces are covered" in with_networks().err
    assert doctor().startswith("dee: ")
    assert (match(pictures[0]).certain, match(pictures[0]).likely[0].name) == (None, "dee")
    assert "enrol them again" in explain(store, verified, Config(), pictures[0], False).cause

    *bare, later = files_under(shared / "faces/faces96/p090")[:4]
    assert foveagate("remove", "dee", "--faces").status == 0
    assert foveagate("enrol", "dee", *bare).status == 0
    assert ("dee" in doctor(), match(read_photo(later)).certain.name) == (False, "dee")


def test_explain_says_that_a_picture_is_upside_down(store, verified, with_networks, shared):
    with_networks()
    picture = cv2.rotate(read_photo(shared / "faces/gt/s30/01.jpg"), cv2.ROTATE_180)
    found = explain(store, verified, Config(), picture, at_door=True)
    assert (found.cause, found.face) == ("The picture is upside down.", None)
    assert "rotation = 180" in found.advice


def test_one_visit_with_a_borrowed_pin_makes_no_look_alike_certain(shared, verified):
    pair = [s for s in subjects_in(shared / "faces/faces96") if s.name in ("p013", "p031")]
    kept, certain, kept_together, certain_together = learning.look_alikes(Stills(pair, verified))
    assert (kept.count > 0, certain.count) == (True, 0)
    assert (kept_together.count, certain_together.count) == (0, 0)


@pytest.mark.parametrize(("times", "counts"), [((0, 0), False), ((23, 25), False), ((0, 24), True)])
def test_a_face_that_is_only_likely_counts_once_another_day_confirms_it(
    shared, verified, times, counts
):
    own, other = (files_under(shared / "faces/faces96" / name) for name in ("p013", "p031"))
    learned = [
        Learned(verified.extract(enrolment_face(photo, verified)), hours)
        for photo, hours in zip(other[8:], times, strict=False)
    ]
    template = verified.train(enrol(own[:5], verified).views, learned)
    match = Gallery(verified, {numbered(1): template}).match(learned[0].views[0])
    assert (match.certain is not None) == counts
