"""What a restore says before it changes anything."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from backups import accounts, contents, plan_of

from edge.admin.actors import full_admin
from edge.admin.backup import restoring
from edge.admin.people.accounts import find
from edge.store.snapshots import copy_store
from edge.store.store import Store


def test_the_differences_of_zone_policy_and_security_come_first(
    back_up, restore, store, tmp_path, monkeypatch
):
    (tmp_path / "old.toml").write_text('[door]\npolicy = "face"\nsecurity = "strict"\n')
    monkeypatch.setenv("TZ", "Europe/Rome")
    file = back_up("b", "--config", tmp_path / "old.toml")
    plan = plan_of(tmp_path / "card", file, '[clock]\nzone = "Asia/Tokyo"\n')
    assert [each.text for each in plan.settings.differences] == [
        "door.policy from face+pin to face",
        "door.security from standard to strict",
        "clock.zone from Asia/Tokyo to Europe/Rome",
    ]
    assert "door.policy from face+pin" in restore(file, flags=["--dry-run"]).out.splitlines()[1]
    same = plan_of(tmp_path / "card", file, (tmp_path / "old.toml").read_text())
    assert same.settings.differences == []


def test_the_preview_has_one_true_line_for_each_person(
    backup, back_up, restore, foveagate, state, card
):
    restore(backup, *card)
    for command in [
        ("remove", "cy"),
        ("suspend", "bob"),
        ("add", "dee"),
        ("rename", "ann", "anne"),
        ("access", "anne", "--hours", "always"),
    ]:
        assert foveagate(*command).status == 0
    older = plan_of(state, backup)
    assert (older.preview, older.total, older.warnings) == (([], [], 0, []), 4, [])
    newer = plan_of(card[1], back_up("newer"))
    assert newer.preview.people == [
        (
            "anne",
            "will have their name changed from ann to anne; will have their hours changed from "
            "Sat 22:00-06:00 (next day) to any time.",
        ),
        ("bob", "will be suspended."),
        ("cy", "will be erased."),
        ("dee", "will be added (let in by number and PIN alone)."),
    ]
    assert newer.total == 4


def test_a_stale_preview_is_refused_but_not_for_what_it_does_not_show(backup, foveagate, card):
    plan = plan_of(card[1], backup)
    foveagate(*card, "add", "guest")
    with pytest.raises(restoring.StalePlanError):
        restoring.restore(card[1], full_admin("me"), plan, lambda: None)
    assert list(accounts(card[1])) == ["guest"]
    plan = plan_of(card[1], backup)
    foveagate(*card, "holidays", "--close", "2030-12-24")
    restoring.restore(card[1], full_admin("me"), plan, lambda: None)
    assert list(accounts(card[1])) == ["ann", "bob", "cy", "guest"]


def test_a_folder_is_restored_as_it_was_previewed(store, state, card, tmp_path):
    copy_store(state, copy := tmp_path / "copy")
    with closing(Store(copy)) as other, restoring.from_folder(copy) as backup:
        plan = restoring.plan(card[1], full_admin("me"), backup, None)
        other.people.rename(find(other, "ann").person.token, "anne")
        restoring.restore(card[1], full_admin("me"), plan, lambda: None)
    assert contents(card[1]) == contents(state)


def test_the_preview_says_that_a_new_sd_card_lacks_the_networks(back_up, restore, store, card):
    store.switch("networks", "theirs")
    assert "and this door does not" in restore(back_up("b"), *card, flags=["--dry-run"]).out


def test_a_new_sd_card_warns_of_later_removals_even_with_a_tester_on_it(
    backup, restore, foveagate, card
):
    foveagate(*card, "add", "tester")
    assert "Remove, suspend or limit again" in restore(backup, *card).out
    assert "Remove, suspend or limit again" not in restore(backup).out


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
@pytest.mark.parametrize("sample", ["store-1.db", "store-2.db", "store-3.db"])
def test_a_dry_run_leaves_a_kept_copy_as_it_is(root, foveagate, state, sample, journal):
    (copy := state / "kept/before-upgrade").mkdir(parents=True)
    file = shutil.copy(root / "tests/samples" / sample, copy / "foveagate.db")
    with closing(sqlite3.connect(file)) as old:
        old.execute(f"PRAGMA journal_mode={journal}")
    before = file.read_bytes()
    assert "Zoë will be added" in foveagate("restore", "--dry-run", copy).out
    assert (list(copy.iterdir()), file.read_bytes()) == ([file], before)
