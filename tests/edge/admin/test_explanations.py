from dataclasses import replace
from datetime import datetime

import cv2
import pytest
from people import ANN, STRANGER, drawn, visit, write

from edge.admin.reports.explanations import explain
from edge.config import Config, DoorConfig

MONDAY_NOON = datetime(2027, 3, 1, 12).astimezone()


def far(picture):
    return cv2.copyMakeBorder(picture, 400, 400, 500, 500, cv2.BORDER_REPLICATE)


@pytest.fixture
def why(store, recogniser, foveagate):
    foveagate("pin", "ann")

    def ask(picture, recogniser=recogniser):
        return explain(store, recogniser, Config(), picture, True, lambda: MONDAY_NOON)

    return ask


@pytest.mark.parametrize(
    ("command", "reason", "words"),
    [
        ("people", "pin_needed", "Recognised as ann. The door would open with their PIN."),
        ("suspend ann", "suspended", "ann is suspended."),
        ("access ann --hours 08:00-09:00", "outside_hours", "08:00-09:00"),
        ("access ann --from 2099-01-01", "not_yet_valid", "2099-01-01"),
        ("lockdown", "locked_down", "lockdown"),
    ],
)
def test_the_verdict_is_the_doors_own(why, foveagate, tmp_path, command, reason, words):
    foveagate(*command.split())
    found = why(drawn(ANN, 10))
    assert (found.reason, words in found.verdict + found.cause) == (reason, True)
    write(tmp_path / "visit", visit(ANN))
    replayed = foveagate("replay", "--json", "--at", "2027-03-01 12:00", tmp_path / "visit")
    assert replayed.records[0]["reason"] == reason


def test_distance_light_and_liveness_come_before_the_name(why, recogniser):
    picture, as_a_print = drawn(ANN, 10), replace(recogniser, liveness=lambda *_: False)
    found = why(far(picture)), why(picture // 14), why(picture, as_a_print), why(picture * 0)
    assert [each.reason for each in found] == ["too_far", "too_dark", "not_live", "no_face"]
    assert {each.verdict for each in found} == {"The door would stay locked."}
    assert all(each.advice for each in found)
    assert found[2].face is None


def test_liveness_counts_wherever_it_does_at_the_door(store, recogniser):
    config = Config(door=DoorConfig(policy=["cmqe", "card+face"]))
    asked = []
    checking = replace(recogniser, liveness=lambda *seen: asked.append(seen) or True)
    assert (explain(store, checking, config, drawn(ANN, 10), True).reason, len(asked)) == (
        "recognised",
        1,
    )


def test_a_missed_face_comes_with_a_cause_and_can_be_added(why, foveagate, tmp_path):
    (photo,) = write(tmp_path / "p", [drawn(STRANGER, 10) // 2])
    found = why(cv2.imread(str(photo)))
    assert (found.reason, "much darker" in found.cause) == ("unknown", True)
    assert "--same-person" in foveagate("explain", photo, "--add-to", "ann").err
    assert foveagate("explain", photo, "--add-to", "ann", "--same-person").status == 0
    done = foveagate("explain", photo, "-o", tmp_path / "why.png")
    assert "that of ann" in done.out or "Recognised as ann" in done.out
    assert cv2.imread(str(tmp_path / "why.png")).shape == (856, 800, 3)


@pytest.mark.parametrize("options", [[], ["--faces"]])
def test_an_explanation_ends_with_the_person(why, foveagate, store, options):
    found = why(drawn(ANN, 10))
    assert found.is_current(store)
    foveagate("remove", "ann", *options)
    assert not found.is_current(store)
