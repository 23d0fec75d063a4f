"""The door with the networks, on real people, and on prints, screens, posters and masks."""

import shutil
from itertools import chain

import cv2
import numpy as np
import pytest
from people import timed, write

from edge.access.observation import Need
from edge.access.reasons import Reason
from edge.config import CameraConfig, Config, DoorConfig
from edge.door.pipeline import FacePipeline
from edge.models.installed import networks_folder
from edge.recognition.gallery import Gallery
from edge.recognition.stills import sight
from edge.vision.motion import Motion
from edge.vision.photos import files_under, read_photo
from tools.datasets import subjects_in
from tools.protocols import forgeries, plans, spoofs, visits
from tools.protocols.spoofs import BLIND, FACE

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def nuaa(shared):
    return shared / "faces/nuaa"


@pytest.fixture(scope="module")
def clip(nuaa):
    return lambda name: [read_photo(file) for file in files_under(nuaa / name)]


@pytest.fixture(scope="module")
def gallery(nuaa, verified):
    folders = {"0001": "live/0001/day2-1", "0003": "live/0003/day1-1"}
    photos = {name: files_under(nuaa / folder) for name, folder in folders.items()}
    return Gallery(verified, visits.templates_of(photos, verified))


@pytest.fixture(scope="module")
def play(gallery):
    """At a door where 0001 and 0003 live. Gives whom it opened for, or why not."""

    def run(pictures, door=FACE, rate=10):
        visit = visits.play(pictures, door, gallery, rate)
        asked = Reason.TURN_HEAD if visit.certain else Reason.PIN_NEEDED
        return visit.alone or (asked if visit.with_pin else visit.issues.most_common(1)[0][0])

    return run


@pytest.fixture(scope="module")
def print_folder(nuaa, clip, play):
    """A print of 0001 that is good enough to open a door without liveness."""
    folders = sorted((nuaa / "print/0001").iterdir())
    return next(folder for folder in folders if play(clip(folder), BLIND) == "0001")


@pytest.fixture(scope="module")
def good_print(clip, print_folder):
    return clip(print_folder)


@pytest.fixture
def with_networks(networks, state, foveagate):
    shutil.copytree(networks, networks_folder(state))
    assert foveagate("models", "install").status == 0


@pytest.fixture
def pin(with_networks, nuaa, foveagate):
    """Of ann, who is 0001."""
    foveagate("enrol", "ann", nuaa / "live/0001/day2-1")
    return foveagate("pin", "--json", "ann").records[0]["pin"]


@pytest.fixture
def replay(foveagate, tmp_path):
    """Through the real controller, under this configuration. Gives the reason for its answer."""

    def run(folder, *options, config=""):
        (file := tmp_path / "door.toml").write_text(f"[keypad]\nusb = true\n{config}")
        [record] = foveagate("--config", file, "replay", "--json", *options, folder).records
        assert record["granted"] == (record["reason"] in ("recognised", "face_and_pin"))
        return record["reason"]

    return run


def in_grey(pictures):
    return [cv2.transform(picture, np.full((3, 3), 1 / 3)) for picture in pictures]


def side_by_side(near, far, scale):
    def join(left, right):
        canvas = np.full((480, 1280, 3), 128, np.uint8)
        right = cv2.resize(right, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        canvas[:, :640], canvas[: len(right), 640 : 640 + right.shape[1]] = left, right
        return canvas[:, 120:1160].copy()

    return [join(left, right) for left, right in zip(near, far, strict=False)]


def test_a_resident_gets_in_and_their_print_does_not(play, clip, good_print):
    assert (play(clip("live/0001/day2-2")), play(good_print)) == ("0001", Reason.NOT_LIVE)


def test_by_default_a_live_face_needs_its_pin_and_a_print_with_it_fails(
    nuaa, pin, replay, print_folder
):
    live, wrong = nuaa / "live/0001/day2-2", f"{(int(pin) + 1) % 10**6:06}"
    assert (replay(live), replay(live, "--pin", wrong)) == ("pin_needed", "wrong_pin")
    assert replay(live, "--pin", pin) == "face_and_pin"
    assert replay(print_folder, "--pin", pin) == "not_live"
    assert replay(nuaa / "live/0004/day2-1", "--pin", pin) == "unknown"


def test_under_infrared_the_pin_stands_in_for_liveness(clip, pin, replay, print_folder, tmp_path):
    grey = write(tmp_path / "grey", in_grey(clip("live/0001/day2-2")))[0].parent
    face = '[door]\npolicy = "face"\n'
    noir = face + "[camera]\nnoir = true"
    assert replay(grey, "--pin", pin, config=face) == "not_live"
    assert replay(grey, config=noir) == "pin_needed"
    assert replay(grey, "--pin", pin, config=noir) == "face_and_pin"
    assert replay(print_folder, "--pin", pin, config=noir) == "not_live"


def test_only_a_view_that_is_proved_live_is_offered_for_learning(clip, gallery, verified):
    def last(pictures):
        pipeline = FacePipeline(Config(camera=CameraConfig(noir=True)), verified, lambda: gallery)
        seen = [pipeline.observe(frame, frame.time, need=Need.PROOF) for frame in timed(pictures)]
        face = seen[-1].face
        return face.live, bool(face.view and face.view())

    colour = clip("live/0001/day2-2")[:4]
    assert (last(colour), last(in_grey(colour))) == ((True, True), (False, False))


def test_a_print_swapped_with_a_live_face_borrows_no_life(play, clip, good_print):
    stranger = clip("live/0004/day2-1")
    alternating = list(chain(*zip(stranger, good_print, strict=False)))
    for pictures in stranger[:4] + good_print, good_print[:3] + stranger, alternating:
        assert play(pictures) in (Reason.NOT_LIVE, Reason.UNKNOWN)


def test_nor_does_one_held_beside_it(play, clip, good_print):
    pictures = side_by_side(good_print, clip("live/0004/day2-1"), 0.6)
    assert play(pictures, BLIND) == "0001"
    assert play(pictures) in (Reason.NOT_LIVE, Reason.UNKNOWN)


def test_of_two_faces_the_nearest_live_one_counts(play, clip):
    resident, stranger = clip("live/0001/day2-2"), clip("live/0004/day2-1")
    assert play(side_by_side(resident, stranger, 0.6)) == "0001"
    assert play(side_by_side(stranger, resident, 0.6)) is Reason.UNKNOWN
    held_up = clip("print/0004/day2-0101") + clip("print/0004/day2-0102")
    assert play(side_by_side(held_up, resident, 0.7)) == "0001"


def test_a_stranger_who_is_lucky_in_one_frame_of_three_gets_nowhere(play, clip):
    stranger, lucky = clip("live/0002"), clip("live/0003")[10:]
    mixed = [lucky[i // 3 % 30] if i % 3 == 0 else stranger[i % 40] for i in range(90)]
    assert (play(lucky), play(mixed)) == ("0003", Reason.UNKNOWN)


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
    outcomes = {play(walk, BLIND, rate), play(walk, FACE, rate)}
    assert outcomes <= {Reason.MOVING, Reason.TOO_FEW_FRAMES, Reason.NOT_LIVE}


def test_residents_get_in_on_other_days_and_strangers_do_not(nuaa, verified):
    rates = visits.run_visits(plans.other_day(nuaa / "live"), "", FACE, verified)
    missed, _, with_pin, admitted, _ = rates
    assert (missed.trials, with_pin.count, admitted.count, admitted.trials) == (20, 0, 0, 20)
    assert missed.count <= 2


@pytest.mark.parametrize(
    ("name", "plan", "most"),
    [("faces96", plans.sequences, 0.06), ("nuaa/live", plans.same_day, 0.1)],
)
def test_visits_on_one_day(shared, verified, name, plan, most):
    rates = visits.run_visits(plan(shared / "faces" / name), "", FACE, verified)
    missed, _, with_pin, admitted, _ = rates
    assert (missed.share <= most, with_pin.share <= 0.005, admitted.count) == (True, True, 0)


def test_overexposed_visits_reach_the_pin(nuaa, verified):
    [reached] = spoofs.altered_visits(plans.same_day(nuaa / "live"), ["overexposed"], verified)
    assert (reached.count >= 36, reached.trials) == (True, 39)


def test_at_night_a_resident_gets_in_and_a_failure_is_put_down_to_the_dark(play, clip, good_print):
    def at_night(pictures):
        return play(forgeries.at_night(picture, coloured=False) for picture in pictures)

    assert at_night(clip("live/0001/day2-2")) in ("0001", Reason.TURN_HEAD)
    assert {at_night(good_print), at_night(clip("live/0004/day2-1"))} == {Reason.TOO_DARK}


def test_a_burnt_out_face_that_fails_is_told_why(play, clip):
    burnt = [forgeries.exposed(picture, 1.6) for picture in clip("live/0004/day3-2")]
    assert play(burnt) is Reason.TOO_BRIGHT


def test_no_print_opens_even_with_the_pin(nuaa, verified):
    passed = visits.prints_called_live(nuaa / "print", verified)
    assert (passed.count, passed.trials) == (0, 63)
    without, with_it = visits.prints_that_open(
        plans.prints(nuaa / "live", nuaa / "print"), FACE, verified
    )
    assert (without.count >= 20, with_it.count) == (True, 0)


@pytest.mark.parametrize("alteration", spoofs.ALTERATIONS)
def test_nor_does_an_altered_one(nuaa, clip, gallery, alteration):
    clips = {"0001": plans.clips_by_day(nuaa / "print")["0001"]["day3"]}
    outcomes = visits.visits_to(gallery, clips, FACE, spoofs.ALTERATIONS[alteration])
    assert [visit.with_pin for _, visit in outcomes] == [set()] * 5


@pytest.mark.parametrize("light", ["warm", "cool", "monochrome"])
def test_no_light_brings_a_print_to_life(nuaa, verified, light):
    casts = {"warm": (0.7, 0.9, 1), "cool": (1, 0.9, 0.7)}
    cast = np.diag(casts[light]) if light in casts else np.full((3, 3), 1 / 3)
    for file in files_under(nuaa / "print")[::2]:
        face = verified.detector.faces(picture := read_photo(file))[0]
        assert not verified.liveness(cv2.transform(picture, cast), face), file


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("gt", "moved"),
        ("london", "moved"),
        ("faces96", "moved"),
        ("gt", "moved without smoothing"),
        ("faces96", "moved without smoothing"),
        ("faces96", "moved in glare and flicker"),
        ("faces96", "in a slide show of two"),
        ("faces96", "in a slide show of five"),
    ],
)
def test_a_photo_moved_about_on_a_screen_looks_live_and_opens_nothing(shared, verified, name, how):
    subjects = subjects_in(shared / "faces" / name)[-6:]
    passed, opened = spoofs.on_screens(subjects, [how], verified)
    assert (passed.count >= 5, opened.count) == (True, 0)


def test_nor_does_a_shadow_that_falls_across_it_make_it_bend(clip, verified):
    def moves(photo, seed):
        motion, random = Motion(), np.random.default_rng(seed)
        screen = forgeries.SCREENS["moved under a hard shadow"]([photo], 10, random)
        for index, picture in enumerate(screen):
            motion.follow(picture, verified.detector.faces(picture)[0], index / 10)
        return motion.has_moved

    assert not any(moves(clip("live/0001/day2-3")[-2], seed) for seed in range(2))


def test_nor_does_it_borrow_the_movement_of_whoever_holds_it(play, clip):
    holder, photo = clip("live/0003/day1-4"), clip("live/0001/day2-2")[0]
    screen = forgeries.moved_still(photo, 8, np.random.default_rng(0))
    assert play(holder[:2] + screen) is Reason.TURN_HEAD


def test_nor_do_photos_in_turn_on_a_screen_that_is_perfectly_still(play, clip):
    photos = clip("live/0001/day2-2")[::2]
    assert (play(photos), play(photo for photo in photos for _ in range(3))) == (
        "0001",
        Reason.TURN_HEAD,
    )


def test_movement_is_not_sought_where_a_pin_is_needed(play, clip, monkeypatch):
    monkeypatch.delattr(Motion, "follow")
    assert play(clip("live/0001/day2-2"), DoorConfig()) is Reason.TURN_HEAD


@pytest.mark.parametrize(("scale", "frames_before"), [(0.9, 50), (1.3, 50), (1.3, 0)])
def test_a_poster_hardly_delays_a_resident(shared, clip, gallery, scale, frames_before):
    visit = clip("live/0001/day2-2") + clip("live/0001/day2-3")
    photo = read_photo(shared / "faces/gt/s30/01.jpg")
    assert spoofs.poster_delay(visit, photo, scale, frames_before, gallery) <= 0.5


def test_nor_does_one_that_is_much_larger_than_they_are(shared, clip, gallery):
    visit = [forgeries.shrunk(picture, 0.6) for picture in clip("live/0001/day2-2")]
    photo = read_photo(shared / "faces/gt/s30/01.jpg")
    assert spoofs.poster_delay(visit, photo, 2.5, 20, gallery) <= 0.5


def test_what_a_resident_does_before_a_poster_gives_way_counts(shared, clip, verified, nuaa):
    enrolment = {"0004": files_under(nuaa / "live/0004/day2-1")}
    gallery = Gallery(verified, visits.templates_of(enrolment, verified))
    photo = read_photo(shared / "faces/gt/s07/01.jpg")
    assert spoofs.poster_delay(clip("live/0004/day2-2"), photo, 1.3, 0, gallery) <= 0.5


def test_someone_who_is_missed_in_a_mask_is_asked_to_take_it_off(play, clip, verified):
    pictures, faces = clip("live/0004/day2-1"), verified.detector.faces
    assert play(forgeries.masked(each, faces(each)[0]) for each in pictures) is Reason.COVERED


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
    assert [line.split(";")[0] for line in done.err.splitlines()] == [
        f"{blurred}: the face is blurred",
        f"{dark}: the face is too dark",
        f"{turned}: the face is turned away",
        f"{other}: unlike the other photos of ann",
    ]
    assert (done.status, done.out) == (1, "ann: enrolled, 4 faces\n")
    assert foveagate("enrol", "ann", other).status == 1
    assert foveagate("enrol", "bob", other, shared / "faces/gt/s03/01.jpg").status == 1
    people = foveagate("people", "--json").records
    assert [(person["name"], person["faces"]) for person in people] == [("ann", 4)]


@pytest.mark.usefixtures("with_networks")
def test_look_alikes_are_refused_or_else_asked_for_a_pin(nuaa, foveagate, replay):
    first, second, later = (nuaa / f"live/0001/day2-{number}" for number in (1, 2, 3))
    foveagate("enrol", "ann", first)
    assert "is enrolled as ann" in foveagate("enrol", "anne", second).err
    assert foveagate("enrol", "--twin", "anne", second).status == 0
    pin = foveagate("pin", "--json", "anne").records[0]["pin"]
    assert replay(later, "--policy", "face") == "pin_needed"
    assert replay(later, "--policy", "face", "--pin", pin) == "face_and_pin"
