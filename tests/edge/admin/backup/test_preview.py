"""What a restore says before it changes anything."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from backups import accounts, plan_of

from edge.admin import backup as backups
from edge.admin.actors import full_admin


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
        backups.restore(state, full_admin("me"), plan)
    assert ("dee" in accounts(state), backups.copies(state, full_admin("a test"))) == (True, [])
    plan = backups.plan(state, full_admin("a test"), plan.source, None)
    foveagate("holidays", "--close", "2030-12-24")
    undo = backups.restore(state, full_admin("me"), plan).undo
    assert ("dee" in accounts(state), len(store.settings.calendar().closures)) == (False, 1)
    assert [copy.place for copy in backups.copies(state, full_admin("a test"))] == [undo]


def test_a_copy_that_has_lost_somebody_since_the_preview_gives_nobody_the_wrong_faces(
    store, state, card
):
    copy = store.snapshots.take("import")
    plan = backups.plan(card[1], full_admin("a test"), backups.from_copy(copy), None)
    store.people.remove(store.people.named("ann").person.token)
    with pytest.raises(backups.StalePlanError):
        backups.restore(card[1], full_admin("me"), plan)
    assert accounts(card[1]) == {}


def test_the_preview_says_that_a_new_card_lacks_the_networks(back_up, restore, store, card):
    store.switch("networks", "theirs")
    assert "and this door does not" in restore(back_up("b"), *card, flags=["--dry-run"]).out


def test_a_new_card_warns_of_later_removals_even_with_a_tester_on_it(
    backup, restore, foveagate, card
):
    foveagate(*card, "add", "tester")
    assert "Remove, suspend or limit again" in restore(backup, *card).out
    assert "Remove, suspend or limit again" not in restore(backup).out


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
