import os

import pytest

from edge.admin.actors import full_admin
from edge.admin.system import logins
from edge.admin.system.logins import RefusedError, ThrottledError
from edge.errors import InputError
from edge.store.admins import Role
from edge.store.store import Store

OLD, NEW = "the old password", "the new password"
HERE = "127.0.0.1", True


@pytest.fixture
def store(state):
    opened = Store(state)
    logins.add(opened, full_admin("root"), "Kim", OLD)
    yield opened
    opened.close()


def trail(store):
    return [(row.actor, row.action) for row in store.audit.all()][1:]


def test_logins_are_audited_without_what_was_mistyped(store):
    for name, password in ("kim", NEW), (OLD, ""):
        with pytest.raises(RefusedError, match="Wrong name or password"):
            logins.log_in(store, name, password, *HERE)
    logins.log_out(store, full_admin(logins.log_in(store, "KIM", OLD, *HERE).name))
    assert trail(store) == [
        ("Kim", "login_failed"), (logins.NOBODY, "login_failed"),
        ("Kim", "login"), ("Kim", "logout"),
    ]  # fmt: skip


def test_guesses_from_the_network_are_throttled_and_shut_out_nobody_here(store):
    with pytest.raises(ThrottledError):
        for _ in range(20):
            with pytest.raises(RefusedError):
                logins.log_in(store, "kim", NEW, "192.0.2.1", False)
    assert logins.log_in(store, "kim", OLD, *HERE)


def test_a_plain_code_adds_one_admin_and_takes_over_nobody(store):
    code = logins.new_code(store, full_admin("root"))
    with pytest.raises(InputError, match="admin NAME --code"):
        logins.set_up(store, code, "KIM", NEW, *HERE)
    assert logins.set_up(store, code.lower(), "Lee", NEW, *HERE).role == Role.ADMIN
    with pytest.raises(RefusedError):
        logins.set_up(store, code, "Max", NEW, *HERE)
    assert logins.log_in(store, "kim", OLD, *HERE)


def test_a_named_code_resets_that_password_alone_and_keeps_the_role(store, foveagate):
    logins.add(store, full_admin("Kim"), "Lee", OLD, Role.OPERATOR)
    code = foveagate("admin", "lee", "--code").out.partition(":")[0]
    with pytest.raises(InputError, match="for lee alone"):
        logins.set_up(store, code, "Kim", NEW, *HERE)
    logins.set_up(store, code, "Lee", NEW, *HERE)
    assert logins.log_in(store, "lee", NEW, *HERE).role == Role.OPERATOR


def test_each_reset_has_its_own_code_and_ends_the_old_password(store):
    logins.add(store, full_admin("Kim"), "Lee", OLD)
    with pytest.raises(InputError, match="your own"):
        logins.new_code(store, full_admin("Kim"), "kim")
    replaced = logins.new_code(store, full_admin("root"), "Kim")
    codes = {name: logins.new_code(store, full_admin("root"), name) for name in ("Kim", "Lee")}
    assert not logins.code_matches(store.folder, replaced)
    for name, code in codes.items():
        with pytest.raises(RefusedError):
            logins.log_in(store, name, OLD, *HERE)
        assert logins.set_up(store, code, name, NEW, *HERE).name == name


def test_a_good_login_clears_wrong_tries_but_not_those_at_another_admin(store):
    def miss_twice(name):
        for _ in range(2):
            with pytest.raises(RefusedError):
                logins.log_in(store, name, NEW, *HERE)
        logins.log_in(store, "Kim", OLD, *HERE)

    logins.add(store, full_admin("Kim"), "Lee", OLD)
    for name in "Kim", "Kim", "Lee":
        miss_twice(name)
    with pytest.raises(ThrottledError):
        miss_twice("Lee")


def test_a_code_lasts_an_hour(store, state):
    code = logins.new_code(store, full_admin("root"))
    made = (state / "setup-code").stat().st_mtime
    os.utime(state / "setup-code", (made - 3601, made - 3601))
    with pytest.raises(RefusedError):
        logins.set_up(store, code, "Lee", NEW, *HERE)


def test_changing_a_password_takes_the_present_one(store):
    with pytest.raises(RefusedError):
        logins.change_password(store, full_admin("Kim"), "not the password", NEW, *HERE)
    with pytest.raises(InputError, match="10 to 1000"):
        logins.change_password(store, full_admin("Kim"), OLD, "short", *HERE)
    changed = logins.change_password(store, full_admin("Kim"), OLD, NEW, *HERE)
    assert logins.log_in(store, "Kim", NEW, *HERE) == changed
    assert ("Kim", "password_changed") in trail(store)


def test_the_console_keeps_one_full_admin(store, foveagate, typing):
    typing(f"{NEW}\n")
    foveagate("admin", "Lee", "--role", "operator")
    assert foveagate("admin").out == "Kim\nLee (operator)\n"
    with pytest.raises(InputError, match="already"):
        logins.add(store, full_admin("Kim"), "lee", NEW)
    with pytest.raises(InputError, match="only full admin"):
        logins.remove(store, full_admin("Kim"), "Kim")
    with pytest.raises(InputError, match="only full admin"):
        logins.set_role(store, full_admin("Kim"), "Kim", Role.OPERATOR)
    assert foveagate("admin", "Lee", "--role", "admin").out == "Lee: now an admin\n"
    logins.remove(store, full_admin("Lee"), "Kim")
    assert foveagate("admin", "Lee", "--remove").status == 0


def test_an_admin_who_becomes_an_operator_cannot_use_a_code_that_they_made(store):
    logins.add(store, full_admin("Kim"), "Lee", NEW)
    logins.add(store, full_admin("Kim"), "Max", NEW)
    code = logins.new_code(store, full_admin("Lee"), "Max")
    logins.set_role(store, full_admin("Kim"), "Lee", Role.OPERATOR)
    with pytest.raises(RefusedError):
        logins.set_up(store, code, "Max", NEW, *HERE)


def test_a_code_can_be_made_for_a_store_that_is_lost(store, state, foveagate):
    store.close()
    (state / "foveagate.db").unlink()
    code = foveagate("admin", "--code").out.partition(":")[0]
    assert (logins.code_matches(state, code), logins.code_matches(state, "A" * 12)) == (True, False)
    assert not (state / "foveagate.db").exists()


def test_an_empty_name_is_only_a_wrong_one(store):
    with pytest.raises(RefusedError):
        logins.log_in(store, "", "", *HERE)
