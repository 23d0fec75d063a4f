"""A mistake with a members' list is put right by the next list, or by `undo`."""

from contextlib import closing
from datetime import datetime

import pytest

from edge.access.rules import refusal
from edge.store.store import Store

WHOLE = "name,id,card\nann,1,1001\nbob,2,1002\ncy,3,1003\ndee,4,1004\n"
CUT_SHORT = "name,id,card\nann,1,1001\n"


@pytest.fixture
def imported(foveagate, tmp_path):
    def run(text, *options):
        (tmp_path / "list.csv").write_text(text)
        done = foveagate("import", tmp_path / "list.csv", *options)
        assert done.status == 0
        return done

    return run


@pytest.fixture
def door(imported, state):
    imported(WHOLE)
    with closing(Store(state)) as store:
        yield store


def refusals(door):
    now, calendar = datetime.now().astimezone(), door.settings.calendar()
    return [refusal(each, now, calendar, door.doors.own()) for each in door.people.all()]


def last_change(foveagate):
    return foveagate("undo", "--list", "--json").records[-1]["id"]


def test_the_right_list_ends_a_lapse_and_never_a_suspension(door, foveagate, imported):
    foveagate("suspend", "bob")
    assert "To let 3 people lapse, add --lapse-missing." in imported(CUT_SHORT).out
    assert refusals(door) == [None, "suspended", None, None]
    imported(CUT_SHORT, "--lapse-missing")
    assert refusals(door) == [None, "suspended", "lapsed", "lapsed"]
    foveagate("suspend", "cy")
    said = imported(WHOLE).out
    assert "dee: is a member again" in said
    assert "bob stays suspended" in said
    assert refusals(door) == [None, "suspended", "suspended", None]


def test_resuming_ends_no_lapse(door, foveagate, imported):
    imported(CUT_SHORT, "--lapse-missing")
    assert "bob cannot enter" in foveagate("resume", "bob").err
    assert refusals(door)[1] == "lapsed"


def test_an_undo_is_listed_previewed_and_done_once(door, foveagate, imported):
    told = imported(CUT_SHORT, "--lapse-missing").err
    first, last = foveagate("undo", "--list", "--json").records
    assert (first["id"] < last["id"], last["action"]) == (True, "list_imported")
    assert f"foveagate undo {last['id']}\n" in told
    foveagate("suspend", "cy")
    before, done = door.revision(), foveagate("undo", last["id"], "--dry-run")
    assert "dee will no longer be lapsed." in done.out
    assert (done.status, door.revision()) == (0, before)
    assert foveagate("undo", last["id"]).status == 0
    assert refusals(door) == [None, None, "suspended", None]
    again = foveagate("undo", last["id"])
    assert (again.status, "undone already" in again.err) == (1, True)


def test_a_wrong_card_is_dead_after_an_undo_and_the_right_list(door, foveagate, imported):
    imported(WHOLE.replace("1002", "9002"))
    foveagate("undo", last_change(foveagate))
    imported(WHOLE.replace("1002", "2002"))
    assert [bool(door.people.with_card(card)) for card in ("9002", "1002", "2002")] == [0, 0, 1]
    imported(CUT_SHORT, "--lapse-missing")
    assert refusals(door)[1] == "lapsed"


def test_an_erasure_is_not_offered(door, foveagate):
    before = last_change(foveagate)
    foveagate("remove", "ann")
    assert last_change(foveagate) == before


@pytest.mark.parametrize("arguments", ["", "1 --list", "1 --json", "0", "last"])
def test_undo_never_guesses_what_is_meant(door, foveagate, arguments):
    before = door.revision()
    assert (foveagate("undo", *arguments.split()).status, door.revision()) == (2, before)
