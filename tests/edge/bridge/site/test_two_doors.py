"""Copies of SD cards, lockdowns, learned faces and slow links, with no broker in between."""

import io
import os
import secrets
import zipfile
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from unittest.mock import Mock

import pytest
from sites import (
    ADMIN,
    copy_of,
    crops,
    enrol,
    face_of,
    group_at,
    is_suspended,
    restore,
    topics,
)
from wired_site import Wire, WiredDoor

from edge.access.calendar import Calendar, Closure
from edge.access.hours import parse_hours
from edge.access.rules import Group, refusal
from edge.admin import undo
from edge.admin.backup import restoring
from edge.admin.people import accounts, faces
from edge.admin.reports.person_export import export_person
from edge.admin.site import groups, orders, pairing
from edge.bridge.protocol import MAX_BYTES
from edge.hardware.mqtt import Message
from edge.store.events import Event, Filter
from edge.store.faces import Origin, StoredFace
from edge.store.templates import Templates


@pytest.fixture
def wire(monkeypatch):
    monkeypatch.setattr(orders, "ANSWER_SECONDS", 0)
    return Wire()


@pytest.fixture
def front(tmp_path, stack):
    return stack.enter_context(closing(WiredDoor(tmp_path / "Front")))


@pytest.fixture
def back(tmp_path, stack, front, wire):
    door = stack.enter_context(closing(WiredDoor(tmp_path / "Back"))).join(front, "Back")
    wire.settle(front, door)
    return door


def undo_change(door, id):
    undo.undo(door.store, ADMIN, undo.plan(door.store, ADMIN, id))


def ring(door, *times):
    door.store.events.add([Event(time, True, "bell") for time in times], 10_000)


def times_logged(door):
    return sorted(each.time for each in door.store.events.all(Filter()))


def learn(door, token, crop):
    door.store.faces.add(token, [StoredFace(0, crop, None, Origin.LEARNED)])
    Templates(door.store, "set-up").put(token, b"with what was learned", b"vector")


@pytest.mark.parametrize("deed", ["restore", "undo a restore", "undo another change"])
def test_a_door_that_is_cut_off_locks_down_when_it_is_back(deed, wire, front, back, tmp_path):
    orders.set_lockdown(front.store, ADMIN, "Back", False)
    image = front.image(tmp_path / "image")
    ann = enrol(front, "Ann")
    backup = copy_of(front, tmp_path / "backup")
    if deed != "undo another change":
        front.put_back(image)
    else:
        accounts.suspend(front.store, ADMIN, ann)
    change = undo.last_change(front.store)
    assert not orders.set_lockdown(front.store, ADMIN, "Back", True).is_done
    change = restore(backup, front.folder).change or change
    if deed != "restore":
        undo_change(front, change)
    wire.settle(front, back)
    assert back.store.doors.mode().lockdown and not front.store.doors.mode().lockdown


def test_either_door_ends_a_lockdown_that_the_other_began(wire, front, back):
    for first, second in (front, back), (back, front):
        for door, on in (first, True), (second, False):
            door.store.doors.set_mode(back.store.doors.own(), lockdown=on)
            wire.settle(front, back)
            modes = [each.store.doors.mode(back.store.doors.own()) for each in (front, back)]
            assert [mode.lockdown for mode in modes] == [on, on]


@pytest.mark.parametrize("edits", [1, 2])
def test_edits_on_a_copy_of_the_primary_end_no_suspension(edits, wire, front, back, tmp_path):
    ann = enrol(front, "Ann")
    image = front.image(tmp_path / "image")
    accounts.suspend(front.store, ADMIN, ann)
    wire.settle(front, back)
    front.put_back(image)
    for edit in range(edits):
        accounts.rename(front.store, ADMIN, ann, f"Anne {edit}")
    wire.settle(front, back)
    assert is_suspended(front, ann) and front.store.people.named(f"Anne {edits - 1}")
    assert back.store.people.all() == front.store.people.all()


def test_a_follower_on_an_older_copy_sends_each_event_once(wire, front, back, tmp_path):
    ann = enrol(front, "Ann")
    ring(back, 1)
    wire.settle(front, back)
    image = back.image(tmp_path / "image")
    ring(back, 2, 3)
    accounts.suspend(front.store, ADMIN, ann)
    wire.settle(front, back)
    back.put_back(image)
    ring(back, 4, 5, 6)
    wire.settle(front, back)
    assert times_logged(front) == [1, 2, 3, 4, 5, 6] and is_suspended(back, ann)


def test_a_follower_that_is_expelled_and_joins_again_sends_each_event_once(wire, front, back):
    ring(back, 1, 2)
    wire.settle(front, back)
    pairing.expel(front.store, ADMIN, "Back")
    ring(back, 3)
    pairing.leave(back.store, ADMIN)
    wire.settle(front, back.join(front, "Back"))
    assert times_logged(front) == [1, 2, 3]


@pytest.mark.parametrize("erased", ["an enrolled face", "a learned face", "every face"])
def test_erasing_a_face_makes_the_followers_drop_what_they_learned(erased, wire, front, back):
    ann, bob = enrol(front, "Ann"), enrol(front, "Bob")
    front.store.faces.add(ann, [StoredFace(0, b"misfiled", None, Origin.PHOTO)])
    wire.settle(front, back)
    for door, token in (front, ann), (back, ann), (back, bob):
        learn(door, token, b"learned")
    _, misfiled, learned = front.store.faces.of(ann)
    if erased == "every face":
        accounts.erase_faces(front.store, ADMIN, ann)
    else:
        face = learned if erased == "a learned face" else misfiled
        faces.remove_face(front.store, ADMIN, ann, face.id, Mock(train_stored=lambda _: None))
    wire.settle(front, back)
    assert crops(back, ann) == crops(front, ann) and b"learned" not in crops(back, ann)
    assert Templates(back.store, "set-up").template(ann) != b"with what was learned"
    assert crops(back, bob) == [face_of("Bob"), b"learned"]


def test_a_pin_that_was_spent_at_a_cut_off_follower_ends_everywhere(wire, front, back):
    guest = enrol(front, "Guest", once=True)
    wire.settle(front, back)
    back.store.credentials.spend_pin(back.store.people.get(guest))
    back.store.credentials.clear_spent_pins()
    wire.settle(front, back)
    assert not any(door.store.people.get(guest).pin_hash for door in (front, back))


def test_an_export_names_the_doors_that_hold_more_and_each_gives_its_part(wire, front, back):
    ann = enrol(front, "Ann")
    wire.settle(front, back)
    learn(back, ann, b"learned")
    for door, other in (front, "Back"), (back, "Front"):
        note = export_person(door.store, ADMIN, ann, None, file := io.BytesIO())
        assert other in note and zipfile.ZipFile(file).read("not-included.txt").decode() == note
    assert zipfile.ZipFile(file).read("faces/2.jpg") == b"learned"


def test_an_event_from_a_clock_that_is_a_year_ahead_stops_no_erasure(wire, front, back):
    year = 365 * 24 * 3600
    ring(back, 2 * year, 1, year - 1)
    wire.settle(front, back)
    front.store.events.drop_before(year // 2, year)
    assert 1 not in times_logged(front) and year - 1 in times_logged(front)


def test_longer_hours_never_reach_somebody_whose_removal_is_withheld(wire, front, back):
    staff = Group(
        secrets.token_hex(16), "Staff", parse_hours("Mon 08:00-18:00"), None, False, False
    )
    closed, tuesday, monday = (datetime(2030, 4, day, 12) for day in (8, 9, 29))
    front.store.groups.save(staff)
    front.store.settings.set_calendar(Calendar(None, None, (Closure(*[closed.date()] * 2),)))
    ann, bob = enrol(front, "Ann", [staff]), enrol(front, "Bob", [staff])
    wire.settle(front, back)
    accounts.remove(front.store, ADMIN, ann)
    front.store.groups.save(replace(staff, hours=None))
    front.store.settings.set_calendar(Calendar())
    orders.set_lockdown(front.store, ADMIN, "Back", True)

    def days_of(token):
        store = back.store
        account, calendar = store.people.get(token), store.settings.calendar()
        days = closed, tuesday, monday
        return [day for day in days if not refusal(account, day, calendar, store.doors.own())]

    front.step([], wire.now)  # whose nudge is lost
    only_the_groups = Message(topics(back).nudge(1, back.store.doors.own()), b"\0")
    answers = front.step(back.step([only_the_groups], wire.now), wire.now)
    back.take(answers, wire.now)
    assert days_of(ann) == [monday] and back.store.doors.mode().lockdown
    wire.settle(front, back)
    assert not back.store.people.get(ann) and days_of(bob) == [closed, tuesday, monday]


def test_no_answers_pile_up_for_a_follower_on_a_slow_link(wire, front, back):
    with front.store.transaction():
        for number in range(12):
            token = front.store.people.add(f"Member {number}").token
            front.store.faces.add(token, [StoredFace(0, os.urandom(1 << 19), None, Origin.PHOTO)])
    reports, queued = back.step(front.step([], wire.now), wire.now), []
    for _ in range(10):
        queued += front.step(reports, wire.now)
        wire.now += 6
        reports = back.step([], wire.now)
        assert reports
    assert MAX_BYTES < sum(len(each.payload) for each in queued) < 1.5 * MAX_BYTES
    back.take(queued, wire.now)
    wire.settle(front, back)
    assert back.store.people.all() == front.store.people.all()


def test_a_change_costs_what_its_bucket_holds_and_sends_no_picture_again(wire, front, back):
    ann = enrol(front, "Ann")
    with front.store.transaction():
        front.store.faces.add(ann, [StoredFace(0, os.urandom(100_000), None, Origin.PHOTO)])
        for number in range(1000):
            front.store.people.add(f"Member {number}")
    wire.settle(front, back)
    accounts.suspend(front.store, ADMIN, ann)
    messages = wire.round(front, back)
    assert is_suspended(back, ann) and sum(len(each.payload) for each in messages) < 30_000


def test_a_removal_on_a_copy_of_the_primary_frees_only_their_own_cards(wire, front, back, tmp_path):
    ann, bob = enrol(front, "Ann"), enrol(front, "Bob")
    for card in "111", "222":
        front.store.credentials.add_card(ann, card)
    image = front.image(tmp_path / "image")
    front.store.credentials.revoke_card("111", lost=False)
    front.store.credentials.add_card(bob, "111")
    wire.settle(front, back)
    front.put_back(image)
    accounts.remove(front.store, ADMIN, ann)
    wire.settle(front, back)
    for door in front, back:
        assert door.store.people.with_card("111").person.token == bob
        assert not door.store.credentials.card_subjects(ann)


def test_the_backup_of_a_door_that_has_left_changes_nobody_at_the_primary(
    wire, front, back, tmp_path
):
    enrol(front, "Ann", [group_at(front, "Back only", back)])
    enrol(front, "Bob", [group_at(front, "Front only", front)])
    wire.settle(front, back)
    before = front.store.people.all(), front.store.groups.all()
    pairing.leave(back.store, ADMIN)
    assert [groups.door_names(back.store, each) for each in before[1]] == [["this door"], []]
    restore(copy_of(back, tmp_path / "backup"), front.folder)
    assert (front.store.people.all(), front.store.groups.all()) == before


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_door_that_has_left_restores_nothing_that_the_primary_took_away(
    is_damaged, wire, front, back, tmp_path
):
    ann, bob, cy = (enrol(front, name) for name in ("Ann", "Bob", "Cy"))
    front.store.credentials.add_card(ann, "111")
    wire.settle(front, back)
    backup = copy_of(back, tmp_path / "backup")
    front.store.credentials.revoke_card("111")
    accounts.remove(front.store, ADMIN, bob)
    front.store.people.set(cy, groups=[group_at(front, "Front only", front).token])
    wire.settle(front, back)
    pairing.leave(back.store, ADMIN)
    back.close()
    if is_damaged:
        (back.folder / "foveagate.db").write_bytes(b"")
    restore(backup, back.folder)
    back.open()
    assert [each.person.name for each in back.store.people.all()] == ["Ann"]
    assert crops(back, ann) == [face_of("Ann")] and not back.store.people.with_card("111")
    restore(copy_of(front, tmp_path / "the primary's"), back.folder)
    assert back.store.people.get(cy) and not back.store.people.get(bob)


def test_a_restore_that_makes_a_primary_is_final(wire, front, back, tmp_path, stack):
    """Undoing it and restoring again would beat the suspension that only the follower knows."""
    ann = enrol(front, "Ann")
    backup = copy_of(front, tmp_path / "backup")
    accounts.suspend(front.store, ADMIN, ann)
    wire.settle(front, back)
    new = stack.enter_context(closing(WiredDoor(tmp_path / "new")))
    for change in filter(None, [restore(backup, new.folder).change]):
        undo_change(new, change)
    restore(backup, new.folder)
    wire.settle(new, back)
    assert is_suspended(new, ann) and is_suspended(back, ann)


@pytest.mark.parametrize("past", ["none", "invited", "followed"])
def test_a_restore_says_whether_the_followers_will_come_back(past, front, back, tmp_path, stack):
    new = stack.enter_context(closing(WiredDoor(tmp_path / "new")))
    if past == "invited":
        stack.enter_context(closing(WiredDoor(tmp_path / "Side"))).join(new, "Side")
    elif past == "followed":
        pairing.leave(new.join(front, "Side").store, ADMIN)
    with restoring.from_folder(copy := copy_of(front, tmp_path / "backup")) as backup:
        said = " ".join(restoring.plan(new.folder, ADMIN, backup, None).warnings)
    restore(copy, new.folder)
    is_primary = new.store.doors.secret() == front.store.doors.secret()
    assert is_primary == (past == "none") == ("becomes the primary" in said)
    assert is_primary != ("will not follow" in said)


def test_an_expelled_door_is_not_shown_in_place_of_its_successor(front, back):
    kept, moved = group_at(front, "Kept", back), group_at(front, "Moved", back)
    groups.save_group(front.store, ADMIN, moved.name, {"doors": None})
    change = undo.last_change(front.store)
    pairing.expel(front.store, ADMIN, "Back")
    pairing.leave(back.store, ADMIN)
    back.join(front, "Back")
    assert groups.door_names(front.store, front.store.groups.get(kept.token)) == ["Back"]
    assert "at no door" in undo.plan(front.store, ADMIN, change).preview.others[0]


def test_the_admin_hears_when_somebody_handed_back_gets_a_new_number(wire, front, back, tmp_path):
    image = front.image(tmp_path / "image")
    dee = enrol(front, "Dee")
    wire.settle(front, back)
    front.put_back(image)
    enrol(front, "Eve")
    wire.settle(front, back)
    assert back.store.people.get(dee).person.number == 2
    [status] = front.role.statuses(wire.now).values()
    assert "see the audit trail" in status.problems(None)[0]
