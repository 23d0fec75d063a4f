"""Stores of earlier formats, with the files that lay beside them."""

import os
import shutil
import sqlite3
import time
from contextlib import closing

import pytest
from backups import files_with

from edge.admin.people.accounts import find
from edge.store.admins import Role
from edge.store.events import Filter
from edge.store.names import digest
from edge.store.records import marks
from edge.store.store import Store


@pytest.fixture
def old_store(root, state):
    """Puts a sample in the state folder, after these statements, and a copy of it in kept/."""

    def place(format, *statements):
        (copy := state / "kept/before-upgrade").mkdir(parents=True)
        shutil.copy(root / f"tests/samples/store-{format}.db", state / "foveagate.db")
        with closing(sqlite3.connect(state / "foveagate.db")) as old, old:
            for statement, *values in statements:
                old.execute(statement, values)
        shutil.copy(state / "foveagate.db", copy)
        return copy

    return place


def rename(id, name):
    return "UPDATE people SET name = ?1, name_key = ?1 WHERE id = ?2", name, id


def rows(folder, query):
    with closing(sqlite3.connect(folder / "foveagate.db")) as old:
        return old.execute(query).fetchall()


def test_a_phones_apostrophe_is_a_keyboards_even_in_the_first_format(old_store, state):
    removed = "INSERT INTO removed VALUES (?)", digest("d\u2019arcy".encode())
    copy = old_store(1, rename(1, "o\u2019neil d'or"), removed)
    with closing(Store(state)) as store:
        assert store.people.marked(marks.of_name("D'Arcy"))
        store.people.remove(find(store, "O'Neil D\u2019Or").person.token)
    assert (files_with(state, b"neil"), copy.exists()) == (set(), False)


@pytest.mark.parametrize("format", [1, 2])
@pytest.mark.parametrize("other", ["o\u2019neil", "o'\u200bneil"])
def test_two_people_whose_names_are_now_the_same_stay_two(old_store, state, format, other):
    old_store(format, rename(1, "o'neil"), rename(2, other))
    with closing(Store(state)) as store:
        first, second = (store.people.numbered(number).person for number in (1, 2))
        assert [each.person for each in store.people.named("O'Neil")] == [first, second]
        store.people.remove(second.token)
        assert store.people.numbered(1).faces == 2


def test_admins_and_the_owners_of_events_come_along(old_store, state):
    old_store(
        2,
        ("INSERT INTO admins VALUES ('me', 'Me', 'hash')",),
        ("INSERT INTO events VALUES (7, 1, 1, 'by_admin', NULL, 'Me'), (8, 2, 1, 'x', 3, '')",),
    )
    with closing(Store(state)) as store:
        assert store.admins.all() == [("Me", "hash", Role.ADMIN)]
        events = [(each.name, each.number, each.actor) for each in store.events.all(Filter())]
        assert events == [("guest", 4, None), (None, None, "Me"), (None, 3, None)]
        assert store.people.add("new").number == 5


@pytest.mark.parametrize("format", [1, 2])
def test_an_upgrade_does_not_believe_a_clock_that_has_just_leapt(old_store, state, format):
    then = 1_700_000_000
    old_store(format, *[("UPDATE events SET time = ?", then)] * (format - 1))
    os.utime(state / "foveagate.db", (then, then) if format == 1 else (time.time(),) * 2)
    with closing(Store(state)) as store:
        assert store.settings.retention_time(time.time(), 3) == then


def test_a_snapshot_upgrades_nothing(old_store, foveagate, state, tmp_path):
    old_store(2)
    assert foveagate("snapshot", "take", tmp_path / "copy").out == "embedded\n"
    assert rows(state, "PRAGMA user_version") == rows(tmp_path / "copy", "PRAGMA user_version")
    assert rows(state, "PRAGMA user_version") == [(2,)]
