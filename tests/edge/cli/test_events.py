import csv
import io
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.admin.reports import stamp
from edge.store import removals
from edge.store.events import Event, Events, Filter

NOON = 1_803_902_400  # 2027-03-01 12:00 UTC
DAY = 24 * 3600


@pytest.fixture
def events(foveagate, store, tmp_path):
    (tmp_path / "door.toml").write_text('[clock]\nzone = "America/New_York"')
    rows = [("recognised", 1), ("unknown", None), ("suspended", 2), ("forced", None)]
    Events(store).add([Event(NOON + n * DAY, True, *row, "") for n, row in enumerate(rows)], 100)
    return lambda *more: foveagate("--config", tmp_path / "door.toml", "events", *more)


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ([], [1, 2, 3, 4]),
        (["--person", "Bob"], [3]),
        (["--person", "bo"], [3]),
        (["--since", "2027-03-02", "--until", "2027-03-03"], [2, 3]),
        (["--until", "2027-03-02 07:00"], [1]),
        (["--result", "refused"], [2, 3]),
        (["--result", "refused", "--reason", "forced"], []),
        (["--limit", "2"], [3, 4]),
    ],
)
def test_filters(events, options, ids):
    assert [record["id"] for record in events("--json", *options).records] == ids


def test_an_erased_person_leaves_a_number_and_no_name(events, store):
    assert events("--json").records[0] == {
        "id": 1, "time": "2027-03-01T07:00:00-05:00", "result": "unlocked", "reason": "recognised",
        "person": "ann", "number": 1, "detail": "", "clock_trusted": True,
    }  # fmt: skip
    removals.remove(store, "ann")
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
    Events(store).add([Event(NOON, True, "pin_alone", store.add(name), "")], 100)
    assert list(csv.DictReader(io.StringIO(events("--csv").out)))[-1]["person"] == cell


def test_the_log_is_bounded_by_size_and_by_the_ages_that_are_known(store):
    log = Events(store)
    times = [(1, True), (2, True), (0, False), (3, True), (0, False), (9, True)]
    log.add([Event(time, trusted, "unknown", None, "") for time, trusted in times], 5)
    assert [event.id for event in log.all(Filter())] == [2, 3, 4, 5, 6]
    log.drop_before(5)
    assert [event.id for event in log.all(Filter())] == [5, 6]


@given(
    st.integers(10**9, 4 * 10**9),
    st.sampled_from(["Europe/Rome", "Asia/Kathmandu", "Australia/Lord_Howe"]),
)
def test_times_are_as_the_standard_library_gives_them(time, zone):
    assert stamp(time, ZoneInfo(zone)) == datetime.fromtimestamp(time, ZoneInfo(zone)).isoformat()
