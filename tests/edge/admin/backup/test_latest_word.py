"""An admin's latest word holds, through any restore or import."""

import os
import threading
from contextlib import closing
from datetime import date

import people
import pytest
from backups import accounts, contents, files_with

from edge.admin.people.accounts import find
from edge.store import snapshots
from edge.store.doors import Door
from edge.store.faces import Origin, StoredFace
from edge.store.records.ledger import Ledger
from edge.store.store import Store
from edge.store.templates import templates_of
from tools import build_gallery


def test_an_older_backup_overrides_no_later_decision_and_drops_nobody(
    back_up, restore, foveagate, state
):
    foveagate("add", "guest", "--until", "2031-01-01")
    foveagate("add", "zed")
    foveagate("suspend", "zed")
    old = back_up("old")
    for command in [
        ("remove", "guest"),
        ("add", "guest"),
        ("resume", "zed"),
        ("access", "zed", "--until", "2090-01-01"),
        ("add", "dee"),
        ("suspend", "dee"),
    ]:
        assert foveagate(*command).status == 0
    before = contents(state)
    assert (restore(old).status, contents(state)) == (0, before)


@pytest.mark.parametrize("left", [None, 0, 100, 200_000])
def test_a_damaged_store_is_restored_with_every_later_decision(
    backup, restore, foveagate, store, state, photos, left
):
    for command in ("remove", "bob"), ("suspend", "cy"), ("pin", "guest"):
        foveagate(*command)
    foveagate("access", "ann", "--hours", "Sat 22:00-23:00")
    before = contents(state)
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
    assert contents(state) == before


def test_removal_reaches_every_file_of_the_state_folder(
    backup, restore, foveagate, store, state, photos, tmp_path
):
    assert build_gallery.main([str(photos), str(tmp_path / "gallery")]) == 0
    assert restore(backup).status == foveagate("import", tmp_path / "gallery").status == 0
    snapshots.copy_store(state, state / "kept/before-upgrade")
    bob = find(store, "bob").person.token
    [(template, _)] = templates_of(store, bob).values()
    for command in [
        ("card", "bob", "76543210"),
        ("card", "bob", "87654321"),
        ("card", "bob", "87654321", "--revoke"),
        ("rename", "bob", "Robert Former"),
        ("rename", "Robert Former", "Robert Renamed"),
        ("access", "Robert Renamed", "--until", "2077-07-07"),
    ]:
        assert foveagate(*command).status == 0
    pins = []
    for _ in range(2):
        foveagate("pin", "Robert Renamed")
        pins.append(store.people.get(bob).pin_hash.encode())
    traces = [
        blob[start : start + 32]
        for blob in [*(face.crop for face in store.faces.of(bob)), template]
        for start in range(900, len(blob) - 32, 2000)
    ]
    traces += [b"Robert", b"robert", b"76543210", b"87654321", b'"2077-07', *pins]

    assert len(files_with(state, *traces)) >= 3
    assert (foveagate("remove", "Robert Renamed").status, files_with(state, *traces)) == (0, set())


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
    assert ("will be in lockdown" in restore(backup).out) == (is_damaged and not ended)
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
    traces = b"76543210", b'"2077-07'
    assert files_with(state, *traces) == {"foveagate.db", "ledger"}
    assert (foveagate("remove", "bob").status, files_with(state, *traces)) == (0, set())
    foveagate("card", "ann", "1234", "--revoke")
    (state / "foveagate.db").unlink()
    assert (restore(old).status, files_with(state, *traces)) == (0, set())
    assert [(name, each.cards) for name, each in accounts(state).items()] == [
        ("ann", ()),
        ("cy", ()),
    ]


def test_what_a_misfiled_face_taught_the_door_is_not_restored(
    back_up, restore, foveagate, store, state
):
    bob = find(store, "bob").person.token
    wrong, *right = store.faces.of(bob)
    store.faces.add(bob, [StoredFace(0, wrong.crop + b" ", date.today(), Origin.LEARNED)])
    old = back_up("old")
    assert foveagate("faces", "bob", "--remove", wrong.id).status == restore(old).status == 0
    assert store.faces.of(bob) == right


def test_every_later_limit_stays(backup, restore, foveagate, store, state):
    foveagate("access", "guest", "--until", "2020-01-01", "--no-pin-alone")
    foveagate("pin", "guest")
    foveagate("remove", "cy", "--faces")
    foveagate("access", "bob", "--hours", "Mon 08:00-10:00")
    store.people.set_twins([find(store, "bob").person.token])
    ann = find(store, "ann").person.token
    store.faces.remove(ann, store.faces.of(ann)[1].id)
    foveagate("holidays", "--close", "2030-12-24")
    before = contents(state), store.settings.calendar()
    assert restore(backup).status == 0
    assert (contents(state), store.settings.calendar()) == before
    assert foveagate("doctor", "--offline").err == ""


def test_each_field_has_its_latest_value_when_two_sd_cards_have_changed(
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
        assert (guest.rules.last_day.year, bob.rules.hours.text) == (2030, "Tue 08:00-11:00")
    restore(back_up("back", *card))
    assert contents(state) == contents(card[1])


def test_a_backups_person_who_may_be_here_already_is_asked_about(backup, restore, foveagate, card):
    foveagate(*card, "add", "Bob")
    foveagate(*card, "suspend", "bob")
    for _ in range(2):
        done = restore(backup, *card)
        assert (done.status, "has the name of Bob (number 1)" in done.out + done.err) == (1, True)
        assert list(accounts(card[1])) == ["ann", "Bob", "cy", "guest"]
    assert restore(backup, *card, flags=["--answer", "all=new"]).status == 0
    assert [each.rules.suspended for each, _ in contents(card[1])[1:3]] == [True, False]


def test_removals_and_returns_travel_between_sd_cards(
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


def test_a_spare_sd_card_takes_a_newer_backups_pin(
    backup, back_up, restore, foveagate, state, card
):
    restore(backup, *card)
    foveagate("pin", "guest")
    restore(back_up("b"), *card)
    assert contents(card[1]) == contents(state)


def test_a_used_pin_a_lost_card_and_an_expelled_door_stay_so(
    back_up, restore, foveagate, store, state
):
    bob = find(store, "bob").person.token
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
    assert (ann.cards, bob.pin_hash) == (("5678",), None)
    assert store.doors.all()[0].expelled


def test_somebody_added_since_the_backup_keeps_their_limits_when_the_store_is_lost(
    back_up, restore, foveagate, state, photos
):
    foveagate("add", "guest")
    old = back_up("old")
    foveagate("enrol", "bob", photos / "bob")
    foveagate("card", "bob", "1234")
    foveagate("suspend", "bob")
    later, before = back_up("later"), contents(state)
    (state / "foveagate.db").unlink()
    assert restore(old).status == 0
    nameless = accounts(state)["Number 2 (name lost)"]
    assert (nameless.rules.suspended, nameless.cards, nameless.faces) == (True, ("1234",), 0)
    assert foveagate("enrol", "--from", photos).status == 1
    assert "bob" not in accounts(state)
    assert restore(later).status == 0
    assert [each for each in contents(state) if each[0].person.number < 3] == before


def test_somebody_who_was_renamed_and_removed_stays_out_of_the_same_list(
    import_list, foveagate, state
):
    members = "name,card\nAnn Lee,1001\nBob Ray,1002\n"
    assert import_list(members).status == 0
    assert foveagate("rename", "Ann Lee", "Ann Married").status == 0
    assert foveagate("remove", "Ann Married").status == 0
    done = import_list(members)
    assert (done.status, "somebody who was removed" in done.out + done.err) == (1, True)
    assert {name: each.cards for name, each in accounts(state).items()} == {"Bob Ray": ("1002",)}


@pytest.mark.parametrize("answer", [None, "same"])
def test_another_spelling_with_a_suspended_persons_card_is_asked_about(
    import_list, foveagate, state, answer
):
    import_list("name,card\nJon Smith,1001\n")
    foveagate("suspend", "Jon Smith")
    done = import_list("name,card\nJohn Smith,1001\n", *["--answer", "all=same"] * bool(answer))
    assert answer or "has the card of Jon Smith" in done.out + done.err
    assert done.status == (0 if answer else 1)
    [smith] = accounts(state).values()
    assert (smith.rules.suspended, smith.cards) == (True, ("1001",))


class CrashError(Exception):
    pass


def crash(*_):
    raise CrashError


def test_a_removal_holds_after_a_crash_just_past_its_commit(
    backup, restore, store, state, monkeypatch
):
    with monkeypatch.context() as patch, pytest.raises(CrashError):
        patch.setattr(Store, "_after_commit", crash)
        store.people.remove(find(store, "bob").person.token)
    store.close()
    (state / "foveagate.db").unlink()
    assert (restore(backup).status, list(accounts(state))) == (0, ["ann", "cy", "guest"])


@pytest.mark.parametrize("torn", [0, 9])
def test_what_reached_the_ledger_but_was_never_committed_gives_way_to_the_next_change(
    backup, restore, foveagate, store, state, monkeypatch, torn
):
    foveagate("suspend", "ann")
    append = Ledger.append
    with monkeypatch.context() as patch, pytest.raises(CrashError):
        patch.setattr(Ledger, "append", lambda ledger: crash(append(ledger)))
        store.people.set(find(store, "ann").person.token, suspended=False)
    os.truncate(state / "ledger", (state / "ledger").stat().st_size - torn)
    foveagate("remove", "bob")
    store.close()
    (state / "foveagate.db").unlink()
    assert restore(backup).status == 0
    left = {name: each.rules.suspended for name, each in accounts(state).items()}
    assert left == {"ann": True, "cy": False, "guest": False}


def test_two_admins_appends_cannot_cross(backup, restore, store, state):
    def change(token):
        with closing(Store(state)) as own:
            for turn in range(20):
                own.people.set(token, suspended=bool(turn % 2))

    threads = [threading.Thread(target=change, args=[e.person.token]) for e in store.people.all()]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    store.close()
    (state / "foveagate.db").unlink()
    assert restore(backup).status == 0
    assert [each.rules.suspended for each in accounts(state).values()] == [True] * 4


def test_an_erased_persons_data_leaves_a_ledger_that_a_crash_kept_it_in(
    back_up, restore, foveagate, store, state, monkeypatch
):
    foveagate("card", "bob", "76543210")
    old = back_up("old")
    with monkeypatch.context() as patch, pytest.raises(CrashError):
        patch.setattr(Store, "_after_commit", crash)
        store.people.remove(find(store, "bob").person.token)
    store.close()
    os.truncate(state / "foveagate.db", 100)
    assert (restore(old).status, files_with(state, b"76543210")) == (0, set())


def test_a_lockdown_holds_when_a_new_sd_card_becomes_the_backups_door(
    back_up, restore, foveagate, store, card
):
    store.doors.set_own("d" * 32, None)
    foveagate(*card, "lockdown")
    assert restore(back_up("b"), *card).status == 0
    with closing(Store(card[1])) as new:
        assert (new.doors.own(), new.doors.mode().lockdown) == ("d" * 32, True)


def test_a_one_time_pin_that_was_just_used_is_in_no_backup_and_goes_with_its_owner(
    back_up, restore, foveagate, store, state, card
):
    store.credentials.set_pin(find(store, "bob").person.token, "his hash", once=True)
    assert store.credentials.spend_pin(find(store, "bob"))
    restore(back_up("b"), *card)
    assert accounts(card[1])["bob"].pin_hash is None
    assert (foveagate("remove", "bob").status, files_with(state, b"his hash")) == (0, set())


def test_withdrawn_faces_are_in_no_file_even_after_a_restore(
    backup, restore, foveagate, store, state
):
    bob = find(store, "bob").person.token
    traces = [face.crop[1000:1032] for face in store.faces.of(bob)]
    snapshots.copy_store(state, state / "kept/before-upgrade")
    assert files_with(state, *traces)
    assert (foveagate("remove", "bob", "--faces").status, files_with(state, *traces)) == (0, set())
    assert (restore(backup).status, files_with(state, *traces)) == (0, set())


@pytest.mark.parametrize("here, there", [("card", "remove"), ("remove", "card")])
def test_a_merged_removal_erases_a_card_that_only_one_store_knew(
    backup, back_up, restore, foveagate, card, here, there
):
    commands = {"card": ("card", "bob", "99887766"), "remove": ("remove", "bob")}
    restore(backup, *card)
    foveagate(*card, *commands[here])
    foveagate(*commands[there])
    assert restore(back_up("later"), *card).status == 0
    assert not [file for file in card[1].iterdir() if b"99887766" in file.read_bytes()]


@pytest.mark.parametrize(
    "members", ["name,card\nAnn Lee,1001\n", "name,id,card\nAnn Lee,M1,1001\n"]
)
def test_a_list_does_not_give_a_removed_person_s_card_to_their_namesake(
    import_list, foveagate, state, members
):
    import_list(members)
    foveagate("add", "Ann Lee", "--namesake")
    foveagate("remove", "number:1")
    assert (import_list(members).status, accounts(state)["Ann Lee"].cards) == (1, ())
    assert import_list(members, "--answer", "2=same").status == import_list(members).status == 0
    assert accounts(state)["Ann Lee"].cards == ("1001",)


def test_a_list_does_not_give_a_renamed_person_s_card_to_their_namesake(
    import_list, foveagate, state
):
    import_list(members := "name,card\nAnn Lee,1001\n")
    foveagate("rename", "Ann Lee", "Ann Ray")
    foveagate("suspend", "Ann Ray")
    foveagate("add", "Ann Lee")
    assert (import_list(members).status, accounts(state)["Ann Lee"].cards) == (1, ())


def test_a_folder_says_that_somebody_s_own_photos_were_erased(foveagate, tmp_path):
    people.write(tmp_path / "photos" / "ann", people.visit(people.ANN, 2))
    foveagate("enrol", "--from", tmp_path / "photos")
    foveagate("remove", "ann", "--faces")
    assert "their faces were erased" in foveagate("enrol", "--from", tmp_path / "photos").err


def test_a_preview_calls_somebody_whose_name_was_lost_by_their_number(
    back_up, restore, foveagate, state
):
    foveagate("add", "first")
    old = back_up("old")
    foveagate("add", "guest")
    new = back_up("new")
    (state / "foveagate.db").unlink()
    restore(old)
    assert "from Number 2 (name lost) to guest" in restore(new).out


def ways_in(foveagate, *options):
    """Gives the names of the tokens that work, and of the people whose invitations do."""
    lists = ("token", "--json"), ("invite", "--list", "--json")
    return [each["name"] for words in lists for each in foveagate(*options, *words).records]


@pytest.fixture
def with_ways_in(back_up, foveagate, store):
    foveagate("token", "Gym", "--scope", "door")
    foveagate("invite", "ann")
    return back_up("with ways in")


def test_a_new_sd_card_revives_no_token_and_no_invitation(
    with_ways_in, restore, foveagate, undo, card
):
    preview = restore(with_ways_in, *card, flags=["--dry-run"]).out
    assert "you still need: Gym." in preview and "which has 1. Invite again" in preview
    assert "will work" not in preview
    assert (restore(with_ways_in, *card).status, ways_in(foveagate, *card)) == (0, [])
    assert undo(-1, *card).status == restore(with_ways_in, *card).status == 0
    assert ways_in(foveagate, *card) == []
    foveagate(*card, "token", "Gym", "--scope", "door")
    foveagate(*card, "invite", "ann")
    assert (restore(with_ways_in, *card).status, ways_in(foveagate, *card)) == (0, ["Gym", "ann"])


def test_a_restore_ends_an_invitation_that_the_backup_shows_as_replaced(
    backup, back_up, restore, foveagate, card
):
    restore(backup, *card)
    foveagate(*card, "invite", "ann")
    foveagate("invite", "ann")
    assert (restore(back_up("later"), *card).status, ways_in(foveagate, *card)) == (0, [])


@pytest.mark.parametrize(
    ("lost", "left"),
    [([], ["Gym", "ann"]), (["foveagate.db"], ["Gym", "ann"]), (["foveagate.db", "ledger"], [])],
)
def test_a_door_keeps_the_tokens_and_invitations_that_it_knows_itself(
    with_ways_in, restore, foveagate, store, state, lost, left
):
    store.close()
    for name in lost:
        (state / name).unlink()
    done = restore(with_ways_in)
    assert (done.status, ways_in(foveagate), "not restored" in done.out) == (0, left, not left)
