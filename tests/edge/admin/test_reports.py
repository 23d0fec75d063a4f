"""The logs and the reports say what is known, and go on saying it."""

import time
from datetime import UTC, date, datetime

import pytest

from edge.admin import undo
from edge.admin.actors import full_admin
from edge.admin.people import accounts
from edge.admin.people.terms import parse_terms
from edge.admin.reports import alarms, attendance
from edge.store import events
from edge.store.database import LEDGER_NAME
from edge.store.doors import Door
from edge.store.events import Event, Filter
from edge.store.records.subjects import SiteValues

ADMIN, BACK = full_admin("admin"), "b" * 32


@pytest.fixture
def back(store):
    store.doors.put(Door(store.doors.own(), "Front"))
    store.doors.put(Door(BACK, "Back", 1))


def at(month, day):
    return datetime(2026, month, day, 12, tzinfo=UTC).timestamp()


def test_alarms_stand_by_kind_and_one_that_came_later_is_not_acknowledged(store, back, foveagate):
    kinds = ["camera: absent", "backup: no stick", "camera: hung"]
    store.events.add([Event(5, True, "fault", detail=each) for each in kinds], 100)
    store.events.add([Event(6, True, "recovered"), Event(7, True, "unknown")], 100)
    seen = alarms.standing(store)
    assert {(e.detail, times) for e, times in seen} == {(kinds[2], 2), (kinds[1], 1)}
    store.events.add_from(BACK, [Event(1, True, "forced")])  # late, from a door that was cut off
    alarms.acknowledge(store, ADMIN, max(event.id for event, _ in seen))
    [left] = foveagate("alarms", "--acknowledge", "--json").records
    assert (left["reason"], left["door"], left["times"]) == ("forced", "Back", 1)
    alarms.acknowledge(store, ADMIN, seen[0][0].id)  # from a page that was left open
    assert foveagate("alarms").out == ""
    assert [row.action for row in store.audit.all()].count("alarms_acknowledged") == 2


def test_several_doors_events_go_by_time_across_pages(store, back, foveagate, monkeypatch):
    monkeypatch.setattr(events, "BATCH", 2)
    store.events.add([Event(moment, True, "bell") for moment in (20, 40, 40)], 100)
    store.events.add_from(BACK, [Event(moment, True, "bell") for moment in (10, 30, 50)])
    doors = [record["door"] for record in foveagate("events", "--json").records]
    assert doors == ["Back", "Front", "Back", "Front", "Front", "Back"]
    first = store.events.newest(Filter(), 2)
    rest = store.events.newest(Filter(), 9, first[-1].id)
    assert [event.time for event in first + rest] == [50, 40, 40, 30, 20, 10]
    for door in "front", "Back":
        assert foveagate("events", "--door", door).out.count(f" {door.title()} - ") == 3
    assert "Front, Back" in foveagate("events", "--door", "Side").err


def test_a_past_month_stays_as_it_was_and_an_unlogged_one_names_nobody(store, monkeypatch):
    def report(month):
        return attendance.report(store, date(2026, month, 1), UTC)

    def on(month, day, change, name):
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda: at(month, day))
            change(store, ADMIN, accounts.find(store, name).person.token)

    store.sql.execute("UPDATE audit SET time = ?", [at(1, 1)])
    ann = accounts.find(store, "ann").person[:2]
    store.events.add([Event(at(3, 3), True, "card", *ann), Event(at(5, 1), True, "bell")], 100)
    on(2, 1, accounts.suspend, "cy")
    assert report(3).absent == ["bob"]
    on(4, 2, accounts.suspend, "bob")
    on(4, 2, accounts.resume, "cy")
    assert (report(3).absent, report(5).absent) == (["bob"], ["ann", "cy"])
    assert list(attendance.export(store, ADMIN, report(3)))[1].startswith("ann,1,,,1,0,")
    for unlogged in report(2), report(4):
        assert (unlogged.absent, unlogged.by_day()) == ([], {})
        assert len(list(attendance.export(store, ADMIN, unlogged))) == 1


def test_who_had_access_goes_by_their_dates_as_they_were_then(store, monkeypatch):
    def absent():
        return [attendance.report(store, date(2026, each, 1), UTC).absent for each in (2, 3, 4)]

    def on(month, day, name, terms=(), **typed):
        monkeypatch.setattr(time, "time", lambda: at(month, day))
        terms = parse_terms(store, date.max, **typed) | dict(terms)
        accounts.set_terms(store, ADMIN, accounts.find(store, name).person.token, terms, None)

    store.sql.execute("UPDATE audit SET time = ?", [at(1, 1)])
    store.events.add([Event(at(month, 1), True, "bell") for month in range(1, 6)], 100)
    on(1, 2, "ann", end="2026-02-28 18:00", hours="Mon-Fri 08:00-18:00")
    on(1, 2, "bob", start="2026-03-10")
    on(1, 2, "cy", {"suspended": True})
    on(3, 5, "cy", {"suspended": False}, start="2026-04-01")
    on(3, 6, "bob", end="2026-03-20")  # by mistake
    undo.undo(store, ADMIN, undo.plan(store, ADMIN, store.history.changes()[-1]))
    before = absent()
    assert before == [["ann"], ["bob"], ["bob", "cy"]]
    on(5, 2, "ann", end="2026-12-31")  # renewed after a gap
    on(5, 2, "bob", start="2026-06-01")  # next term
    on(5, 2, "cy", start="none", end="2026-01-31")  # dated back
    assert absent() == before


def test_a_change_today_leaves_the_past_of_somebody_older_than_the_audit_trail(store, monkeypatch):
    store.sql.execute("DELETE FROM audit")
    store.events.add([Event(at(month, 1), True, "bell") for month in range(1, 6)], 100)
    monkeypatch.setattr(time, "time", lambda: at(5, 2))
    terms = parse_terms(store, date.max, hours="Mon-Fri 08:00-18:00")
    accounts.set_terms(store, ADMIN, accounts.find(store, "ann").person.token, terms, None)
    assert attendance.report(store, date(2026, 3, 1), UTC).absent == ["ann", "bob", "cy"]


def test_an_old_name_is_in_the_audit_trail_until_its_owner_is_erased(store, state, foveagate):
    for old, new in ("ann", "Maidenname"), ("Maidenname", "Weddedname"):
        foveagate("rename", old, new)
    assert undo.undo(store, ADMIN, undo.plan(store, ADMIN, store.history.changes()[-1])) == []
    rows = foveagate("audit", "--json").records
    renamed = [row["detail"] for row in rows if row["action"] == "renamed"]
    assert renamed == ["was ann", "was Maidenname"]
    assert b"Maidenname" not in (state / LEDGER_NAME).read_bytes()
    assert foveagate("remove", "Maidenname").status == 0
    assert not [
        file for file in state.iterdir() if file.is_file() and b"Maiden" in file.read_bytes()
    ]


def test_great_britain_has_its_holidays_without_a_region(foveagate):
    stored = {"calendar": {"country": "GB", "region": None, "closures": []}}
    assert SiteValues.model_validate(stored).calendar.is_holiday(date(2027, 3, 29))
    [england] = foveagate("holidays", "--country", "gb", "--json").records
    assert england["region"] == "ENG" and "Easter Monday" in england["holidays"].values()
    assert foveagate("holidays", "--region", "SCT", "--json").records[0]["region"] == "SCT"


def test_counting_many_alarms_takes_a_few_steps_for_each(store):
    store.events.add([Event(n, True, "forced") for n in range(5000)], 5000)
    store.sql.set_progress_handler(lambda: True, 10 * 5000)  # which stops a longer query
    assert [times for _, times in alarms.standing(store)] == [5000]
