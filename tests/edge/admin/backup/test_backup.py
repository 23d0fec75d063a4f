"""Writing a backup, and getting a door back from it."""

import shutil
from contextlib import closing
from datetime import date

import pytest
from backups import SECRET, accounts, contents
from people import BOB, drawn, write

from edge.admin.actors import full_admin
from edge.admin.people.accounts import find
from edge.admin.site import pairing
from edge.formats.encryption import new_key, seal
from edge.models.installed import networks_folder
from edge.store.admins import Role
from edge.store.doors import Door
from edge.store.events import Event, Filter
from edge.store.faces import Origin, StoredFace
from edge.store.store import Store


def test_a_new_sd_card_gets_people_rules_and_configuration(
    backup, restore, foveagate, state, tmp_path, card
):
    assert not [word for word in (b"guest", b"JFIF", b"[lock]") if word in backup.read_bytes()]
    done = restore(backup, *card, "--config", tmp_path / "new.toml")
    assert done.status == 0
    assert "guest will be added (let in by number and PIN alone; last day: 2031-01-01)." in done.out
    assert "Remove, suspend or limit again" in done.out
    assert f"its policy, becomes {tmp_path / 'new.toml'}" in done.out
    assert contents(card[1]) == contents(state)
    assert (tmp_path / "new.toml").read_text() == "[lock]\npin = 22\n"
    [photo] = write(tmp_path / "p", [drawn(BOB, 10)])
    assert foveagate(*card, "identify", "--json", photo).records[0]["person"] == "bob"


def test_a_new_sd_card_gets_groups_cards_settings_admins_learned_faces_and_both_logs(
    back_up, restore, foveagate, store, state, card
):
    for command in [
        ("group", "staff", "--hours", "Mon-Fri 08:00-18:00"),
        ("access", "ann", "--group", "staff"),
        ("card", "ann", "1234"),
        ("holidays", "--close", "2030-12-24"),
    ]:
        assert foveagate(*command).status == 0
    bob = find(store, "bob").person.token
    crop = store.faces.of(bob)[0].crop + b" "
    store.faces.add(bob, [StoredFace(0, crop, date.today(), Origin.LEARNED, hours=30)])
    store.doors.set_mode(lockdown=True)
    store.admins.set("Desk", "hash", Role.OPERATOR)
    store.events.add([Event(1.25, True, "card", bob, 2)], 9)
    store.doors.put(Door("d" * 32, "Back", 1))
    restore(back_up("b"), *card)
    with closing(Store(card[1])) as new:
        assert contents(card[1]) == contents(state)
        assert (new.settings.calendar(), new.doors.all()) == (
            store.settings.calendar(),
            store.doors.all(),
        )
        assert new.doors.mode().lockdown
        assert new.admins.all() == [("Desk", "hash", Role.OPERATOR)]
        assert [(each.time, each.name) for each in new.events.all(Filter())] == [(1.25, "bob")]
        *trail, last = new.audit.all()
        own = {"id": 0, "change": None}  # to each store
        assert [r._replace(**own) for r in store.audit.all()] == [r._replace(**own) for r in trail]
        assert last.action == "restored"
        assert trail[-1].action == "backed_up"


def test_a_running_door_follows_a_restore(back_up, restore, foveagate, rig, scenes, card):
    foveagate(*card, "enrol", "dee", *sorted((scenes / "stranger").iterdir())[:4])
    other = back_up("other", *card)
    rig.configure()
    rig.show("stranger")
    rig.run()
    rig.logged("unknown")
    restore(other)
    rig.logged("recognised", "dee")


def test_a_wrong_passphrase_or_a_damaged_file_changes_nothing(
    backup, restore, store, state, tmp_path
):
    data, revision = backup.read_bytes(), store.revision()
    assert "passphrase is wrong" in restore(backup, secret="another passphrase").err
    spoiled = {
        "cut off": data[:-20],
        "damaged": data[:-99] + bytes([data[-99] ^ 1]) + data[-98:],
        "newer Foveagate": data.replace(b"backup 3", b"backup 4", 1),
        "not a Foveagate backup": b"",
        "damaged (": b"".join(seal([b"{}"], new_key(SECRET))),
    }
    for cause, content in spoiled.items():
        (tmp_path / "bad").write_bytes(content)
        done = restore(tmp_path / "bad")
        assert (done.status, cause in done.err) == (1, True)
    assert (store.revision(), list(state.glob("kept/*"))) == (revision, [])


def test_a_damaged_door_does_not_lose_its_networks_to_an_older_backup(
    backup, restore, store, state
):
    store.close()
    networks_folder(state).mkdir()
    (state / "foveagate.db").unlink()
    assert "foveagate models install" in restore(backup).err
    with closing(Store(state)) as restored:
        assert restored.setup() == "networks"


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
        assert owners == [(None, None), ("fitter", find(new, "fitter").person.number)]
        assert len({each.person.number for each in new.people.all()}) == 5
        assert foveagate(*card, "remove", "fitter").status == 0
        assert "fitter" not in foveagate(*card, "events").out + foveagate(*card, "audit").out
    assert not [f for f in card[1].rglob("*") if f.is_file() and b"fitter" in f.read_bytes()]


def test_faces_that_were_erased_by_age_stay_erased(backup, restore, store, state):
    store.faces.expire(find(store, "ann").person.token)
    assert (restore(backup).status, accounts(state)["ann"].faces) == (0, 0)


def test_a_door_in_use_keeps_its_configuration(backup, restore, tmp_path):
    (tmp_path / "door.toml").write_text("")
    done = restore(backup, "--config", tmp_path / "door.toml")
    assert (tmp_path / "door.toml").read_text() == ""
    assert "lock.pin from 17 to 22" in done.out and "keeps its own settings for: Lock" in done.out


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
        pairing.join(
            follower, full_admin("me"), {"door": "1" * 32, "primary": "Entrée", "identities": []}
        )
        if has_left:
            pairing.leave(follower, full_admin("me"))
    (folder / "foveagate.db").write_bytes(b"")
    done = restore(backup, "--state", folder)
    assert done.status == (0 if has_left else 1)
    assert ('takes its people from "Entrée"' in done.err) != has_left
    assert bool((folder / "foveagate.db").stat().st_size) == has_left


def test_a_new_sd_card_reads_the_members_list_as_before(
    import_list, back_up, restore, foveagate, undo, card, tmp_path
):
    assert import_list("name,Paid to\ndee,2099-01-31", "--column", "until=Paid to").status == 0
    assert "calendar" not in undo().out  # and the answer stays
    assert "calendar" not in restore(back_up("b"), *card).out
    assert foveagate(*card, "import", tmp_path / "list.csv").status == 0
    assert accounts(card[1])["dee"].rules.last_day == date(2099, 1, 31)
