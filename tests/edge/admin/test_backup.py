import shutil
import sqlite3
from contextlib import closing

import pytest
from people import BOB, drawn, write

from edge.formats.encryption import new_key, seal
from edge.store import removals
from edge.store.accounts import Accounts
from edge.store.people import Store
from tools import build_gallery

SECRET = "a lóng passphrase"


@pytest.fixture
def backup(foveagate, store, tmp_path, typing):
    (tmp_path / "door.toml").write_text("[lock]\npin = 22\n")
    foveagate("access", "ann", "--hours", "Sat 22:00-06:00", "--consent", "today")
    foveagate("add", "guest", "--until", "2031-01-01")
    typing(f"{SECRET}\n")
    assert foveagate("--config", tmp_path / "door.toml", "backup", tmp_path / "b").status == 0
    return tmp_path / "b"


@pytest.fixture
def restore(foveagate, typing):
    def run(file, *options, secret=f"\ufeff{SECRET}\r\n"):
        typing(secret)
        return foveagate(*options, "restore", file)

    return run


def accounts(folder):
    with closing(Store(folder)) as store:
        return [(each, store.faces(each.person.name)) for each in Accounts(store).search("", 99, 0)]


def names(folder):
    return [account.person.name for account, _ in accounts(folder)]


def test_a_new_card_gets_people_rules_and_configuration(
    backup, restore, foveagate, state, tmp_path
):
    assert not [word for word in (b"guest", b"JFIF", b"[lock]") if word in backup.read_bytes()]
    card = "--state", tmp_path / "card"
    done = restore(backup, *card, "--config", tmp_path / "new.toml")
    assert (done.status, "Made on" in done.out, "ann, bob, cy, guest" in done.out) == (
        0,
        True,
        True,
    )
    assert f"its policy, replaces {tmp_path / 'new.toml'}" in done.out
    assert accounts(tmp_path / "card") == accounts(state)
    assert (tmp_path / "new.toml").read_text() == "[lock]\npin = 22\n"
    [photo] = write(tmp_path / "p", [drawn(BOB, 10)])
    assert foveagate(*card, "identify", "--json", photo).records[0]["person"] == "bob"


def test_no_removal_or_suspension_is_undone_but_the_restore_can_be(
    backup, restore, foveagate, state
):
    for command in ("remove", "cy"), ("remove", "guest"), ("add", "guest"), ("suspend", "bob"):
        foveagate(*command)
    before, done = accounts(state), restore(backup)
    assert "has removed them: cy, guest" in done.out
    assert [(a.person.name, a.permission.suspended) for a, _ in accounts(state)] == [
        ("ann", False),
        ("bob", True),
    ]
    assert restore(*state.glob("kept/before-restore-*")).status == 0
    assert accounts(state) == before


def test_a_running_door_follows_a_restore(backup, restore, foveagate, rig, tmp_path, scenes):
    foveagate("enrol", "dee", *sorted((scenes / "stranger").iterdir())[:4])
    rig.configure()
    rig.show("stranger")
    rig.run()
    rig.logged("recognised", "dee")
    restore(backup)
    rig.logged("unknown")


def test_a_wrong_passphrase_or_a_damaged_file_changes_nothing(
    backup, restore, store, state, tmp_path
):
    data, revision = backup.read_bytes(), store.revision()
    assert "passphrase is wrong" in restore(backup, secret="another passphrase").err
    spoiled = {
        "cut off": data[:-20],
        "damaged": data[:-99] + bytes([data[-99] ^ 1]) + data[-98:],
        "newer Foveagate": data.replace(b"backup 1", b"backup 2", 1),
        "not a Foveagate backup": b"",
        "damaged (": b"".join(seal([b"{}"], new_key(SECRET))),
    }
    for cause, content in spoiled.items():
        (tmp_path / "bad").write_bytes(content)
        done = restore(tmp_path / "bad")
        assert (done.status, cause in done.err) == (1, True)
    assert (store.revision(), list(state.glob("kept/*"))) == (revision, [])


@pytest.mark.parametrize("left", [0, 100, 200_000])
def test_a_damaged_store_is_restored_without_those_it_removed(
    backup, restore, foveagate, store, state, left
):
    foveagate("remove", "bob")
    foveagate("suspend", "cy")
    store.close()
    with (state / "foveagate.db").open("r+b") as file:
        file.truncate(left)
    assert (restore(backup).status, names(state)) == (0, ["ann", "cy", "guest"])
    assert (
        accounts(state)[1][0].permission.suspended,
        removals.was_removed(Store(state), "bob"),
    ) == (
        True,
        True,
    )


def test_removal_reaches_every_file_of_the_state_folder(
    backup, restore, foveagate, store, state, photos, tmp_path
):
    assert build_gallery.main([str(photos), str(tmp_path / "gallery")]) == 0
    assert restore(backup).status == foveagate("import", tmp_path / "gallery").status == 0
    (state / "kept/before-upgrade").mkdir()
    with closing(sqlite3.connect(state / "kept/before-upgrade/foveagate.db")) as copy:
        store.sql.backup(copy)
    [(template,)] = store.sql.execute("SELECT units FROM templates WHERE person = 2")
    traces = [
        blob[start : start + 32]
        for blob in [*store.faces("bob"), template]
        for start in range(900, len(blob) - 32, 2000)
    ]

    def holders():
        files = [file for file in state.rglob("*") if file.is_file()]
        return [file for file in files if any(map(file.read_bytes().__contains__, traces))]

    assert len(holders()) >= 4
    assert (foveagate("remove", "bob").status, holders()) == (0, [])
    assert [names(copy) for copy in state.glob("kept/*")] == [["ann", "cy", "guest"]] * 3


def test_later_limits_stay_and_later_hours_are_named(backup, restore, foveagate, store, state):
    foveagate("access", "guest", "--until", "2020-01-01", "--no-pin-alone")
    foveagate("pin", "guest")
    foveagate("remove", "cy", "--faces")
    store.mark_twins(["bob"])
    before = accounts(state)
    foveagate("access", "ann", "--hours", "8-9")
    done = restore(backup)
    assert ("limit: bob, cy, guest" in done.out, "or PIN: ann\n" in done.out) == (True, True)
    assert accounts(state) == before


@pytest.fixture
def back_up(foveagate, typing, tmp_path):
    def run(name, *options):
        typing(f"{SECRET}\n")
        assert foveagate(*options, "backup", tmp_path / name).status == 0
        return tmp_path / name

    return run


def test_a_resident_who_was_let_back_is_not_shut_out_again(
    back_up, restore, foveagate, store, state, tmp_path
):
    foveagate("access", "ann", "--until", "2020-01-01", "--sure")
    foveagate("suspend", "bob")
    old = back_up("old")
    foveagate("access", "ann", "--until", "none")
    foveagate("resume", "bob")
    before = accounts(state)
    assert ("limit: ann, bob" in restore(old).out, accounts(state)) == (True, before)
    assert "erase their faces: ann" in restore(old, "--state", tmp_path / "card").out


def test_undoing_a_restore_brings_back_someone_who_was_enrolled_again(
    back_up, restore, foveagate, store, state, photos
):
    foveagate("remove", "cy")
    old = back_up("old")
    foveagate("enrol", "cy", photos / "cy")
    before = accounts(state)
    restore(old)
    restore(old)
    assert names(state) == ["ann", "bob"]
    restore(state / "kept/before-restore-1")
    assert accounts(state) == before


def test_a_new_cards_revocation_outlasts_a_backup_with_more_edits(
    backup, back_up, restore, foveagate, tmp_path
):
    card = "--state", tmp_path / "card"
    restore(backup, *card)
    for hours in "8-9", "8-10", "8-11":
        foveagate("access", "guest", "--hours", hours)
    foveagate(*card, "access", "guest", "--until", "2030-01-01")
    foveagate(*card, "pin", "guest")
    before = accounts(tmp_path / "card")[3][0]
    restore(back_up("later"), *card)
    guest = accounts(tmp_path / "card")[3][0]
    assert (guest.pin_hash, guest.permission.last_day.year) == (before.pin_hash, 2030)
    assert guest.permission.hours.text == "8-11"


def test_someone_let_back_keeps_the_terms_on_which_they_were(
    back_up, restore, foveagate, store, state
):
    foveagate("access", "ann", "--until", "2040-01-01")
    foveagate("suspend", "bob")
    old = back_up("old")
    foveagate("access", "ann", "--from", "2041-07-01", "--until", "2041-07-14")
    foveagate("access", "bob", "--hours", "Sat 10:00-12:00")
    foveagate("resume", "bob")
    before = accounts(state)
    assert (restore(old).status, accounts(state)) == (0, before)


def test_a_last_day_from_either_card_outlasts_an_undo_and_an_older_backup(
    backup, back_up, restore, foveagate, tmp_path, monkeypatch
):
    def last_day():
        return str(accounts(tmp_path / "card")[3][0].permission.last_day)

    card = "--state", tmp_path / "card"
    restore(backup, *card)
    foveagate("access", "guest", "--until", "none")
    restore(back_up("lifted"), *card)
    assert last_day() == "None"
    monkeypatch.chdir(tmp_path / "card/kept/before-restore-1")
    restore(".", *card)
    assert last_day() == "2031-01-01"
    own = back_up("own", *card)
    foveagate("access", "guest", "--until", "2030-01-01")
    restore(back_up("shortened"), *card)
    restore(own, *card)
    assert last_day() == "2030-01-01"


def test_someone_enrolled_twice_keeps_their_limits(backup, restore, foveagate, tmp_path):
    card = "--state", tmp_path / "card"
    foveagate(*card, "add", "Bob", "--until", "2030-01-01")
    foveagate(*card, "suspend", "bob")
    foveagate(*card, "add", "guest")
    foveagate(*card, "access", "guest", "--no-pin-alone")
    for _ in range(2):
        restore(backup, *card)
        rules = accounts(tmp_path / "card")[1][0].permission
        assert (rules.suspended, rules.last_day.year) == (True, 2030)
        assert not accounts(tmp_path / "card")[3][0].permission.pin_alone


def test_removals_and_returns_travel_between_cards(
    back_up, restore, foveagate, store, state, photos, tmp_path
):
    card = "--state", tmp_path / "card"
    foveagate("remove", "cy")
    restore(back_up("old"), *card)
    foveagate("enrol", "cy", photos / "cy")
    restore(back_up("new"), *card)
    assert accounts(tmp_path / "card") == accounts(state)
    foveagate(*card, "remove", "cy")
    restore(back_up("without", *card))
    restore(tmp_path / "new")
    assert (foveagate("enrol", "--from", photos).status, names(state)) == (1, ["ann", "bob"])


def test_a_spare_card_takes_a_newer_backups_pin(
    backup, back_up, restore, foveagate, state, tmp_path
):
    spare = "--state", tmp_path / "spare"
    restore(backup, *spare)
    foveagate("pin", "guest")
    restore(back_up("b"), *spare)
    assert accounts(tmp_path / "spare") == accounts(state)


@pytest.mark.parametrize(("command", "left"), [("remove", []), ("suspend", [True])])
def test_being_dropped_by_a_restore_hides_nobody_from_a_revocation(
    backup, restore, foveagate, state, tmp_path, typing, command, left
):
    foveagate("add", "zed")
    typing(f"{SECRET}\n")
    foveagate("backup", tmp_path / "later")
    foveagate("suspend", "zed")
    restore(backup)
    foveagate(command, "zed")
    restore(tmp_path / "later")
    assert [account.permission.suspended for account, _ in accounts(state)[4:]] == left


def test_a_door_in_use_keeps_its_configuration(backup, restore, state, tmp_path):
    (tmp_path / "door.toml").write_text("")
    restore(backup, "--config", tmp_path / "door.toml")
    assert (tmp_path / "door.toml").read_text() == ""
    assert (state / "restored.toml").read_text() == "[lock]\npin = 22\n"


def test_a_slip_overwrites_nothing(backup, foveagate, state, tmp_path, typing, photos):
    card, photo = (
        ("--state", tmp_path / "card"),
        shutil.copy(photos / "ann/000.jpg", tmp_path / "a.png"),
    )
    foveagate(*card, "admin", "--code")
    (state / "kept/damaged").mkdir(parents=True)
    slips = [
        (*card, "backup", backup),
        ("backup", photo),
        ("export", "ann", state / "foveagate.db"),
        ("export", "ann", photo),
        ("explain", photo, "-o", tmp_path / "card/../a.png"),
        ("remove", "anm"),
    ]
    before = backup.read_bytes(), photo.read_bytes(), accounts(state)
    for slip in slips:
        typing(f"{SECRET}\n")
        assert foveagate(*slip).status
    assert (backup.read_bytes(), photo.read_bytes(), accounts(state)) == before
    assert (state / "kept/damaged").exists()
