"""Taking changes back."""

import time

import pytest
from backups import accounts, contents

from edge.admin import undo as undoing
from edge.admin.actors import full_admin
from edge.errors import InputError
from edge.store.records.history import KEPT_SECONDS


def ids(foveagate):
    return [each["id"] for each in foveagate("undo", "--list", "--json").records]


def test_a_chain_of_changes_is_undone_from_its_end_to_its_start(foveagate, store, state):
    def everything():
        return contents(state), store.groups.all(), store.settings.calendar()

    steps = []
    for command in [
        ("group", "staff", "--hours", "Mon 08:00-10:00"),
        ("access", "ann", "--group", "staff", "--until", "2090-01-01"),
        ("access", "ann", "--until", "2091-01-01"),
        ("suspend", "ann"),
        ("resume", "ann"),
        ("rename", "ann", "anne"),
        ("add", "guest"),
        ("card", "guest", "1234"),
        ("holidays", "--close", "2030-12-24"),
    ]:
        before = everything()
        assert foveagate(*command).status == 0
        steps.append((ids(foveagate)[-1], before))
    for change, before in reversed(steps):
        assert (foveagate("undo", change).status, everything()) == (0, before)


def test_an_undo_can_be_undone_but_not_repeated(foveagate, store, state, undo):
    foveagate("suspend", "ann")
    change = ids(foveagate)[-1]
    assert "ann will no longer be suspended." in foveagate("undo", "--dry-run", change).out
    assert accounts(state)["ann"].rules.suspended
    assert (undo().status, accounts(state)["ann"].rules.suspended) == (0, False)
    assert (undo().status, accounts(state)["ann"].rules.suspended) == (0, True)
    assert "undone already" in foveagate("undo", change).err


def test_a_field_that_has_changed_again_stays(foveagate, store, state, undo):
    foveagate("access", "ann", "--hours", "08:00-12:00", "--until", "2090-01-01")
    foveagate("access", "ann", "--hours", "09:00-10:00")
    assert "ann has been changed again since" in undo(-2).out
    rules = accounts(state)["ann"].rules
    assert (rules.hours.text, rules.last_day) == ("Daily 09:00-10:00", None)


def test_a_later_suspension_outlasts_the_undoing_of_an_earlier_one(foveagate, store, state, undo):
    for command in "suspend", "resume", "suspend":
        foveagate(command, "ann")
    assert (undo(-3).status, accounts(state)["ann"].rules.suspended) == (1, True)


@pytest.mark.parametrize(
    "final",
    [
        ("remove", "bob"),
        ("remove", "bob", "--faces"),
        ("pin", "bob"),
        ("card", "bob", "1234", "--revoke"),
    ],
    ids=" ".join,
)
def test_no_undo_gives_back_what_is_final(foveagate, store, state, final):
    foveagate("pin", "bob")
    foveagate("card", "bob", "1234")
    old, earlier = accounts(state)["bob"], ids(foveagate)
    assert foveagate(*final).status == 0
    after = contents(state)
    assert accounts(state).get("bob") != old
    for change in set(ids(foveagate)) - set(earlier):
        foveagate("undo", change)
    assert contents(state) == after


def test_a_change_can_be_undone_for_30_days(foveagate, store, state, monkeypatch):
    foveagate("suspend", "ann")
    change, now = ids(foveagate)[-1], time.time()
    monkeypatch.setattr(time, "time", lambda: now + 30 * 24 * 3600 - 60)
    assert change in ids(foveagate)
    monkeypatch.setattr(time, "time", lambda: now + 30 * 24 * 3600 + 60)
    assert "over 30 days old" in foveagate("undo", change).err
    assert accounts(state)["ann"].rules.suspended
    store.history.drop_before(now + KEPT_SECONDS + 60)
    assert store.history.replaced_by(change) == {}


def test_a_stale_preview_undoes_nothing(foveagate, store, state):
    foveagate("access", "ann", "--hours", "08:00-12:00", "--until", "2090-01-01")
    plan = undoing.plan(store, full_admin("me"), ids(foveagate)[-1])
    foveagate("access", "ann", "--hours", "09:00-10:00")
    with pytest.raises(InputError, match="since the preview"):
        undoing.undo(store, full_admin("me"), plan)
    assert accounts(state)["ann"].rules.last_day


@pytest.mark.parametrize("was_here", [False, True])
def test_a_wrong_card_from_a_list_is_dead_after_an_undo(import_list, undo, state, was_here):
    members = "name,id,card\nAnn Lee,M1,{}\nBob Ray,M2,1002\n"
    if was_here:
        import_list(members.format(1001))
    import_list(members.format(9999))
    assert undo().status == import_list(members.format(1001)).status == 0
    assert [each.cards for each in accounts(state).values()] == [("1001",), ("1002",)]
    assert import_list("name,id,card\nAnn Lee,M1,1003\n", "--lapse-missing").status == 0
    left = [(each.cards, each.rules.lapsed) for each in accounts(state).values()]
    assert left == [(("1003",), False), (("1002",), True)]


def test_undoing_a_list_that_was_cut_short_ends_no_suspension(import_list, foveagate, undo, state):
    import_list("name,id\nann,M1\nbob,M2\ncy,M3\n")
    import_list("name,id\nann,M1\n", "--lapse-missing")
    foveagate("suspend", "cy")
    assert undo(-2).status == 0
    left = [(each.rules.lapsed, each.rules.suspended) for each in accounts(state).values()]
    assert left == [(False, False), (False, False), (False, True)]


def test_a_restore_that_was_undone_can_be_done_again(
    backup, back_up, restore, foveagate, undo, state, card
):
    restore(backup, *card)
    before = contents(card[1])
    for command in ("suspend", "bob"), ("add", "dee"), ("card", "dee", "7"), ("card", "ann", "8"):
        foveagate(*command)
    later = back_up("later")
    for _ in range(2):
        assert (restore(later, *card).status, contents(card[1])) == (0, contents(state))
        assert (undo(-1, *card).status, contents(card[1])) == (0, before)


def test_a_new_sd_card_can_undo_its_restore_and_do_it_again(backup, restore, undo, state, card):
    restore(backup, *card)
    assert (undo(-1, *card).status, contents(card[1])) == (0, [])
    assert (restore(backup, *card).status, contents(card[1])) == (0, contents(state))


def test_an_undo_outlives_the_store(back_up, restore, foveagate, undo, state):
    foveagate("add", "guest")
    foveagate("add", "mistake")
    old = back_up("old")
    undo()
    (state / "foveagate.db").unlink()
    assert (restore(old).status, list(accounts(state))) == (0, ["guest"])


def test_a_later_backup_still_counts_after_a_restore_was_undone_and_done_again(
    backup, back_up, restore, foveagate, undo, state, card
):
    foveagate("suspend", "bob")
    foveagate("access", "ann", "--hours", "Mon 09:00-10:00")
    later = back_up("later")
    restore(backup, *card)
    undo(-1, *card)
    restore(backup, *card)
    assert (restore(later, *card).status, contents(card[1])) == (0, contents(state))
    assert (restore(backup, *card).status, contents(card[1])) == (0, contents(state))


def test_a_restore_that_is_done_again_brings_back_no_face_that_was_erased_since(
    backup, restore, foveagate, undo, card
):
    restore(backup, *card)
    undo(-1, *card)
    restore(backup, *card)
    foveagate(*card, "remove", "bob", "--faces")
    assert (restore(backup, *card).status, accounts(card[1])["bob"].faces) == (0, 0)


@pytest.mark.parametrize("command", [("suspend", "ann"), ("lockdown",)], ids=" ".join)
def test_no_undo_lifts_what_an_admin_has_ordered_again(foveagate, store, state, undo, command):
    foveagate(*command)
    listed = ids(foveagate)
    foveagate(*command)
    assert ids(foveagate) == listed
    assert "changed again since" in undo().err
    assert accounts(state)["ann"].rules.suspended or store.doors.mode().lockdown


def test_a_restore_that_only_erases_offers_no_undo(backup, back_up, restore, foveagate, card):
    foveagate("card", "bob", "1234")
    restore(back_up("with a card"), *card)
    foveagate("remove", "bob")
    done = restore(back_up("later"), *card)
    assert "bob will be erased" in done.out
    assert "undo" not in done.out + done.err


def test_a_backup_from_between_an_undo_and_the_repeated_restore_changes_nothing(
    backup, back_up, restore, foveagate, undo, state, card
):
    restore(backup, *card)
    foveagate("suspend", "bob")
    restore(later := back_up("later"), *card)
    undo(-1, *card)
    between = back_up("between", *card)
    restore(later, *card)
    assert (restore(between, *card).status, contents(card[1])) == (0, contents(state))
