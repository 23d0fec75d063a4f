"""A primary that has gone back to an earlier state."""

import secrets
import shutil
from dataclasses import replace

import pytest
from sites import (
    ADMIN,
    copy_of,
    crops,
    enrol,
    face_of,
    is_suspended,
    on_disk,
    readable_by,
    restore,
    settle,
)

from edge.access.hours import parse_hours
from edge.access.rules import Group
from edge.admin.people import accounts
from edge.admin.site import doors, orders, pairing
from edge.bridge import primary
from edge.errors import FoveagateError
from edge.store.events import Event, Filter
from tools.benchmark.simulated_site import until


@pytest.mark.parametrize("means", ["backup", "image of the SD card"])
def test_a_restored_primary_takes_its_doors_back_and_learns_what_they_know(
    means, make_door, front, follower, tmp_path
):
    staff = Group(secrets.token_hex(16), "Staff")
    front.store.groups.save(staff)
    names = "Kept", "Suspended", "Removed", "New PIN", "Lost card", "Faceless", "Missed"
    kept, suspended, removed, new_pin, lost_card, faceless, missed = (
        enrol(front, name, [staff]) for name in names
    )
    front.store.credentials.add_card(lost_card, "7")
    back, stolen = follower("Back"), follower("Shed")
    if means == "backup":
        new = make_door("New SD card")
        restore(front.folder, new.folder)
    else:
        front.stop()
        shutil.copytree(front.folder, tmp_path / "New SD card")
        new = make_door("New SD card")
        front.start()

    late = follower("Late")
    newcomer = enrol(front, "Newcomer")
    back.store.events.add([Event(1, True, "recognised", kept, 1)], 100)
    accounts.suspend(front.store, ADMIN, suspended)
    accounts.remove(front.store, ADMIN, removed)
    accounts.erase_faces(front.store, ADMIN, faceless)
    front.store.credentials.set_pin(new_pin, "another")
    front.store.credentials.revoke_card("7")
    front.store.groups.save(replace(staff, hours=parse_hours("Mon 08:00-10:00")))
    pairing.expel(front.store, ADMIN, "Shed")
    settle(front, back, late)
    back.stop()
    stolen.stop()
    accounts.suspend(front.store, ADMIN, missed)  # which only the late door hears of
    settle(front, late)
    late.stop()
    front.stop()

    new.start()
    back.start()
    settle(new, back)
    assert is_suspended(back, suspended) and not is_suspended(back, missed)
    late.start()
    until(lambda: is_suspended(back, missed))
    settle(new, back, late)
    for door in new, back, late:
        get = door.store.people.get
        assert get(kept).pin_hash and crops(door, kept) and not is_suspended(door, kept)
        assert is_suspended(door, suspended) and is_suspended(door, missed)
        assert not (get(removed) or crops(door, faceless))
        until(lambda door=door: crops(door, newcomer) == [face_of("Newcomer")])
        assert get(new_pin).pin_hash != "PIN of New PIN" and not get(lost_card).cards
        assert door.store.groups.all()[0].hours.text == "Mon 08:00-10:00"
    assert [each.name for each in doors.overview(new.store, new.ask, None)] == [
        "Front", "Back", "Late",
    ]  # fmt: skip
    assert [each.name for each in new.store.events.all(Filter())] == ["Kept"]


def test_a_restored_primary_hears_the_others_before_it_trusts_a_door(
    onlooker, make_door, front, follower, monkeypatch
):
    back, stolen, new = follower("Back"), follower("Shed"), make_door("New SD card")
    restore(front.folder, new.folder)
    pairing.expel(front.store, ADMIN, "Shed")
    settle(front, back)
    back.stop()
    front.stop()

    monkeypatch.setattr(primary, "RESTORE_WAIT_SECONDS", 3600)
    ann = enrol(new, "Annabel")
    new.start()
    reports = len(onlooker.heard("/from/door2/"))
    until(lambda: len(onlooker.heard("/from/door2/")) > reports + 3)
    assert crops(follower("Side", new), ann)  # a door that it has invited itself need not wait
    back.start()
    until(lambda: new.store.doors.all()[2].expelled)
    monkeypatch.setattr(primary, "RESTORE_WAIT_SECONDS", 0)
    settle(new, back)
    assert crops(back, ann)
    assert b"Annabel" not in readable_by(stolen, onlooker.heard()) + on_disk(stolen)


def test_a_restored_primary_gets_all_events_of_a_door_that_kept_running(make_door, front, follower):
    back, new = follower("Back"), make_door("New SD card")
    restore(front.folder, new.folder)
    back.store.events.add([Event(1, True, "bell")], 100)
    until(lambda: front.store.events.last_id())
    orders.unlock(front.store, ADMIN, "Back", front.ask)  # so it has had an answer
    front.stop()
    back.store.events.add([Event(2, True, "bell")], 100)
    new.start()
    until(lambda: new.store.events.last_id())
    assert [each.time for each in new.store.events.all(Filter())] == [1, 2]


def test_a_restore_under_a_running_bridge_overrides_nothing(front, follower, tmp_path):
    ann, back = enrol(front, "Ann"), follower("Back")
    copy = copy_of(front, tmp_path / "copy")
    enrol(front, "Bob")
    accounts.suspend(front.store, ADMIN, ann)
    settle(front, back)
    restore(copy, front.folder)
    settle(front, back)
    assert [(each.person.name, each.rules.suspended) for each in back.store.people.all()] == [
        ("Ann", True),
        ("Bob", False),
    ]
    with pytest.raises(FoveagateError, match="Front"):
        restore(copy, back.folder)
