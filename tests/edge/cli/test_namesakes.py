"""Two people share a name, and no command mistakes one for the other."""

import json
import time
import zipfile
from contextlib import closing

import pytest
from people import ANN, BOB, drawn, write

from edge.admin.people import accounts
from edge.store.events import Event
from edge.store.store import Store

LIST = "name,id,card\nJo Lee,A1,1001\nJo Lee,B2,1002\n"


@pytest.fixture
def listed(tmp_path):
    (file := tmp_path / "list.csv").write_text(LIST)
    return file


@pytest.fixture
def door(foveagate, listed, state):
    assert foveagate("import", listed).status == 0
    with closing(Store(state)) as store:
        yield store


def came(door, number):
    person = door.people.numbered(number).person
    door.events.add([Event(time.time(), True, "card", person.token, person.number)], 100)


@pytest.mark.parametrize(
    "command",
    [
        "access {} --until 2099-01-01",
        "suspend {}",
        "pin {}",
        "card {} 3003",
        "card {} --revoke",
        "rename {} Joe",
        "remove {}",
        "enrol {} PHOTOS",
    ],
)
@pytest.mark.parametrize("second", ["id:b2", "Number: 2"])
def test_a_change_reaches_only_the_one_who_is_meant(door, foveagate, photos, command, second):
    def run(who):
        given = {"{}": who, "PHOTOS": photos / "bob"}
        return foveagate(*(given.get(word, word) for word in command.split()))

    before = door.people.all()
    refused = run("jo lee")
    assert "fits 2 people, so give number:1 (id:A1) or number:2 (id:B2)" in refused.err
    for done in refused, run("id:C3"), run("number:3"):
        assert (done.status, door.people.all()) == (1, before)
    assert run(second).status == 0
    assert [each in door.people.all() for each in before] == [True, False]
    assert door.people.count() <= 2


@pytest.mark.parametrize(
    "command", ["resume", "faces", "remove --faces", "events --person", "audit --person"]
)
def test_the_other_commands_refuse_the_name_and_take_the_id(door, foveagate, command):
    refused = foveagate(*command.split(), "Jo Lee")
    assert (refused.status, "fits 2 people" in refused.err) == (1, True)
    assert foveagate(*command.split(), "id:B2").status == 0
    assert foveagate(*command.split(), "id:C3").status == 1


def test_the_logs_and_the_export_keep_them_apart(door, foveagate, tmp_path):
    for number in 1, 2, 2:
        came(door, number)
    found = foveagate("events", "--json", "--person", "id:B2").records
    assert [each["number"] for each in found] == [2, 2]
    assert foveagate("export", "Jo Lee", tmp_path / "jo.zip").status == 1
    assert foveagate("export", "number:2", tmp_path / "jo.zip").status == 0
    with zipfile.ZipFile(tmp_path / "jo.zip") as archive:
        held = b"".join(map(archive.read, archive.namelist()))
    assert (b'"1002"' in held, b'"1001"' in held) == (True, False)


def test_the_monthly_report_counts_each_of_them(door, foveagate):
    came(door, 2)
    report = json.loads(foveagate("report", "--json").out)
    assert report["by_person"] == {"Jo Lee (number 2)": 1}
    assert report["absent"] == ["Jo Lee (number 1)"]


def test_a_preview_says_which_of_them_it_means(door, foveagate, listed):
    listed.write_text("name,id,card\nJo Lee,B2,2002\n")
    done = foveagate("import", listed, "--lapse-missing")
    assert "Changed: Jo Lee (number 2): gets the card 2002" in done.out
    assert "No longer on the list: Jo Lee (number 1)." in done.out
    said = foveagate("undo", done.err.split()[-1], "--dry-run").out
    assert "Jo Lee (number 1) will no longer be lapsed." in said


def test_a_list_without_ids_asks_which_of_them_it_means(door, foveagate, listed):
    listed.write_text("name,until\nJo Lee,2099-01-01\n")
    before, done = door.people.all(), foveagate("import", listed, "--lapse-missing")
    assert (done.status, door.people.all()) == (1, before)
    assert foveagate("import", listed, "--answer", "2=same").status == 1
    assert foveagate("import", listed, "--answer", "2=number:2").status == 0
    assert [bool(each.rules.last_day) for each in door.people.all()] == [False, True]


def test_their_new_pins_are_told_apart(foveagate, listed):
    listed.write_text("name,id,pin_alone\nJo Lee,A1,yes\nJo Lee,B2,yes\n")
    sheet = foveagate("import", listed).out.splitlines()[-2:]
    assert [line[8:-7] for line in sheet] == [
        "Jo Lee (id A1), who types 1",
        "Jo Lee (id B2), who types 2",
    ]


def test_their_photos_go_by_their_ids(foveagate, listed, state, tmp_path):
    folder = tmp_path / "photos"
    files = write(folder, [drawn(ANN, 0), drawn(BOB, 0), drawn(BOB, 1), drawn(ANN, 1)])
    for file, title in zip(files, ["A1", "B2 Jo Lee", "B2-2", "Jo Lee"], strict=True):
        file.rename(folder / f"{title}.jpg")
    done = foveagate("import", listed, "--photos", folder, "--consented")
    assert "Jo Lee.jpg: not used, because rows 2 and 3 both fit it" in done.err
    with closing(Store(state)) as store:
        assert [accounts.find(store, who).faces for who in ("id:A1", "id:B2")] == [1, 2]


def test_a_namesake_is_enrolled_only_on_purpose(foveagate, photos, state):
    assert foveagate("enrol", "Jo Lee", photos / "ann").status == 0
    assert foveagate("enrol", "Jo Lee", photos / "bob").status == 1
    assert foveagate("enrol", "Jo Lee", photos / "bob", "--namesake").status == 0
    assert "give --namesake" in foveagate("add", "Jo Lee").err
    assert foveagate("add", "Jo Lee", "--namesake").status == 0
    assert "so give commands number:3" in foveagate("rename", "number:3", "JO LEE").err
    with closing(Store(state)) as store:
        assert [each.faces for each in store.people.named("Jo Lee")] == [5, 5, 0]


def test_swapped_ids_can_be_put_right_and_no_blanket_answer_swaps_the_people(
    foveagate, state, listed
):
    def people():
        with closing(Store(state)) as store:
            return [
                (each.person.name, each.member_id, each.pin_hash) for each in store.people.all()
            ]

    listed.write_text("name,id,pin_alone\nAnn Lee,7,yes\nPeter Jones,8,yes")
    foveagate("import", listed)
    ann, peter = people()
    listed.write_text("name,id,pin_alone\nAnn Lee,8,yes\nPeter Jones,7,yes")
    assert (foveagate("import", listed, "--answer", "all=same").status, people()) == (
        1,
        [ann, peter],
    )
    foveagate("import", listed, "--answer", "2=number:1", "--answer", "3=number:2")
    assert people() == [("Ann Lee", "8", ann[2]), ("Peter Jones", "7", peter[2])]
