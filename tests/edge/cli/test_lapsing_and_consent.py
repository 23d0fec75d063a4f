"""What becomes of the faces and records of those who lapse or withdraw their consent."""

import shutil
from datetime import timedelta

import pytest

from edge.admin.actors import full_admin
from edge.admin.people import accounts
from edge.admin.people.terms import Terms
from edge.config import RetentionConfig
from edge.door.event_writer import EventWriter
from edge.door.maintenance import Maintenance
from edge.door.supervisor import Supervisor
from edge.hardware.clock import local_now
from edge.store.store import Store


def day(days):
    return local_now().date() + timedelta(days)


@pytest.fixture
def imported(foveagate, tmp_path):
    def run(text, *options):
        (tmp_path / "list.csv").write_text(text)
        return foveagate("import", tmp_path / "list.csv", *options)

    return run


@pytest.fixture
def ann_after(store, state):
    """Tidies up that many days from now, and gives ann's faces, or None once she is erased."""

    def pause(seconds):
        if seconds:
            raise TimeoutError

    def tidy(days, believed=True):
        moment, config = local_now() + timedelta(days), RetentionConfig()
        if believed:
            store.settings.believe_clock(moment.timestamp())
        events = EventWriter(state, config, lambda: moment)
        with pytest.raises(TimeoutError):
            Maintenance(state, config, lambda: moment, events, lambda: None).run(
                Supervisor(print), pause
            )
        return next((each.faces for each in store.people.named("ann")), None)

    return tidy


def test_a_leavers_faces_are_erased_and_later_the_rest(imported, ann_after, store):
    imported("name,id\nann,1\nbob,2\n")
    imported("name,id\nbob,2\n", "--lapse-missing")
    assert [ann_after(0), ann_after(999, believed=False)] == [5, 5]
    assert [ann_after(days) for days in (30, 31, 395, 396)] == [5, 0, 0, None]
    assert [each.faces for each in store.people.all()] == [5, 5]
    assert imported("name,id,active\nann,1,no\nbob,2,yes\n").status == 0
    assert not store.people.named("ann")


def test_whoever_returns_keeps_their_faces(imported, ann_after):
    imported("name,active\nann,no\n")
    imported("name,active\nann,yes\n")
    assert ann_after(999) == 5


@pytest.mark.parametrize("clock", [lambda: None, lambda: local_now() - timedelta(3000)])
def test_a_wrong_clock_does_not_backdate_a_lapse(store, state, ann_after, clock):
    token = accounts.find(store, "ann").person.token
    wrong = Store(state, clock=clock)
    accounts.set_terms(wrong, full_admin("pat"), token, Terms(lapsed=True), None)
    wrong.close()
    assert [ann_after(days) for days in (0, 29, 32)] == [5, 5, 0]


def test_a_last_day_long_ago_lapses_and_leaves_time_to_correct_it(imported, ann_after, store):
    text = f"name,until\nann,{day(-60)}\n"
    assert "ann: lapses" in imported(text).out
    assert "nothing to change" in imported(text).out
    assert [ann_after(days) for days in (0, 30, 31)] == [5, 5, 0]


def test_lapsing_does_not_put_off_an_erasure(imported, ann_after):
    imported(f"name,until,active\nann,{day(-20)},no\n")
    assert [ann_after(days) for days in (10, 11)] == [5, 0]


@pytest.mark.parametrize("route", ["list", "access ann --consent none", "remove ann --faces"])
def test_each_withdrawal_erases_the_faces_and_no_old_list_undoes_it(
    store, imported, foveagate, route
):
    if route == "list":
        assert "faces are erased for good" in imported("name,consent\nann,no\nbob,\n").out
    else:
        assert foveagate(*route.split()).status == 0
    for cell in "yes", day(-5), day(9):
        assert "ann withdrew their consent" in imported(f"name,consent\nann,{cell}\n").out
    ann = accounts.find(store, "ann")
    assert (ann.consent_day, store.faces.of(ann.person.token)) == (None, [])
    assert accounts.find(store, "bob").faces == 5


def test_a_list_records_consent_that_is_later_than_its_withdrawal(store, imported):
    store.faces.erase(accounts.find(store, "ann").person.token, day(-9))
    imported(f"name,consent\nann,{day(-1)}\n")
    assert accounts.find(store, "ann").consent_day == day(-1)


def test_consent_cannot_be_dated_ahead(store, imported, foveagate):
    before = store.revision()
    for done in (
        imported(f"name,consent\ndee,{day(3)}\n"),
        foveagate("access", "ann", "--consent", day(3)),
    ):
        assert (done.status > 0, "has not come yet" in done.err) == (True, True)
    assert store.revision() == before


def test_an_empty_consent_gives_no_face(imported, foveagate, photos, tmp_path):
    (tmp_path / "badges").mkdir()
    shutil.copy(photos / "ann/000.jpg", tmp_path / "badges/ann.jpg")
    done = imported("name,consent\nann,\n", "--photos", tmp_path / "badges", "--consented")
    assert "has not consented" in done.out
    [ann] = foveagate("access", "ann", "--json").records
    assert (ann["faces"], ann["consent"]) == (0, None)


def test_photos_alone_are_nobody_s_consent(imported, foveagate, photos, tmp_path):
    (badges := tmp_path / "badges").mkdir()
    shutil.copy(photos / "ann/000.jpg", badges / "ann.jpg")
    done = imported("name\nann\n", "--photos", badges)
    [ann] = foveagate("access", "ann", "--json").records
    assert (done.status, "--consented" in done.err) == (1, True)
    assert (ann["faces"], ann["consent"]) == (0, None)
    assert "consenting today" in imported("name\nann\n", "--photos", badges, "--consented").out
    [ann] = foveagate("access", "ann", "--json").records
    assert (ann["faces"], bool(ann["consent"])) == (1, True)
    assert imported("name\nann\n", "--photos", badges).status == 0  # it is on record now


def test_a_list_without_the_column_does_not_overrule_a_no(imported, foveagate, photos, tmp_path):
    (tmp_path / "badges").mkdir()
    shutil.copy(photos / "ann/000.jpg", tmp_path / "badges/ann.jpg")
    imported("name,consent\nann,no\n")
    done = imported("name\nann\n", "--photos", tmp_path / "badges", "--consented")
    assert "has not consented" in done.out
    assert foveagate("access", "ann", "--json").records[0]["faces"] == 0
    imported("name,consent\nann,yes\n", "--photos", tmp_path / "badges")
    assert foveagate("access", "ann", "--json").records[0]["faces"] == 1


def test_faces_from_an_earlier_version_stay_without_a_day_of_consent(store, imported, foveagate):
    store.people.set(accounts.find(store, "ann").person.token, consent=None)
    imported("name,consent\nann,\n")
    assert foveagate("access", "ann", "--hours", "08:00-10:00", "--json").records[0]["faces"] == 5
