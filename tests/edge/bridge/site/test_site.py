"""One list at several doors, which join and leave."""

import secrets
import shutil
import time
from dataclasses import replace
from datetime import date

import pytest
from sites import (
    ADMIN,
    crops,
    enrol,
    face_of,
    group_at,
    is_suspended,
    on_disk,
    readable_by,
    says,
    settle,
    view,
)

from edge.access.calendar import Calendar
from edge.access.hours import parse_hours
from edge.access.rules import Group
from edge.admin.people import accounts
from edge.admin.site import doors, orders, pairing
from edge.bridge import joining
from edge.config import RetentionConfig
from edge.errors import FoveagateError
from edge.formats.site_keys import Code
from edge.store.events import Event, Filter
from edge.store.faces import Origin, StoredFace
from edge.store.people import card_token
from edge.store.records.subjects import Dates
from edge.store.situation import read_situation
from edge.store.store import Store
from edge.store.templates import Templates
from tools.benchmark.simulated_site import until


def test_everything_on_the_list_reaches_a_follower_and_the_broker_reads_none_of_it(
    onlooker, front, follower
):
    group = Group(secrets.token_hex(16), "Night shift", parse_hours("Mon 22:00-06:00"))
    front.store.groups.save(group)
    ann = enrol(front, "Annabel", [group])
    back = follower("Back")
    bob = enrol(front, "Bobbington")
    front.store.credentials.add_card(bob, "1234567")
    front.store.people.set(bob, dates=Dates(last_day=date(2030, 1, 1)))
    front.store.settings.set_calendar(Calendar("DE", "BY"))
    settle(front, back)

    assert back.store.people.all() == front.store.people.all()
    assert back.store.groups.all() == [group]
    assert back.store.settings.calendar().country == "DE"
    assert crops(back, ann) == [face_of("Annabel")]
    assert Templates(back.store, "set-up").template(ann) == b"template"
    until(lambda: view(front, "Back").up_to_date)
    assert view(front, "Back").problems == view(back, "Back").problems == []
    traffic = b"".join(each.topic.encode() + each.payload for each in onlooker.heard())
    assert onlooker.retained("#") == {}
    assert not any(word in traffic for word in [b"Annabel", b"Bobbington", b"Night", b"1234567"])
    with pytest.raises(FoveagateError, match="Front"):
        accounts.resume(back.store, ADMIN, ann)


def test_a_door_can_read_nothing_of_those_who_may_not_use_it(onlooker, front, follower):
    shed, lab = follower("Shed"), follower("Lab")
    chemists = group_at(front, "Chemists", lab)
    ann = enrol(front, "Annabel", [chemists])
    front.store.credentials.add_card(ann, "123456789")
    settle(front, shed, lab)
    secret = [face_of("Annabel"), b"PIN of Annabel", b"Annabel", b"123456789"]
    assert all(each in readable_by(lab, onlooker.heard()) for each in secret)
    secret.append(card_token("123456789").encode())  # which is quickly undone by trying
    assert not any(each in readable_by(shed, onlooker.heard()) + on_disk(shed) for each in secret)
    assert shed.store.people.all() == []

    front.store.groups.save(replace(chemists, doors=frozenset([shed.store.doors.own()])))
    settle(front, shed, lab)
    assert crops(shed, ann) == [face_of("Annabel")]
    until(lambda: not any(each in on_disk(lab) for each in secret))


def test_erasing_reaches_the_followers(front, follower):
    ann, back = enrol(front, "Annabel"), follower("Back")
    assert face_of("Annabel") in on_disk(back)
    accounts.remove(front.store, ADMIN, ann)
    settle(front, back)
    assert back.store.people.all() == []
    until(lambda: b"Annabel" not in on_disk(back))


def test_names_and_cards_change_hands_and_a_group_is_replaced(front, follower):
    back = follower("Back")
    old = group_at(front, "Staff", back)
    ann, bob = enrol(front, "Ann", [old]), enrol(front, "Bob")
    front.store.credentials.add_card(ann, "7")
    settle(front, back)
    back.stop()
    for token, name in (ann, "Nobody"), (bob, "Ann"), (ann, "Bob"):
        front.store.people.rename(token, name)
    front.store.credentials.revoke_card("7", lost=False)
    front.store.credentials.add_card(bob, "7")
    front.store.people.set(ann, groups=[])
    front.store.groups.remove(old.token)
    front.store.people.set(ann, groups=[group_at(front, "Staff", back).token])
    back.start()
    settle(front, back)
    assert back.store.people.all() == front.store.people.all()
    assert back.store.groups.all() == front.store.groups.all()


def test_what_a_door_learns_and_its_lockdown_stay_its_own(front, follower):
    ann, back = enrol(front, "Ann"), follower("Back")
    for door in front, back:
        door.store.faces.add(ann, [StoredFace(0, door.folder.name.encode(), None, Origin.LEARNED)])
    assert orders.set_lockdown(front.store, ADMIN, "Back", True).is_done
    accounts.rename(front.store, ADMIN, ann, "Anne")
    settle(front, back)
    assert crops(back, ann) == [face_of("Ann"), b"Back"]
    assert crops(front, ann) == [face_of("Ann"), b"Front"]
    assert [door.store.doors.mode().lockdown for door in (front, back)] == [False, True]


def test_a_one_time_pin_is_spent_at_every_door(front, follower):
    guest = enrol(front, "Guest", once=True)
    back, side = follower("Back"), follower("Side")
    back.stop()
    assert back.store.credentials.spend_pin(back.store.people.get(guest))
    accounts.rename(front.store, ADMIN, guest, "Visitor")  # so the old PIN is sent again
    back.start()
    until(lambda: not side.store.people.get(guest).pin_hash)
    assert not any(door.store.people.get(guest).pin_hash for door in (front, back))


def test_a_door_that_is_cut_off_says_since_when_and_catches_up_both_ways(
    mosquitto, front, follower
):
    ann, back = enrol(front, "Ann"), follower("Back")
    before = time.time()
    mosquitto.kill()
    for door in front, back:
        says(door, "Back", "cut off since")
        assert before - 30 < view(door, "Back").cut_off_since.timestamp() < time.time()
    accounts.suspend(front.store, ADMIN, ann)
    events = [Event(float(n), True, "recognised", ann, 1) for n in range(1200)]
    back.store.events.add(events, 10_000)
    assert not is_suspended(back, ann)
    mosquitto.start()
    until(lambda: view(front, "Back").up_to_date and front.store.events.last_id() == 1200)
    assert is_suspended(back, ann)
    got = [(each.time, each.name, each.door_name) for each in front.store.events.all(Filter())]
    assert got == [(each.time, "Ann", "Back") for each in events]

    front.store.events.drop_before(time.time(), time.time())
    back.store.events.add([Event(5000, True, "bell")], 10_000)
    assert [each.time for each in until(lambda: list(front.store.events.all(Filter())))] == [5000]


def test_an_expelled_door_reads_nothing_new_and_its_successor_takes_its_place(
    onlooker, make_door, front, follower
):
    back, stolen = follower("Back"), follower("Shed")
    gardeners = group_at(front, "Gardeners", stolen)
    pairing.expel(front.store, ADMIN, "Shed")
    ann, bob = enrol(front, "Annabel"), enrol(front, "Bobbington", [gardeners])
    stolen.store.events.add([Event(1, True, "bell")], 100)
    settle(front, back)
    assert crops(back, ann)
    seen = readable_by(stolen, onlooker.heard()) + on_disk(stolen)
    assert b"Annabel" not in seen and b"Bobbington" not in seen

    new = make_door("New shed")
    new.join(front.invite("Shed"))
    new.start()
    settle(front, new)
    assert crops(new, bob) == [face_of("Bobbington")]
    assert [each.name for each in doors.overview(front.store, front.ask, None)] == [
        "Front", "Back", "Shed",
    ]  # fmt: skip
    assert stolen.store.people.all() == [] and front.store.events.last_id() == 0


def test_doors_whose_sd_cards_were_cloned_work_side_by_side(make_door, mosquitto, tmp_path):
    Store(tmp_path / "Front").close()
    for name in "Back", "Side":
        shutil.copytree(tmp_path / "Front", tmp_path / name)
    front, *followers = (make_door(name, home_assistant=True) for name in ("Front", "Back", "Side"))
    front.start()
    for door in followers:
        door.join(front.invite(door.folder.name))
        door.start()
        door.store.events.add([Event(1, True, "bell")], 100)
    ann = enrol(front, "Ann")
    settle(front, *followers)
    until(lambda: len(list(front.store.events.all(Filter()))) == 2)
    assert all(crops(door, ann) for door in followers)
    assert len({door.store.identity() for door in (front, *followers)}) == 3
    assert "already connected" not in (mosquitto.folder / "log").read_text()


def test_a_code_works_once_and_for_an_hour(make_door, front, monkeypatch):
    monkeypatch.setattr(joining, "WAIT_SECONDS", 2)
    door, replaced = make_door("Back"), front.invite("Back")
    code = front.invite("Back")
    with pytest.raises(FoveagateError, match="latest code"):
        door.join(replaced)
    monkeypatch.undo()
    door.join(Code.parse(f" {code.text.lower().replace('-', ' ')}\n"))
    with pytest.raises(FoveagateError, match="used already"):
        make_door("Other").join(code)
    with pytest.raises(FoveagateError, match="there is a door called Back"):
        front.invite("BACK")
    with pytest.raises(FoveagateError, match="is called Front itself"):
        front.invite("front")
    monkeypatch.setattr(pairing, "CODE_SECONDS", -1)
    with pytest.raises(FoveagateError, match="expired"):
        make_door("Side").join(front.invite("Side"))


def test_a_door_that_leaves_keeps_its_list_and_takes_no_more(front, follower):
    back = follower("Back")
    ann = enrol(front, "Ann", [group_at(front, "Here", back)])
    bob = enrol(front, "Bob", [group_at(front, "There", front)])
    settle(front, back)
    pairing.leave(back.store, ADMIN)
    accounts.suspend(front.store, ADMIN, ann)
    accounts.rename(back.store, ADMIN, ann, "Anne")
    follower("Side")
    assert back.store.people.get(ann).may_use(back.store.doors.own())
    assert not back.store.people.get(bob)
    assert not is_suspended(back, ann) and doors.overview(back.store, back.ask, None) == []


def test_no_door_is_up_to_date_with_a_change_that_the_bridge_has_not_seen(front, follower):
    ann = enrol(front, "Ann")
    follower("Back")
    until(lambda: view(front, "Back").up_to_date)
    front.stop()
    accounts.suspend(front.store, ADMIN, ann)
    assert not view(front, "Back").up_to_date
    front.start()
    until(lambda: view(front, "Back").up_to_date)


def test_a_follower_tells_whoever_enrols_how_long_the_primary_keeps_faces(front, follower):
    front.stop()
    front.config = front.config.model_copy(update={"retention": RetentionConfig(face_days=0)})
    front.start()
    back = follower("Back")
    until(lambda: read_situation(back.store, back.config, None).face_days == 0)
    back.stop()
    pairing.leave(back.store, ADMIN)
    assert read_situation(back.store, back.config, None).face_days == 30
