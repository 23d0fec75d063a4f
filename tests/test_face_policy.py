"""The policy "face", with the networks, on real people and real prints."""

import shutil

import cv2
import numpy as np
import pytest
from people import timed, write

from edge.access.decision import Reason
from edge.cli.intake import trained
from edge.cli.output import Problems
from edge.config import DoorConfig
from edge.door.replay import replay
from edge.recognition.stills import sight
from edge.store.people import Store
from edge.vision.photos import files_under, read_photo
from tools.datasets import subjects_in
from tools.protocols import plans, visits
from tools.protocols.stills import Stills

FACE, BLIND = DoorConfig(policy="face"), DoorConfig(policy="cmqe")


@pytest.fixture(scope="module")
def nuaa(shared):
    return shared / "faces/nuaa"


@pytest.fixture(scope="module")
def clip(nuaa):
    return lambda name: [read_photo(file) for file in files_under(nuaa / name)]


@pytest.fixture(scope="module")
def play(nuaa, verified):
    """At a door where 0001 and 0003 live. Gives whom it opened for, or why not."""
    photos = {"0001": "live/0001/day2-1", "0003": "live/0003/day1-1"}
    people = trained({n: files_under(nuaa / f) for n, f in photos.items()}, verified, Problems())
    with visits.scratch_roster(list(people), verified) as cache:

        def run(pictures, door=FACE, rate=10):
            decision, _, relay = replay(timed(pictures, rate), door, cache)
            assert bool(relay) == decision.granted
            return decision.person.name if decision.granted else decision.reason

        yield run


@pytest.fixture(scope="module")
def good_print(nuaa, clip, play):
    """A print of 0001 that is good enough to open a door without liveness."""
    prints = (clip(folder) for folder in sorted((nuaa / "print/0001").iterdir()))
    return next(pictures for pictures in prints if play(pictures, BLIND) == "0001")


@pytest.fixture
def with_networks(networks, verified, state):
    Store(state).switch(verified.setup, verified.fingerprint)
    shutil.copytree(networks, state / "networks")


def side_by_side(near, far, scale):
    def join(left, right):
        canvas = np.full((480, 1280, 3), 128, np.uint8)
        right = cv2.resize(right, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        canvas[:, :640], canvas[: len(right), 640 : 640 + right.shape[1]] = left, right
        return canvas[:, 120:1160].copy()

    return [join(left, right) for left, right in zip(near, far, strict=False)]


def test_a_resident_gets_in(play, clip):
    assert play(clip("live/0001/day2-2")) == "0001"


def test_their_print_does_not(play, good_print):
    assert play(good_print) is Reason.NOT_LIVE


def test_a_print_swapped_with_a_live_face_borrows_no_life(play, clip, good_print):
    stranger = clip("live/0004/day2-1")
    alternating = [picture for pair in zip(stranger, good_print, strict=False) for picture in pair]
    for pictures in stranger[:4] + good_print, good_print[:3] + stranger, alternating:
        assert play(pictures) in (Reason.NOT_LIVE, Reason.UNKNOWN)


def test_nor_does_one_held_beside_it(play, clip, good_print):
    pictures = side_by_side(good_print, clip("live/0004/day2-1"), 0.6)
    assert (play(pictures, BLIND), play(pictures)) == ("0001", Reason.NOT_LIVE)


def test_of_two_people_the_nearer_counts(play, clip):
    resident, stranger = clip("live/0001/day2-2"), clip("live/0004/day2-1")
    assert play(side_by_side(resident, stranger, 0.6)) == "0001"
    assert play(side_by_side(stranger, resident, 0.6)) is Reason.UNKNOWN


def test_a_stranger_who_is_lucky_in_one_frame_of_three_tries_for_a_minute(play, clip):
    stranger, lucky = clip("live/0002"), clip("live/0003")[10:]
    minute = [lucky[i // 3 % 30] if i % 3 == 0 else stranger[i % 40] for i in range(600)]
    assert (play(lucky), play(minute)) == ("0003", Reason.UNKNOWN)


def test_a_frozen_face_even_beside_a_ticking_clock_in_changing_light(play, clip):
    still = clip("live/0001/day2-2")[0]
    pictures = [cv2.add(still, (4 * (i % 3),) * 3) for i in range(30)]
    for second, picture in enumerate(pictures):
        cv2.putText(picture, f"12:00:{second}", (5, 40), 0, 1.2, (0, 0, 0), 3)
    assert play(pictures) is Reason.FROZEN


@pytest.mark.parametrize("rate", [10, 30])
@pytest.mark.parametrize("pixels_a_second", [-900, 550, 1400])
def test_a_resident_who_walks_past(play, clip, rate, pixels_a_second):
    still, places = clip("live/0001/day2-2")[0], np.arange(-160, 160, abs(pixels_a_second) / rate)
    shifts = [np.array([[1, 0, x * np.sign(pixels_a_second)], [0, 1, 0]]) for x in places]
    walk = [
        cv2.warpAffine(still, shift, (640, 480), borderMode=cv2.BORDER_REPLICATE)
        for shift in shifts
    ]
    assert {play(walk, BLIND, rate), play(walk, FACE, rate)} <= {
        Reason.MOVING,
        Reason.TOO_FEW_FRAMES,
        Reason.NOT_LIVE,
    }


@pytest.mark.parametrize("light", ["warm", "cool", "monochrome"])
def test_no_light_brings_a_print_to_life(nuaa, verified, light):
    casts = {"warm": (0.7, 0.9, 1), "cool": (1, 0.9, 0.7)}
    cast = np.diag(casts[light]) if light in casts else np.full((3, 3), 1 / 3)
    for file in files_under(nuaa / "print")[::2]:
        picture = cv2.transform(read_photo(file), cast)
        face = verified.locator.faces(read_photo(file))[0]
        assert not verified.is_live(picture, face), file


@pytest.mark.usefixtures("with_networks")
def test_a_stranger_in_the_same_poor_light_is_not_enrolled_as_a_resident(nuaa, foveagate):
    other = nuaa / "live/0003/day1-1/01.jpg"
    done = foveagate("enrol", "ann", *files_under(nuaa / "live/0002/day1-1")[:4], other)
    assert (done.out, done.err.startswith(f"{other}: unlike")) == ("ann: enrolled, 4 faces\n", True)
    assert foveagate("enrol", "--same-person", "ann", other).out == "ann: 1 face added\n"


@pytest.mark.usefixtures("with_networks")
def test_poor_photos_and_somebody_elses_are_refused_with_the_reason(
    shared, foveagate, verified, tmp_path
):
    own = files_under(shared / "faces/gt/s01")[:5]
    other = shared / "faces/gt/s02/01.jpg"
    picture = read_photo(own[4])
    blurred, dark = write(tmp_path / "p", [cv2.GaussianBlur(picture, (0, 0), 5), picture // 12])
    strangers = files_under(shared / "faces/fairface/strangers")
    turned = next(f for f in strangers if abs(sight(read_photo(f), verified).face.turn) > 0.18)
    done = foveagate("enrol", "ann", blurred, dark, turned, other, *own[:4])
    assert [line.split(" (")[0] for line in done.err.splitlines()] == [
        f"{blurred}: the face is blurred",
        f"{dark}: the face is too dark",
        f"{turned}: the face is turned away",
        f"{other}: unlike the other photos of ann",
    ]
    assert (done.status, done.out) == (1, "ann: enrolled, 4 faces\n")
    assert foveagate("enrol", "ann", other).out == "ann: 0 faces added\n"
    assert (
        foveagate("enrol", "bob", other, shared / "faces/gt/s03/01.jpg").out
        == "bob: not enrolled\n"
    )


@pytest.mark.usefixtures("with_networks")
def test_look_alikes_are_refused_or_else_asked_for_a_pin(nuaa, foveagate):
    first, second, later = (nuaa / f"live/0001/day2-{number}" for number in (1, 2, 3))
    foveagate("enrol", "ann", first)
    assert "is enrolled as ann" in foveagate("enrol", "anne", second).err
    assert foveagate("enrol", "--twin", "anne", second).status == 0
    (record,) = foveagate("replay", "--json", "--policy", "face", later).records
    assert (record["granted"], record["person"], record["reason"]) == (False, None, "pin_needed")


def test_stills(shared, verified):
    admitted = []
    for name, most in {
        "orl": 0.02,
        "yale": 0.02,
        "london": 0.02,
        "gt": 0.04,
        "faces96": 0.04,
    }.items():
        stills = Stills(subjects_in(shared / "faces" / name), verified)
        assert stills.residents()[1].share <= most, name
        admitted.append(stills.strangers())
    assert max(rate.share for rate in admitted) <= 0.005
    assert sum(rate.count for rate in admitted) <= 0.001 * sum(rate.trials for rate in admitted)


@pytest.mark.parametrize(
    ("name", "plan"), [("faces96", plans.sequences), ("nuaa/live", plans.same_day)]
)
def test_visits(shared, verified, name, plan):
    missed, admitted = visits.run_visits(plan(shared / "faces" / name), "", FACE, verified)
    assert missed.share <= 0.03
    assert admitted.share == 0


def test_no_frame_of_any_print_is_called_live(nuaa, verified):
    passed = visits.prints_called_live(nuaa / "print", verified)
    assert (passed.count, passed.trials) == (0, 63)
