"""A stranger or a print takes a resident's place, at each moment of a visit to the whole door."""

import shutil
from functools import cache
from itertools import chain, cycle, islice

import cv2
import numpy as np
import pytest

from edge.access.keypad import ENTER
from edge.access.reasons import Reason
from edge.config import Config
from edge.door.replay import SimulatedDoor
from edge.hardware.frames import Frame
from edge.hardware.readers import CardRead
from edge.store.store import Store
from edge.training.setups import gallery_cache
from edge.vision.photos import files_under, read_photo
from tools.benchmark.bench import fill, trained
from tools.datasets import Subject

PIN, CARD = "314159", "101"
STRANGER, PRINT, COPY = "live/0010/day3-2", "print/0011/day3-0101", "a copy"
FOLLOWED = 9  # a frame between two looks at the resident


@pytest.fixture(scope="module")
def clip(shared):
    return cache(lambda name: [read_photo(f) for f in files_under(shared / "faces/nuaa" / name)])


@pytest.fixture(scope="module")
def resident(clip):
    return [picture for take in "234" for picture in clip(f"live/0011/day3-{take}")]


@pytest.fixture(scope="module")
def enrolled(shared, verified, tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("swaps"))
    photos = files_under(shared / "faces/nuaa/live/0011/day3-1")[:3]
    fill(store, trained([Subject("ann", [], photos, [])], verified), verified)
    [ann] = store.people.named("ann")
    store.credentials.set_pin(ann.person.token, PIN)
    store.credentials.add_card(ann.person.token, CARD)
    yield store
    store.close()
    shutil.rmtree(store.folder)


@pytest.fixture
def swapped(resident, clip, verified, monkeypatch):
    """Gives the resident's frames up to a moment, and from then on another's.

    A copy has the resident's own pixels, so that only liveness can tell it from them.
    """
    copies, liveness = [each.copy() for each in resident], verified.liveness

    def is_live(picture, face):
        return not any(picture is each for each in copies) and liveness(picture, face)

    def frames(moment, other):
        later = islice(cycle(copies), moment, None) if other == COPY else cycle(clip(other))
        return chain(islice(cycle(resident), moment), later)

    monkeypatch.setattr(verified, "liveness", is_live)
    return frames


@pytest.fixture
def visit(enrolled, verified, monkeypatch):
    """Types the PIN or shows the card just before frame `end`, and gives the door's answer."""
    monkeypatch.setattr("edge.store.hashing.matches", lambda stored, pin: stored == pin)

    def run(pictures, end, policy="face+pin"):
        config = Config.model_validate({"door": {"policy": policy}, "keypad": {"usb": True}})
        door = SimulatedDoor(config, enrolled, gallery_cache(enrolled, verified))
        run.seen = []
        for index, picture in enumerate(islice(pictures, end + 20)):
            if index == end - 1 and policy == "face+pin":
                list(map(door.take, PIN))
            if index == end:
                door.take(ENTER if policy == "face+pin" else CardRead(CARD, door.now))
            if seen := door.observe(Frame(picture, index / 10)):
                run.seen.append(seen)
                door.take(seen)
            if answers := [each.decision for each in door.answers if each.attempt.deliberate]:
                assert door.lock.unlocked == answers[0].granted
                return answers[0].reason
        raise AssertionError("there was no answer")

    return run


def test_a_resident_is_followed_while_they_type_and_judged_again_at_enter(visit, resident):
    assert visit(resident, FOLLOWED) is Reason.FACE_AND_PIN
    assert [bool(each.followed) for each in visit.seen] == [0] * 3 + [1] * (FOLLOWED - 3) + [0]
    assert [bool(each.face) for each in visit.seen] == [0, 0, 1] + [0] * (FOLLOWED - 3) + [1]


@pytest.mark.parametrize("other", [STRANGER, PRINT, COPY])
def test_a_swap_between_two_looks_just_before_enter_opens_nothing(visit, swapped, other):
    assert visit(swapped(FOLLOWED - 1, other), FOLLOWED) is Reason.FACE_NEEDED


@pytest.mark.slow
@pytest.mark.parametrize("other", [STRANGER, PRINT, COPY])
def test_nor_does_a_swap_at_any_other_moment(visit, swapped, other):
    for moment in range(FOLLOWED + 5):
        assert visit(swapped(moment, other), FOLLOWED + 4) is Reason.FACE_NEEDED, moment
        assert not any(each.face for each in visit.seen[moment:]), moment


def test_a_card_counts_with_a_followed_face_and_not_with_its_copy(visit, resident, swapped):
    policy = ["face+pin", "card+face"]
    assert visit(resident, 25, policy) is Reason.CARD_AND_FACE
    assert visit(swapped(FOLLOWED - 1, COPY), FOLLOWED, policy) is Reason.FACE_NEEDED


def test_a_copy_is_followed_for_three_seconds_at_most(visit, swapped):
    assert visit(swapped(3, COPY), 36) is Reason.FACE_NEEDED
    assert not any(each.followed or each.face for each in visit.seen[33:])


def test_one_frame_that_fails_costs_a_resident_nothing(visit, resident, swapped):
    slip = list(islice(swapped(FOLLOWED, COPY), FOLLOWED + 1))
    assert visit(slip + resident[FOLLOWED + 1 :], FOLLOWED) is Reason.FACE_AND_PIN


def test_nor_does_half_a_second_of_them_round_enter(visit, resident, swapped):
    slip = list(islice(swapped(FOLLOWED, COPY), FOLLOWED + 5))
    assert visit(slip + resident[FOLLOWED + 5 :], FOLLOWED) is Reason.FACE_AND_PIN
    assert any(each.replaced for each in visit.seen)


def test_a_resident_who_comes_back_before_enter_gets_in(visit, resident, clip):
    pictures = resident[:4] + clip(STRANGER)[:6] + resident[10:]
    assert visit(pictures, 11) is Reason.FACE_AND_PIN
    assert any(each.replaced for each in visit.seen)


def test_so_does_one_who_bends_out_of_view_with_somebody_behind_them(visit, resident, clip):
    away = np.array([[0.48, 0, 190], [0, 0.48, 105]])
    behind = [cv2.warpAffine(each, away, (640, 480)) for each in clip(STRANGER)]
    assert visit(resident[:4] + behind, FOLLOWED) is Reason.FACE_AND_PIN
    assert visit.seen[-1].issue not in (None, Reason.NO_FACE, Reason.TOO_FAR)


def test_a_camera_that_stops_holds_up_a_pin_for_a_second_at_most(enrolled, verified, resident):
    config = Config.model_validate({"keypad": {"usb": True}})
    door = SimulatedDoor(config, enrolled, gallery_cache(enrolled, verified))
    for index, picture in enumerate(resident[:5]):
        door.take(door.observe(Frame(picture, index / 10)))
    list(map(door.take, [*PIN, ENTER]))
    asked = len(door.answers)
    door.now += 1.05
    door.take("x")
    assert [each.attempt.digits for each in door.answers[asked - 1 :]] == [None, PIN]
