import io
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import date

import pytest
from people import BOB, drawn, write

from edge.admin import automatic_backup, membership
from edge.admin import backup as backups
from edge.errors import FoveagateError
from edge.formats import encryption
from edge.formats.encryption import new_key, seal
from edge.models.installed import networks_folder
from edge.store import snapshots
from edge.store.doors import Door
from edge.store.events import Event, Filter
from edge.store.faces import Origin, StoredFace
from edge.store.limits import short_digest
from edge.store.store import Store
from edge.store.templates import templates_of
from tools import build_gallery

SECRET = "a lóng passphrase"


@pytest.fixture(autouse=True)
def _quick_keys(monkeypatch):
    derive = encryption.hash_secret_raw
    monkeypatch.setattr(
        encryption,
        "hash_secret_raw",
        lambda secret, salt, _, __, *rest: derive(secret, salt, 1, 8, *rest),
    )


@pytest.fixture
def back_up(foveagate, typing, tmp_path):
    def run(name, *options):
        typing(f"{SECRET}\n")
        assert foveagate(*options, "backup", tmp_path / name).status == 0
        return tmp_path / name

    return run


@pytest.fixture
def backup(foveagate, store, tmp_path, back_up):
    (tmp_path / "door.toml").write_text("[lock]\npin = 22\n")
    foveagate("access", "ann", "--hours", "Sat 22:00-06:00", "--consent", "today")
    foveagate("add", "guest", "--until", "2031-01-01")
    return back_up("b", "--config", tmp_path / "door.toml")


@pytest.fixture
def restore(foveagate, typing):
    def run(file, *options, secret=f"\ufeff{SECRET}\r\n", flags=()):
        typing(secret)
        return foveagate(*options, "restore", *flags, file)

    return run


@pytest.fixture
def card(tmp_path):
    """The options for a new card."""
    return "--state", tmp_path / "card"


def contents(folder):
    with closing(Store(folder, read_only=True)) as store:
        return [
            (each, [face[1:] for face in store.faces.of(each.person.token)])
            for each in store.people.all()
        ]


def accounts(folder):
    return {account.person.name: account for account, _ in contents(folder)}


def plan_of(folder, file, config=None):
    source = backups.from_file(io.BytesIO(file.read_bytes()), "b", SECRET)
    return backups.plan(folder, source, config)


def test_a_new_card_gets_people_rules_and_configuration(
    backup, restore, foveagate, state, tmp_path, card
):
    assert not [word for word in (b"guest", b"JFIF", b"[lock]") if word in backup.read_bytes()]
    done = restore(backup, *card, "--config", tmp_path / "new.toml")
    assert done.status == 0
    assert "guest will be added (last day: 2031-01-01)." in done.out
    assert "Remove, suspend or limit again" in done.out
    assert f"its policy, replaces {tmp_path / 'new.toml'}" in done.out
    assert contents(card[1]) == contents(state)
    assert (tmp_path / "new.toml").read_text() == "[lock]\npin = 22\n"
    [photo] = write(tmp_path / "p", [drawn(BOB, 10)])
    assert foveagate(*card, "identify", "--json", photo).records[0]["person"] == "bob"


def test_a_new_card_gets_groups_cards_settings_learned_faces_and_the_trail(
    back_up, restore, foveagate, store, state, card
):
    for command in [
        ("group", "staff", "--hours", "Mon-Fri 08:00-18:00"),
        ("access", "ann", "--group", "staff"),
        ("card", "ann", "1234"),
        ("holidays", "--close", "2030-12-24"),
    ]:
        assert foveagate(*command).status == 0
    bob = store.people.named("bob").person.token
    crop = store.faces.of(bob)[0].crop + b" "
    store.faces.add(bob, [StoredFace(0, crop, date.today(), Origin.LEARNED)])
    store.settings.set("lockdown", True)
    store.doors.put(Door("d" * 32, "Back", 1))
    restore(back_up("b"), *card)
    with closing(Store(card[1])) as new:
        assert contents(card[1]) == contents(state)
        assert (new.settings.shared(), new.doors.all()) == (
            store.settings.shared(),
            store.doors.all(),
        )
        assert new.settings.get("lockdown")
        *trail, last = new.audit.all()
        assert (trail, last.action) == (list(store.audit.all()), "restored")
        assert trail[-1].action == "backed_up"


def test_the_differences_of_zone_policy_and_security_come_first(
    back_up, restore, store, tmp_path, monkeypatch
):
    (tmp_path / "old.toml").write_text('[door]\npolicy = "face"\nsecurity = "strict"\n')
    monkeypatch.setenv("TZ", "Europe/Rome")
    file = back_up("b", "--config", tmp_path / "old.toml")
    plan = plan_of(tmp_path / "card", file, '[clock]\nzone = "Asia/Tokyo"\n')
    assert plan.differences == [
        "The backup's time zone is Europe/Rome, but this door's is Asia/Tokyo.",
        "The backup's policy is face, but this door's is face+pin.",
        "The backup's security level is strict, but this door's is standard.",
    ]
    assert restore(file, flags=["--dry-run"]).out.splitlines()[1:3] == plan.differences[1:]
    assert plan_of(tmp_path / "card", file, (tmp_path / "old.toml").read_text()).differences == []


def test_the_preview_has_one_true_line_for_each_person(backup, foveagate, state):
    for command in [
        ("remove", "cy"),
        ("suspend", "bob"),
        ("add", "dee"),
        ("rename", "ann", "anne"),
        ("access", "anne", "--hours", "always"),
        ("remove", "guest"),
        ("add", "guest"),
    ]:
        assert foveagate(*command).status == 0
    plan = plan_of(state, backup)
    assert dict(plan.people) == {
        "dee": "will be dropped, because the backup does not have them.",
        "guest": "will be dropped as enrolled here; the backup's guest will be left out, because "
        "this door has removed them.",
        "cy": "will be left out, because this door has removed them.",
        "ann": "will have their name changed from anne to ann; will have their hours changed from "
        "any time to Sat 22:00-06:00 (next day).",
        "bob": "keeps what was changed here after the backup (suspended).",
    }
    assert (len(plan.people), plan.total, plan.warnings) == (5, 2, [])


def test_a_stale_preview_is_refused_but_not_for_what_it_does_not_show(
    backup, foveagate, store, state
):
    plan = plan_of(state, backup)
    foveagate("add", "dee")
    with pytest.raises(backups.StalePlanError):
        backups.restore(state, "me", plan)
    assert ("dee" in accounts(state), backups.copies(state)) == (True, [])
    plan = backups.plan(state, plan.source, None)
    foveagate("holidays", "--close", "2030-12-24")
    undo = backups.restore(state, "me", plan).undo
    assert ("dee" in accounts(state), len(store.settings.calendar().closures)) == (False, 1)
    assert [copy.place for copy in backups.copies(state)] == [undo]


def test_a_copy_that_has_lost_somebody_since_the_preview_gives_nobody_the_wrong_faces(
    store, state, card
):
    copy = store.snapshots.take("import")
    plan = backups.plan(card[1], backups.from_copy(copy), None)
    store.people.remove(store.people.named("ann").person.token)
    with pytest.raises(backups.StalePlanError):
        backups.restore(card[1], "me", plan)
    assert accounts(card[1]) == {}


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
        "newer Foveagate": data.replace(b"backup 2", b"backup 3", 1),
        "not a Foveagate backup": b"",
        "damaged (": b"".join(seal([b"\0\0\0\1", b"{}"], new_key(SECRET))),
    }
    for cause, content in spoiled.items():
        (tmp_path / "bad").write_bytes(content)
        done = restore(tmp_path / "bad")
        assert (done.status, cause in done.err) == (1, True)
    assert (store.revision(), list(state.glob("kept/*"))) == (revision, [])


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


def test_a_damaged_door_does_not_lose_its_networks_to_an_older_backup(
    backup, restore, store, state
):
    store.close()
    networks_folder(state).mkdir()
    (state / "foveagate.db").unlink()
    assert "foveagate models install" in restore(backup).err
    with closing(Store(state)) as restored:
        assert restored.setup() == "networks"


def test_the_preview_says_that_a_new_card_lacks_the_networks(back_up, restore, store, card):
    store.switch("networks", "theirs")
    assert "and this door does not" in restore(back_up("b"), *card, flags=["--dry-run"]).out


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


def test_a_new_card_warns_of_later_removals_even_with_a_tester_on_it(
    backup, restore, foveagate, card
):
    foveagate(*card, "add", "tester")
    assert "Remove, suspend or limit again" in restore(backup, *card).out
    assert "Remove, suspend or limit again" not in restore(backup).out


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


def test_a_testers_event_names_nobody_and_the_others_keep_their_names(
    backup, restore, foveagate, card
):
    for name in "tester", "fitter":
        foveagate(*card, "add", name)
    with closing(Store(card[1])) as new:
        fitter, tester = (each.person for each in new.people.all())
        new.events.add([Event(1.0, True, "pin_alone", *each[:2]) for each in (tester, fitter)], 9)
        foveagate(*card, "remove", "tester")
        restore(backup, *card)
        assert new.people.numbered(tester.number).person.name == "ann"
        owners = [(event.name, event.number) for event in new.events.all(Filter())]
        assert owners == [(None, None), ("fitter", None)]
        assert foveagate(*card, "remove", "fitter").status == 0
        assert "fitter" not in foveagate(*card, "events").out + foveagate(*card, "audit").out
    assert not [f for f in card[1].rglob("*") if f.is_file() and b"fitter" in f.read_bytes()]


def test_faces_that_the_clock_erased_come_back(backup, restore, store, state):
    before = contents(state)
    store.faces.expire(store.people.named("ann").person.token)
    assert accounts(state)["ann"].faces == 0
    assert (restore(backup).status, contents(state)) == (0, before)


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


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
@pytest.mark.parametrize("sample", ["store-1.db", "store-2.db"])
def test_a_dry_run_leaves_a_kept_copy_as_it_is(root, foveagate, store, state, sample, journal):
    (copy := state / "kept/before-upgrade").mkdir(parents=True)
    file = shutil.copy(root / "tests/samples" / sample, copy / "foveagate.db")
    with closing(sqlite3.connect(file)) as old:
        old.execute(f"PRAGMA journal_mode={journal}")
    before = file.read_bytes()
    assert "Zoë will be added" in foveagate("restore", "--dry-run", copy).out
    assert (list(copy.iterdir()), file.read_bytes()) == ([file], before)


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


def test_a_door_in_use_keeps_its_configuration(backup, restore, state, tmp_path):
    (tmp_path / "door.toml").write_text("")
    restore(backup, "--config", tmp_path / "door.toml")
    assert (tmp_path / "door.toml").read_text() == ""
    assert (state / "restored.toml").read_text() == "[lock]\npin = 22\n"


def test_the_automatic_backup_tells_its_true_state(foveagate, store, tmp_path):
    folder = tmp_path / "stick"
    stick = automatic_backup.BackupWriter(folder, None)

    def status():
        found = automatic_backup.status(store, folder)
        assert found.is_current == found.text.startswith("Up to date")
        return found.text

    assert status() == "Not being written, because no passphrase has been set."
    automatic_backup.set_passphrase(store, "me", SECRET)
    assert "not yet in" in status()
    with pytest.raises(FoveagateError):
        stick.update(store)
    assert status().startswith("Not being written: ")
    folder.mkdir()
    stick.update(store)
    assert "Up to date" in status()
    foveagate("suspend", "ann")
    assert "not yet in" in status()
    stick.update(store)
    assert plan_of(store.folder, *folder.iterdir()).people == []


def test_a_slip_overwrites_nothing(backup, foveagate, state, tmp_path, typing, photos, card):
    photo = shutil.copy(photos / "ann/000.jpg", tmp_path / "a.png")
    Store(card[1]).close()
    (state / "kept/damaged").mkdir(parents=True)
    slips = [
        (*card, "backup", backup),
        ("backup", photo),
        ("export", "ann", state / "foveagate.db"),
        ("export", "ann", photo),
        ("explain", photo, "-o", tmp_path / "card/../a.png"),
        ("remove", "anm"),
    ]
    before = backup.read_bytes(), photo.read_bytes(), contents(state)
    for slip in slips:
        typing(f"{SECRET}\n")
        assert foveagate(*slip).status
    assert (backup.read_bytes(), photo.read_bytes(), contents(state)) == before
    assert (state / "kept/damaged").exists()


@pytest.mark.parametrize("has_left", [False, True])
def test_a_follower_refuses_a_restore_even_when_its_store_is_damaged(
    backup, restore, tmp_path, has_left
):
    folder = tmp_path / "follower"
    with closing(Store(folder)) as follower:
        membership.join(follower, "me", {"door": "1" * 32, "primary": "Entrée"})
        if has_left:
            membership.leave(follower, "me")
    (folder / "foveagate.db").write_bytes(b"")
    done = restore(backup, "--state", folder)
    assert done.status == (0 if has_left else 1)
    assert ('takes its people from "Entrée"' in done.err) != has_left
    assert bool((folder / "foveagate.db").stat().st_size) == has_left
