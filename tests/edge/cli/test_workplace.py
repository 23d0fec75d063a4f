"""The members' list, groups, cards and the report, as a manager uses them."""

import re
import shutil
from contextlib import closing
from datetime import UTC, date, datetime

import pytest
from people import drawn, write

from edge.access.rules import refusal
from edge.admin.actors import full_admin
from edge.admin.lists import members
from edge.admin.people import accounts
from edge.config import Config
from edge.errors import InputError
from edge.store import hashing
from edge.store.events import Event
from edge.store.store import Store

MARCH = """name,id,group,card,until
ann,1,Staff,1001,
bob,2,Members,1002,2099-12-31
cy,3,Members,,
"""


@pytest.fixture
def imported(foveagate, tmp_path):
    def run(text, *options):
        (tmp_path / "list.csv").write_text(text)
        return foveagate("import", tmp_path / "list.csv", *options)

    return run


@pytest.fixture
def door(imported, state):
    """An empty door after its first list."""
    assert imported(MARCH).status == 0
    with closing(Store(state)) as store:
        yield store


def rows(foveagate):
    return [line.rstrip(",") for line in foveagate("people", "--csv").out.splitlines()[1:]]


def test_a_preview_changes_nothing(imported, state):
    done = imported(MARCH, "--dry-run")
    assert "New: bob: until 2099-12-31; in Members; gets the card 1002" in done.out
    assert "The group Staff is new" in done.out
    assert not state.exists()


def test_the_list_comes_out_as_it_went_in_and_again_changes_nothing(door, foveagate, imported):
    assert rows(foveagate) == [
        "ann,1,Staff,1001",
        "bob,2,Members,1002,,,2099-12-31",
        "cy,3,Members",
    ]
    written = foveagate("people", "--csv").out
    before = door.revision(), len(list(door.audit.all()))
    assert all("nothing to change" in imported(text).out for text in (MARCH, written))
    assert (door.revision(), len(list(door.audit.all()))) == before


def test_next_months_list(door, foveagate, imported):
    token = accounts.find(door, "bob").person.token
    april = "id,name,card\n002,robert,1001\n3,cy,1002\n4,dee,\n"
    done = imported(april)
    assert "No longer on the list: ann." in done.out
    assert not accounts.find(door, "ann").rules.lapsed
    assert accounts.find(door, "robert").person.token == token
    assert rows(foveagate) == [
        "ann,1,Staff",
        "cy,3,Members,1002",
        "dee,4",
        "robert,2,Members,1001,,,2099-12-31",
    ]
    foveagate("add", "guest")
    imported(april, "--suspend-missing")
    assert [each.person.name for each in door.people.all() if each.rules.lapsed] == ["ann"]


def test_a_list_brings_back_nothing_that_was_taken_away(door, foveagate, imported):
    foveagate("remove", "ann")
    foveagate("suspend", "cy")
    foveagate("card", "bob", "--revoke")
    foveagate("card", "bob", "2002")
    done = imported(MARCH.replace("ann,", "anne,"))
    assert "anne, in row 2, has the id of somebody who was removed. They are left out" in done.err
    assert "does not get the card 1002" in done.out
    assert rows(foveagate) == ["bob,2,Members,2002,,,2099-12-31", "cy,3,Members"]
    assert accounts.find(door, "cy").rules.suspended


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("eve,4,,,", "the id 4 is in row 2 too"),
        ("eve,5,,77,", "the card 77 is in row 2 too"),
        ("ann,1,,2002,", "the card 2002 belongs to cy"),
    ],
)
def test_one_bad_row_stops_the_whole_list(door, foveagate, imported, row, cause):
    foveagate("card", "cy", "2002")
    before = door.revision()
    done = imported(f"name,id,group,card,until\ndee,4,New,77,\n{row}\n")
    assert (done.status, door.revision()) == (1, before)
    assert re.search(f"row 3: .*{cause}", done.err)


def test_a_misspelt_group_lifts_no_limit(door, foveagate, imported):
    assert "new group" not in foveagate("group", "members", "--hours", "17:00-22:00").err
    before, text = rows(foveagate), MARCH.replace("Members", "Member")
    done = imported(text)
    assert (done.status, rows(foveagate)) == (1, before)
    assert 'row 3: this door has no group called "Member"' in done.err
    assert "new group" in foveagate("group", "Member").err
    assert imported(text).status == 0


@pytest.mark.parametrize("credential", ["face", "pin", "card"])
def test_an_id_that_may_have_passed_to_a_newcomer_is_asked_about(
    door, foveagate, imported, photos, credential
):
    commands = {
        "face": ("enrol", "bob", photos / "bob"),
        "pin": ("pin", "bob"),
        "card": ("card", "bob", "2002"),
    }
    assert foveagate(*commands[credential]).status == 0
    said = imported("id,name,card\n2,Bob Lee,1002\n", "--dry-run", "--answer", "2=same").out
    assert "Bob Lee: renamed from bob\n" in said
    before, text = door.revision(), "id,name,card\n2,dee,1002\n"
    done = imported(text)
    assert (done.status, door.revision()) == (1, before)
    assert "dee, in row 2, has the id of bob (number 2)" in done.err
    foveagate("rename", "bob", "dee")
    assert imported(text).status == 0


@pytest.mark.parametrize(
    ("new", "status"), [("amy lee", 1), ("john lee", 1), ("jon park", 1), ("JON LEE", 0)]
)
def test_a_similar_name_does_not_pass_a_pin_on(door, foveagate, imported, new, status):
    foveagate("rename", "bob", "jon lee")
    foveagate("pin", "jon lee")
    assert imported(f"id,name\n2,{new}\n").status == status
    assert accounts.find(door, "id:2").person.name == "jon lee"


def test_a_newcomer_with_an_old_id_gets_nothing_of_its_owners(door, foveagate, imported):
    foveagate("pin", "bob")
    assert imported("id,name\n2,dee\n", "--answer", "2=new").status == 0
    dee = accounts.find(door, "id:2")
    assert (dee.person.name, dee.pin_hash, dee.cards) == ("dee", None, ())


def test_a_respelt_name_does_not_end_a_suspension(foveagate, imported):
    imported("name,card\nJon Smith,1001\n")
    foveagate("suspend", "Jon Smith")
    done = imported("name,card\nJohn Smith,1001\n")
    assert "John Smith, in row 2, has the card of Jon Smith" in done.err
    assert (done.status, rows(foveagate)) == (1, ["Jon Smith,,,1001"])


def test_somebody_who_was_renamed_and_removed_stays_out(foveagate, imported):
    imported(text := "name,card\nann,1001\nbob,1002\n")
    foveagate("rename", "ann", "Annie")
    foveagate("remove", "Annie")
    assert (imported(text).status, rows(foveagate)) == (1, ["bob,,,1002"])


def test_empty_hours_lift_no_limit(door, foveagate):
    foveagate("group", "members", "--hours", "17:00-22:00")
    assert foveagate("group", "members", "--hours", "").status == 2
    assert door.groups.named("members").hours
    assert foveagate("group", "members", "--hours", "always").status == 0
    assert not door.groups.named("members").hours


def test_an_end_at_midnight_gains_no_day_through_the_list(door, foveagate, imported):
    foveagate("access", "ann", "--until", "2099-06-01 00:00")
    assert "nothing to change" in imported(foveagate("people", "--csv").out).out
    rules = accounts.find(door, "ann").rules
    assert f"{rules.last_day} {rules.last_time}" == "2099-05-31 23:59:00"


def test_cards_that_would_open_nothing_are_mentioned(imported, foveagate, tmp_path):
    assert "Cards do not open this door" in imported(MARCH).out
    assert "Cards do not open this door" in foveagate("card", "cy", "5").err
    (tmp_path / "door.toml").write_text('[door]\npolicy = "card"')
    assert not foveagate("--config", tmp_path / "door.toml", "card", "cy", "6").err


def test_nobody_is_absent_before_they_were_added(door, foveagate):
    assert foveagate("report", "2020-01", "--json").records[0]["absent"] == []


def test_a_failure_half_way_leaves_nothing(door, foveagate, imported, monkeypatch):
    def fail(*arguments, **options):
        raise OSError("the card was pulled")

    before = rows(foveagate)
    monkeypatch.setattr(members, "write_card", fail)
    assert imported("name,group,card\ndee,New,\neve,,5\n").status == 1
    assert (rows(foveagate), len(door.groups.all())) == (before, 2)


def test_a_removal_during_the_preview_is_not_undone(door, foveagate):
    plan = members.preview(
        door, Config(), date.today(), members.examine(door, b"name,card\nann,5\n", "list")
    )
    foveagate("remove", "ann")
    with pytest.raises(InputError, match="since the preview"):
        members.apply(door, full_admin("manager"), plan, False)
    assert not door.people.named("ann")


def test_badge_photos_and_the_sheet_of_pins(foveagate, imported, photos, tmp_path, state):
    badges = tmp_path / "badges"
    [unknown] = write(badges, [drawn(0, 0)])
    for name, title in {"ann": "obrien_zoe.JPG", "bob": "0002.jpg", "cy": "cy (1).jpg"}.items():
        shutil.copy(photos / name / "000.jpg", badges / title)
    text = "name,id,consent\nZoë O'Brien,1,yes\nbob,2,2026-05-01\ncy,3,\n"
    done = imported(text, "--photos", badges)
    assert (done.status, unknown.name in done.err) == (1, True)
    assert "cy has not consented" in done.out
    sheet = {name: pin for pin, name in re.findall(r"^(\d{6})  (.*)", done.out, re.M)}
    assert sheet.keys() == {"Zoë O'Brien (id 1)", "bob (id 2)"}
    with closing(Store(state)) as store:
        assert hashing.matches(accounts.find(store, "bob").pin_hash, sheet["bob (id 2)"])
        assert [each.faces for each in store.people.all()] == [1, 0, 1]
    [seen] = foveagate("identify", "--json", photos / "bob/001.jpg").records
    assert seen["candidates"][0]["person"] == "bob"

    assert "nothing to change" in imported(text, "--photos", badges).out
    foveagate("remove", "bob", "--faces")
    assert "nothing to change" in imported(text, "--photos", badges).out


def test_groups_holidays_and_closures(door, foveagate):
    def refused(name, moment):
        when = datetime.fromisoformat(moment)
        return refusal(accounts.find(door, name), when, door.settings.calendar(), door.doors.own())

    foveagate("group", "members", "--hours", "Mon-Fri 17:00-22:00")
    foveagate("group", "staff", "--holidays")
    foveagate(
        "holidays", "--country", "de", "--region", "by", "--close", "2027-08-02", "2027-08-06"
    )
    moments = "2027-01-05 18:00", "2027-01-05 12:00", "2027-01-06 18:00", "2027-08-06 18:00"
    assert [refused("bob", each) for each in moments] == [
        None,
        "outside_hours",
        "holiday",
        "closed",
    ]
    assert [refused("ann", each) for each in moments] == [None, None, None, "closed"]
    foveagate("holidays", "--reopen", "2027-08-04")
    days = (f"2027-08-0{day} 18:00" for day in (3, 4, 5))
    assert [refused("ann", each) for each in days] == ["closed", None, "closed"]
    joined = foveagate("holidays", "--close", "2027-08-03", "2027-08-05", "--json").records[0]
    assert joined["closures"] == [["2027-08-02", "2027-08-06"]]
    foveagate("holidays", "--reopen", "2027-08-01", "2027-08-06")
    assert door.settings.calendar().closures == ()

    assert "still has members" in foveagate("group", "staff", "--remove").err
    assert "not a region of DE" in foveagate("holidays", "--region", "XX").err
    assert "not a known country" in foveagate("holidays", "--country", "Narnia").err
    assert [(g["name"], g["members"]) for g in foveagate("groups", "--json").records] == [
        ("Members", 2),
        ("Staff", 1),
    ]
    actions = {row["action"] for row in foveagate("audit", "--json").records}
    assert {"group_saved", "calendar_set", "card_assigned", "list_imported"} <= actions


def test_cards_by_hand(door, foveagate):
    assert foveagate("card", "ann", "1:1", "--json").records[0]["cards"] == ["1001", "65537"]
    assert "belongs to ann" in foveagate("card", "cy", "1001").err
    assert "has no card 1002" in foveagate("card", "ann", "1002", "--revoke").err
    assert "no card reader" in foveagate("card", "ann", "--tap").err
    foveagate("card", "ann", "1001", "--revoke")
    assert door.people.with_card("1001") is None


def test_a_months_report_follows_the_doors_zone(door, foveagate, tmp_path):
    def event(moment, reason, name=None):
        owner = accounts.find(door, name).person[:2] if name else ()
        time = datetime.fromisoformat(moment).replace(tzinfo=UTC).timestamp()
        return Event(time, True, reason, *owner)

    events = [
        event("2097-02-28 22:30", "card", "cy"),
        event("2097-02-28 23:30", "card", "ann"),
        event("2097-03-02 10:00", "face_and_pin", "ann"),
        event("2097-03-02 10:01", "exit_button"),
        event("2097-03-02 10:02", "outside_hours", "bob"),
        event("2097-03-31 22:30", "card", "bob"),
    ]
    door.events.add(events, 100)
    (tmp_path / "door.toml").write_text('[clock]\nzone = "Europe/Rome"')
    command = "--config", tmp_path / "door.toml", "report", "2097-03"
    [report] = foveagate(*command, "--json").records
    assert report["by_person"] == {"ann": 2}
    assert [day for day, times in report["by_day"].items() if times] == ["2097-03-01", "2097-03-02"]
    assert (report["refusals"], report["absent"]) == ({"outside_hours": 1}, ["bob", "cy"])
    assert foveagate(*command, "--csv").out.splitlines()[1].startswith("ann,2,1,1,0,")
    assert "Did not come\n  bob\n  cy" in foveagate(*command).out


def test_a_newcomer_with_somebodys_card_is_left_out(door, foveagate, imported):
    foveagate("card", "cy", "2002")
    before, text = door.revision(), "name,id,card\neve,5,2002\n"
    assert "eve, in row 2, has the card of cy (number 3)" in imported(text).err
    assert "the card 2002 belongs to cy" in imported(text, "--answer", "2=new").err
    assert door.revision() == before
