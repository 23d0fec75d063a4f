import csv
import io
import os
import shutil
import subprocess
from collections import Counter
from datetime import datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.access.hours import parse_hours
from edge.admin.reports.event_log import stamp
from edge.store.events import Event, Filter

NOON = 1_803_902_400  # 2027-03-01 12:00 UTC
DAY = 24 * 3600


@pytest.fixture
def events(foveagate, store, tmp_path):
    (tmp_path / "door.toml").write_text('[clock]\nzone = "America/New_York"')
    rows = [("recognised", 1), ("unknown", None), ("suspended", 2), ("forced", None)]
    for n, (reason, number) in enumerate(rows):
        token = number and store.people.numbered(number).person.token
        store.events.add([Event(NOON + n * DAY, True, reason, token, number)], 100)
    return lambda *more: foveagate("--config", tmp_path / "door.toml", "events", *more)


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ([], [1, 2, 3, 4]),
        (["--person", "Bob"], [3]),
        (["--person", "bo"], [3]),
        (["--person", "2"], [3]),
        (["--hours", "Tue-Wed 06:30-07:30"], [2, 3]),
        (["--hours", "Tue-Wed 06:30-07:30", "--limit", "1"], [3]),
        (["--hours", "22:00-06:00"], []),
        (["--limit", "0"], []),
        (["--since", "2027-03-02", "--until", "2027-03-03"], [2, 3]),
        (["--until", "20270302"], [1, 2]),
        (["--until", "2027-03-02 07:00"], [1]),
        (["--result", "refused"], [2, 3]),
        (["--result", "refused", "--reason", "forced"], []),
        (["--limit", "2"], [3, 4]),
    ],
)
def test_filters(events, store, options, ids):
    store.people.add("Room 21")
    assert [record["id"] for record in events("--json", *options).records] == ids


def test_an_erased_person_leaves_a_number_and_no_name(events, foveagate):
    assert events("--json").records[0] == {
        "id": 1, "time": "2027-03-01T07:00:00-05:00", "result": "unlocked", "reason": "recognised",
        "person": "ann", "number": 1, "detail": "", "clock_trusted": True,
    }  # fmt: skip
    foveagate("remove", "ann")
    assert "number 1, since erased - Face recognised" in events().out


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("@a", "'@a"),
        ("007", "'007"),
        ("a;=b", "a;'=b"),
        ('Zoë, "Z"', 'Zoë, "Z"'),
    ],
)
def test_a_name_stays_text_in_a_spreadsheet(events, store, name, cell):
    store.events.add([Event(NOON, True, "pin_alone", *store.people.add(name)[:2])], 100)
    assert list(csv.DictReader(io.StringIO(events("--csv").out)))[-1]["person"] == cell


def test_the_log_is_bounded_by_size_and_by_the_ages_that_are_known(store):
    log = store.events
    times = [(1, True), (2, True), (0, False), (3, True), (0, False), (9, True)]
    log.add([Event(time, trusted, "unknown") for time, trusted in times], 5)
    assert [event.id for event in log.all(Filter())] == [2, 3, 4, 5, 6]
    log.drop_before(5, 100)
    assert [event.id for event in log.all(Filter())] == [5, 6]


@given(
    st.integers(10**9, 4 * 10**9),
    st.sampled_from(["Europe/Rome", "Asia/Kathmandu", "Australia/Lord_Howe"]),
)
def test_times_are_as_the_standard_library_gives_them(time, zone):
    assert stamp(time, ZoneInfo(zone)) == datetime.fromtimestamp(time, ZoneInfo(zone)).isoformat()


@pytest.mark.parametrize(
    "name", ["America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu", None]
)
def test_hours_and_days_follow_the_wall_clock_through_its_changes(store, name):
    zone, hours = name and ZoneInfo(name), parse_hours("Tue 01:59-02:31, Sat-Sun 23:10-03:00")
    times = [NOON + 0.9 + 659 * n for n in range(6000)]
    store.events.add([Event(time, True, "card") for time in times], len(times))
    covered = [time for time in times if hours.cover(datetime.fromtimestamp(time, zone))]
    wanted = Filter(hours=hours, zone=zone)
    assert [event.time for event in store.events.all(wanted)] == covered
    days = Counter(datetime.fromtimestamp(time, zone).date() for time in covered)
    assert {each.day: each.events for each in store.events.count_by_day(wanted)} == days


def test_a_reason_from_another_version_is_shown_as_it_is(events, store):
    store.events.add([Event(NOON, True, "=iris_scan")], 100)
    assert events().out.splitlines()[-1].endswith("note     =iris_scan")
    assert events("--csv").out.splitlines()[-1].split(",")[3] == "'=iris_scan"
    for options in ["--result", "note"], ["--reason", "=iris_scan"]:
        assert [record["reason"] for record in events("--json", *options).records] == ["=iris_scan"]
    assert events("--reason", "forsed").status == 2


@pytest.mark.parametrize("option", ["--admin", "--person"])
def test_an_admins_unlocks_are_found_by_their_name(events, store, option):
    actors = "Émile", "pi (command line)"
    store.events.add([Event(NOON, True, "by_admin", actor=actor) for actor in actors], 100)
    for typed, actor in zip(("émile", "pi"), actors, strict=True):
        assert [record["detail"] for record in events("--json", option, typed).records] == [actor]
    done = events(option, "émile")
    assert (done.out[-29:], done.err) == (
        "Émile - Unlocked by an admin\n", "Times are in America/New_York.\n",
    )  # fmt: skip
    assert events(option, "zed").status == 1


def test_libreoffice_reads_times_as_times_and_names_as_text(events, store, tmp_path):
    if not shutil.which("soffice"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs LibreOffice")
    for name in "=1+1", "Zoë 김":
        store.events.add([Event(NOON, True, "suspended", *store.people.add(name)[:2])], 100)
    (tmp_path / "events.csv").write_text(events("--csv").out, "utf-8")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    # Commas, quotes, UTF-8, and the dates that the import dialog offers to detect.
    options = "--headless", "--infilter=CSV:44,34,76,1,,0,false,true", "--convert-to", "xlsx"
    subprocess.run(["soffice", profile, *options, "events.csv"], cwd=tmp_path, check=True)
    header, *rows = openpyxl.load_workbook(tmp_path / "events.xlsx").active.values
    assert header[:8] == tuple(events("--json").records[0])
    table = dict(zip(header, zip(*rows, strict=True), strict=True))
    assert table["local_time"][:4] == tuple(datetime(2027, 3, day, 7) for day in (1, 2, 3, 4))
    assert set(table["zone"]) == {"America/New_York"}
    assert table["description"][:2] == ("Face recognised", "Face not recognised")
    assert table["person"][-2:] == ("'=1+1", "Zoë 김")
