import os
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing, suppress

import pytest

from edge.access.rules import Rules
from edge.errors import DamagedStoreError, FoveagateError
from edge.store import reserve
from edge.store.events import Event, Filter
from edge.store.settings import DOUBT_SECONDS
from edge.store.snapshots import copy_store
from edge.store.store import Store

DAY = 24 * 3600


def test_only_its_owner_can_read_it(state):
    with closing(Store(state)) as store:
        store.people.add("ann")
        store.throttles.of(["a"], "keypad").admit(1)
        copy_store(state, state / "kept")
        assert {path.stat().st_mode & 0o077 for path in [state, *state.rglob("*")]} == {0}


def test_looking_at_an_unused_folder_leaves_no_file(state):
    with closing(Store(state, create=False)) as store:
        assert (store.people.all(), store.throttles.of(["a"], "keypad").admit(1)) == ([], 0)
    assert not state.exists()


def test_a_store_from_a_later_version_is_refused_untouched(state):
    Store(state).close()
    with closing(sqlite3.connect(state / "foveagate.db", isolation_level=None)) as database:
        database.execute("PRAGMA user_version = 99")
    before = (state / "foveagate.db").read_bytes()
    with pytest.raises(FoveagateError, match="newer"):
        Store(state)
    assert (state / "foveagate.db").read_bytes() == before


@pytest.mark.parametrize("create", [False, True])
@pytest.mark.parametrize(
    "content", [b"rubbish" * 1000, b"", None], ids=["rubbish", "empty", "gone"]
)
def test_a_lost_store_is_a_fault_and_never_an_empty_door(state, content, create):
    Store(state).close()
    (state / "foveagate.db").unlink()
    if content is not None:
        (state / "foveagate.db").write_bytes(content)
    for _ in range(2):
        with pytest.raises(DamagedStoreError, match=r"foveagate\.db: .*`foveagate restore`"):
            Store(state, create=create)


def test_a_store_that_is_emptied_while_in_use_is_noticed(state):
    with closing(Store(state)) as store:
        os.truncate(state / "foveagate.db", 0)
        with pytest.raises(FoveagateError, match="deleted or replaced"):
            store.revision()


def test_a_pin_is_counted_and_spent_while_an_admin_holds_the_write_lock(state):
    admin, door = Store(state), Store(state, timeout=0)
    token = admin.people.add("guest", Rules(pin_alone=True)).token
    admin.credentials.set_pin(token, "hash", once=True)
    with admin.transaction():
        admin.people.add("bob")
        throttle = door.throttles.of(["guest"], "keypad")
        assert [bool(throttle.admit(1)) for _ in range(4)] == [False, False, False, True]
        guest = door.people.get(token)
        assert [door.credentials.spend_pin(guest) for _ in range(2)] == [True, False]
    door.close()
    with closing(Store(state)) as restarted:
        assert restarted.throttles.of(["guest"], "keypad").wait(1)
        assert restarted.people.get(token).pin_hash is None
        restarted.credentials.clear_spent_pins()
        assert [each.person.name for each in restarted.people.without_pin()] == ["bob"]


def test_damaged_counts_of_guesses_lock_nobody_out(state):
    Store(state).close()
    (state / "throttles.db").write_bytes(b"rubbish" * 1000)
    with closing(Store(state)) as store:
        throttle = store.throttles.of(["guest"], "keypad")
        assert [bool(throttle.admit(1)) for _ in range(4)] == [False, False, False, True]


def test_retention_follows_a_clock_that_has_jumped_only_once_it_has_stood(state):
    now = time.time()
    with closing(Store(state)) as store:
        by = store.settings.retention_time
        assert by(now + 3600, 60) == now + 3600
        assert [by(now + 365 * DAY, 3) for _ in range(9)] == [now + 3600] * 9
        assert by(now + 7200, 60) == now + 7200
        assert by(now + 40 * DAY, DOUBT_SECONDS - 60) == now + 7200
        assert by(now + 40 * DAY, 60) == now + 40 * DAY


def test_an_unknown_reason_is_read_as_it_is_and_another_doors_events_are_not_doubled(state):
    with closing(Store(state)) as store:
        store.events.add([Event(1.0, True, "from_the_future", actor="Émile")], 9)
        for _ in range(2):
            store.events.add_from("d" * 32, [Event(2.0, True, "card", serial=7)])

        def reasons(**wanted):
            return [event.reason for event in store.events.all(Filter(**wanted))]

        assert reasons() == ["from_the_future", "card"]
        assert reasons(not_reasons=["card"]) == reasons(actor="émile") == ["from_the_future"]
        assert reasons(door="d" * 32) == ["card"]
        assert [event.reason for event in store.events.after(0, 9)] == ["from_the_future"]


def test_an_event_from_a_clock_a_year_ahead_does_not_stop_the_erasure_of_old_ones(state):
    now = time.time()
    with closing(Store(state)) as store:
        store.events.add_from("d" * 32, [Event(now + 365 * DAY, True, "ahead", serial=1)])
        store.events.add([Event(now - age * DAY, True, f"{age} days") for age in (99, 98, 1)], 9)
        store.events.add_from("d" * 32, [Event(now - 97 * DAY, True, "late", serial=2)])
        store.events.drop_before(now - 90 * DAY, now)
        assert [event.reason for event in store.events.all(Filter())] == ["1 days"]


@pytest.fixture
def small_disk(state):
    state.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=32m", "card", state]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs leave to mount a tmpfs")
    yield state
    subprocess.run(["umount", "--lazy", state], check=True)


def fill(folder):
    with (folder / "junk").open("ab", buffering=0) as junk, suppress(OSError):
        while True:
            junk.write(bytes(4096))
    assert shutil.disk_usage(folder).free == 0


def test_a_disk_that_stays_full_stops_no_pin_event_or_revocation(small_disk):
    door = Store(small_disk)
    tokens = [door.people.add(f"person {number}").token for number in range(40)]
    door.throttles.rebase(0)
    reserve.top_up(small_disk)
    assert reserve.fault(small_disk) is None
    for number in range(400):
        fill(small_disk)
        throttle = door.throttles.of([f"number {number % 40}"], "keypad")
        assert throttle.admit(number) == 0
        throttle.was_right()
        door.events.add([Event(number, True, "pin_alone", tokens[0], 1)], 1000)
    assert "the disk is full" in reserve.fault(small_disk)
    assert len(list(door.events.all(Filter()))) == 400
    for number, token in enumerate(tokens):
        fill(small_disk)
        with closing(Store(small_disk)) as admin:
            admin.with_disk_reserve(
                lambda number=number, token=token, people=admin.people: (
                    people.remove(token) if number % 2 else people.set(token, suspended=True)
                )
            )
    assert [each.rules.suspended for each in door.people.all()] == [True] * 20
    assert all(token in (small_disk / "ledger").read_text() for token in tokens)
    assert (small_disk / "reserve").stat().st_size > reserve.SIZE / 2
    door.close()


@pytest.mark.parametrize("by", ["a guess", "the door's start"])
def test_a_thread_that_read_the_clock_a_moment_earlier_forgives_no_miss(state, by):
    with closing(Store(state)) as store:
        throttle, now = store.throttles.of(["a"], "login"), 10 * DAY
        assert [throttle.admit(now) for _ in range(3)] == [0, 0, 0]
        throttle.admit(now - 0.01) if by == "a guess" else store.throttles.rebase(now - 0.01)
        assert throttle.admit(now) > 4
