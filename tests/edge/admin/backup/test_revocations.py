"""What was taken away stays so, through any restore."""

import os
import shutil
from contextlib import closing
from datetime import date

import pytest
from backups import accounts, contents

from edge.store import snapshots
from edge.store.doors import Door
from edge.store.faces import Origin, StoredFace
from edge.store.limits import short_digest
from edge.store.store import Store
from edge.store.templates import templates_of
from tools import build_gallery


def test_no_removal_or_suspension_is_undone_but_the_restore_can_be(
    backup, restore, foveagate, state
):
    for command in ("remove", "cy"), ("remove", "guest"), ("add", "guest"), ("suspend", "bob"):
        foveagate(*command)
    before = contents(state)
    restore(backup)
    suspended = {name: each.rules.suspended for name, each in accounts(state).items()}
    assert suspended == {"ann": False, "bob": True}
    assert restore(*state.glob("kept/before-restore-*")).status == 0
    assert contents(state) == before


@pytest.mark.parametrize("left", [None, 0, 100, 200_000])
def test_a_damaged_store_is_restored_with_every_later_revocation(
    backup, restore, foveagate, store, state, photos, left
):
    old_pin = accounts(state)["guest"].pin_hash
    for command in ("remove", "bob"), ("suspend", "cy"), ("pin", "guest"):
        foveagate(*command)
    foveagate("access", "ann", "--hours", "Sat 22:00-23:00")
    store.close()
    if left is None:
        (state / "foveagate.db").unlink()
    else:
        os.truncate(state / "foveagate.db", left)
    for command in ["people"], ["enrol", "--from", photos]:
        done = foveagate(*command)
        assert (done.status, "foveagate restore" in done.err) == (1, True)
    assert restore(backup).status == 0
    assert foveagate("enrol", "--from", photos).status == 1
    ann, cy, guest = accounts(state).values()
    assert (ann.rules.hours.text, cy.rules.suspended) == ("Sat 22:00-23:00", True)
    assert (bool(old_pin), guest.pin_hash) == (True, None)


def test_removal_reaches_every_file_of_the_state_folder(
    backup, restore, foveagate, store, state, photos, tmp_path
):
    assert build_gallery.main([str(photos), str(tmp_path / "gallery")]) == 0
    assert restore(backup).status == foveagate("import", tmp_path / "gallery").status == 0
    snapshots.copy_store(state, state / "kept/before-upgrade")
    bob = store.people.named("bob").person.token
    [(template, _)] = templates_of(store, bob).values()
    foveagate("rename", "bob", "Robert Renamed")
    traces = [
        blob[start : start + 32]
        for blob in [*(face.crop for face in store.faces.of(bob)), template]
        for start in range(900, len(blob) - 32, 2000)
    ]
    traces += [b"Robert", b"robert"]

    def holders():
        files = [file for file in state.rglob("*") if file.is_file()]
        return [file for file in files if any(map(file.read_bytes().__contains__, traces))]

    assert len(holders()) >= 4
    assert (foveagate("remove", "Robert Renamed").status, holders()) == (0, [])
    assert [list(accounts(copy)) for copy in state.glob("kept/*")] == [["ann", "cy", "guest"]] * 3


@pytest.mark.parametrize("is_damaged", [False, True])
@pytest.mark.parametrize("ended", [False, True])
def test_a_restore_neither_ends_a_lockdown_nor_brings_one_back(
    backup, back_up, restore, foveagate, store, state, is_damaged, ended
):
    foveagate("lockdown")
    if ended:
        backup = back_up("during")
        foveagate("lockdown", "--end")
    store.close()
    if is_damaged:
        (state / "foveagate.db").unlink()
    assert ("will be in lockdown" in restore(backup).out) != ended
    assert foveagate("mode", "--json").records[0]["mode"] == ("normal" if ended else "lockdown")


def test_no_file_keeps_or_regains_an_erased_persons_cards_and_rules(
    back_up, restore, foveagate, store, state
):
    for name, card in ("bob", "76543210"), ("ann", "1234"):
        foveagate("card", name, card)
    foveagate("access", "bob", "--until", "2077-07-07")
    foveagate("suspend", "ann")
    restore(old := back_up("old"))
    store.close()

    def holders():
        files = [file for file in state.rglob("*") if file.is_file()]
        traces = short_digest("76543210").encode(), b'"last_day": "2077'
        return [file for file in files if any(map(file.read_bytes().__contains__, traces))]

    assert len(holders()) == 3
    assert (foveagate("remove", "bob").status, holders()) == (0, [])
    foveagate("card", "ann", "1234", "--revoke")
    (state / "foveagate.db").unlink()
    assert (restore(old).status, holders()) == (0, [])
    assert [(name, each.cards) for name, each in accounts(state).items()] == [
        ("ann", ()),
        ("cy", ()),
    ]


def test_what_a_misfiled_face_taught_the_door_is_not_restored(
    back_up, restore, foveagate, store, state
):
    bob = store.people.named("bob").person.token
    wrong, *right = store.faces.of(bob)
    store.faces.add(bob, [StoredFace(0, wrong.crop + b" ", date.today(), Origin.LEARNED)])
    old = back_up("old")
    assert foveagate("faces", "bob", "--remove", wrong.id).status == restore(old).status == 0
    assert store.faces.of(bob) == right


def test_a_twins_mark_follows_somebody_who_is_enrolled_twice(
    back_up, restore, foveagate, state, photos, card
):
    foveagate("enrol", "ann", photos / "ann")
    old = back_up("old")
    foveagate(*card, "enrol", "ann", photos / "ann")
    foveagate(*card, "enrol", "bob", photos / "bob")
    with closing(Store(card[1])) as new:
        new.people.set_twins(each.person.token for each in new.people.all())
    restore(old, *card)
    assert foveagate(*card, "enrol", "bob", photos / "bob").status == 0
    assert [bool(each.person.twin) for each in accounts(card[1]).values()] == [True, True]


def test_every_later_limit_stays(backup, restore, foveagate, store, state):
    foveagate("access", "guest", "--until", "2020-01-01", "--no-pin-alone")
    foveagate("pin", "guest")
    foveagate("remove", "cy", "--faces")
    foveagate("access", "bob", "--hours", "Mon 08:00-10:00")
    store.people.set_twins([store.people.named("bob").person.token])
    ann = store.people.named("ann").person.token
    store.faces.remove(ann, store.faces.of(ann)[1].id)
    store.settings.set("unlock_hours", None)
    foveagate("holidays", "--close", "2030-12-24")
    before = contents(state), store.settings.shared()
    assert restore(backup).status == 0
    assert (contents(state), store.settings.shared()) == before
    assert foveagate("doctor", "--offline").err == ""


def test_what_was_granted_since_goes_back_and_the_preview_says_so(
    back_up, restore, foveagate, store, state
):
    foveagate("access", "ann", "--until", "2020-01-01", "--sure")
    foveagate("suspend", "bob")
    old, then = back_up("old"), contents(state)
    foveagate("access", "ann", "--until", "none")
    foveagate("resume", "bob")
    before, done = contents(state), restore(old)
    assert "bob will be suspended." in done.out
    assert "to 2020-01-01; is past their last day, so the door will erase" in done.out
    assert contents(state) == then
    restore(state / "kept/before-restore-1")
    assert contents(state) == before


@pytest.mark.parametrize("folder", ["bob", "Robert"])
def test_someone_whom_a_restore_drops_is_enrolled_again_with_their_limits(
    back_up, restore, foveagate, state, photos, tmp_path, folder
):
    foveagate("enrol", "ann", photos / "ann")
    old = back_up("old")
    foveagate("enrol", "bob", photos / "bob")
    foveagate("group", "staff", "--hours", "Mon 08:00-10:00")
    foveagate("access", "bob", "--group", "staff", "--until", "2090-01-01")
    foveagate("suspend", "bob")
    before = accounts(state)["bob"]
    assert (restore(old).status, list(accounts(state))) == (0, ["ann"])
    shutil.copytree(photos / "bob", tmp_path / "again" / folder)
    assert foveagate("enrol", "--from", tmp_path / "again").status == 0
    again = accounts(state)[folder]
    assert (again.rules, again.groups) == (before.rules, before.groups)
    assert again.rules.suspended


@pytest.mark.parametrize("dropped_before", [False, True])
def test_a_suspension_outlives_the_store_even_for_someone_whom_the_backup_lacks(
    back_up, restore, foveagate, state, photos, dropped_before
):
    foveagate("enrol", "ann", photos / "ann")
    old = back_up("old")
    if dropped_before:
        foveagate("enrol", "bob", photos / "bob")
        restore(old)
        old = back_up("later")
    foveagate("enrol", "bob", photos / "bob")
    foveagate("suspend", "bob")
    (state / "foveagate.db").unlink()
    assert restore(old).status == foveagate("enrol", "--from", photos).status == 0
    assert [each.rules.suspended for each in accounts(state).values()] == [False, True, False]


def test_undoing_a_restore_brings_back_someone_who_was_enrolled_again(
    back_up, restore, foveagate, store, state, photos
):
    foveagate("remove", "cy")
    old = back_up("old")
    foveagate("enrol", "cy", photos / "cy")
    before = contents(state)
    restore(old)
    restore(old)
    assert list(accounts(state)) == ["ann", "bob"]
    restore(state / "kept/before-restore-1")
    assert contents(state) == before


def test_each_cards_revocations_hold_when_both_have_changed(
    backup, back_up, restore, foveagate, state, card
):
    restore(backup, *card)
    foveagate("access", "guest", "--hours", "08:00-11:00")
    foveagate("pin", "guest")
    foveagate("access", "bob", "--hours", "Mon 08:00-11:00")
    foveagate(*card, "access", "guest", "--until", "2030-01-01")
    foveagate(*card, "access", "bob", "--hours", "Tue 08:00-11:00")
    for file in back_up("later"), backup:
        restore(file, *card)
        there, (_, bob, _, guest) = accounts(state)["guest"], accounts(card[1]).values()
        assert (guest.pin_hash, guest.rules.hours) == (there.pin_hash, there.rules.hours)
        assert (guest.rules.last_day.year, guest.rules.suspended) == (2030, False)
        assert bob.rules.suspended  # since no hours are both cards'


def test_a_last_day_from_either_card_outlasts_an_undo_and_an_older_backup(
    backup, back_up, restore, foveagate, monkeypatch, card
):
    def last_day():
        return str(accounts(card[1])["guest"].rules.last_day)

    restore(backup, *card)
    foveagate("access", "guest", "--until", "none")
    restore(back_up("lifted"), *card)
    assert last_day() == "None"
    monkeypatch.chdir(card[1] / "kept/before-restore-1")
    restore(".", *card)
    assert last_day() == "2031-01-01"
    own = back_up("own", *card)
    foveagate("access", "guest", "--until", "2030-01-01")
    restore(back_up("shortened"), *card)
    restore(own, *card)
    assert last_day() == "2030-01-01"


def test_someone_enrolled_twice_keeps_their_limits(backup, restore, foveagate, card):
    foveagate(*card, "add", "Bob", "--until", "2030-01-01")
    foveagate(*card, "suspend", "bob")
    foveagate(*card, "add", "guest")
    foveagate(*card, "access", "guest", "--no-pin-alone")
    for _ in range(2):
        restore(backup, *card)
        _, bob, _, guest = (each.rules for each in accounts(card[1]).values())
        assert (bob.suspended, bob.last_day.year, guest.pin_alone) == (True, 2030, False)


def test_removals_and_returns_travel_between_cards(
    back_up, restore, foveagate, store, state, photos, tmp_path, card
):
    foveagate("remove", "cy")
    restore(back_up("old"), *card)
    foveagate("enrol", "cy", photos / "cy")
    restore(back_up("new"), *card)
    assert contents(card[1]) == contents(state)
    foveagate(*card, "remove", "cy")
    restore(back_up("without", *card))
    restore(tmp_path / "new")
    assert foveagate("enrol", "--from", photos).status == 1
    assert list(accounts(state)) == ["ann", "bob"]


def test_a_spare_card_takes_a_newer_backups_pin(backup, back_up, restore, foveagate, state, card):
    restore(backup, *card)
    foveagate("pin", "guest")
    restore(back_up("b"), *card)
    assert contents(card[1]) == contents(state)


def test_a_used_pin_a_lost_card_and_an_expelled_door_stay_so(
    back_up, restore, foveagate, store, state
):
    bob = store.people.named("bob").person.token
    store.credentials.set_pin(bob, "hash", once=True)
    foveagate("card", "ann", "1234")
    store.doors.put(door := Door("d" * 32, "Back", 1))
    old = back_up("old")
    assert store.credentials.spend_pin(store.people.get(bob))
    foveagate("card", "ann", "1234", "--revoke")
    foveagate("card", "ann", "5678")
    store.doors.put(door._replace(expelled=True))
    assert restore(old).status == 0
    ann, bob, _ = accounts(state).values()
    assert (ann.cards, store.people.named("bob").pin_hash) == (("5678",), None)
    assert store.doors.all()[0].expelled


@pytest.mark.parametrize(("command", "left"), [("remove", []), ("suspend", [True])])
def test_being_dropped_by_a_restore_hides_nobody_from_a_revocation(
    backup, back_up, restore, foveagate, state, command, left
):
    foveagate("add", "zed")
    later = back_up("later")
    foveagate("suspend", "zed")
    restore(backup)
    foveagate(command, "zed")
    restore(later)
    assert [each.rules.suspended for each in accounts(state).values()][4:] == left
