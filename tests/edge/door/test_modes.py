"""Holding the door open, unlock hours, lockdown and the fire alarm."""

from datetime import date, datetime, timedelta
from types import SimpleNamespace

import pytest

from edge.access.calendar import Calendar, Closure
from edge.access.cues import Cue
from edge.access.reasons import Reason
from edge.admin.actors import full_admin
from edge.admin.site import modes
from edge.door.api import admin_api, bridge_api
from edge.errors import FoveagateError
from edge.hardware.panel import Switch

SECONDS = 2  # of the bench's pulse


def test_a_hold_has_its_length_whatever_the_door_does_and_raises_no_alarm(bench):
    door = bench(inputs={"held_open_seconds": 5})
    door.take(Switch("door_contact", False))
    door.ask(Reason.HOLD_OPEN, 60)
    door.take(*(Switch("door_contact", is_open) for is_open in (True, False, True)))
    door.wait(59)
    assert (door.view().cue, round(door.status().hold_seconds)) == (Cue.OPEN, 1)
    door.wait(7)
    assert [time - 1000 for time, _ in door.lock.changes] == pytest.approx([0, 60], abs=0.06)
    assert door.events() == ["hold_open", "hold_ended", "held_open"]


@pytest.mark.parametrize("trouble", ["a freeze", "no news from the store"])
def test_a_hold_does_not_outlive(bench, trouble):
    door = bench()
    door.ask(Reason.HOLD_OPEN, 600)
    for step in [SECONDS + 0.1] if trouble == "a freeze" else [0.5] * 11:
        door.now += step
        door.door.advance(door.now)
    door.wait(1)
    assert (door.lock.unlocked, door.events()) == (False, ["hold_open", "hold_ended"])


def test_a_hold_needs_a_trusted_clock(bench):
    door = bench()
    door.ask(Reason.HOLD_OPEN, 600)
    door.noon = None
    door.wait(1)
    door.ask(Reason.HOLD_OPEN, 600)
    assert (door.lock.unlocked, door.events()) == (
        False,
        ["hold_open", "hold_ended", "clock_unset"],
    )


@pytest.fixture
def shop(bench):
    door = bench("card")
    modes.set_unlock_hours(door.store, full_admin("root"), door.config, "Mon-Fri 09:00-12:01")
    door.follow()
    return door


def test_unlock_hours_begin_once_a_member_has_come_in_and_end_on_time(shop):
    shop.rules("cy", suspended=True)
    shop.store.credentials.set_pin(shop.people["dee"].token, "444444", once=True)
    shop.take(Switch("door_contact", False), Switch("exit_button", True))
    shop.wait(3)
    shop.tap(103)
    shop.type("4444444")
    shop.take(Switch("door_contact", True), Switch("door_contact", False))
    shop.wait(3)
    shop.tap(102)  # and he does not open the door
    shop.wait(3)
    assert (shop.lock.unlocked, shop.status().mode) == (False, "normal")
    shop.tap(101)
    shop.take(Switch("door_contact", True), Switch("door_contact", False))
    shop.wait(50)
    assert (shop.lock.unlocked, shop.status().mode) == (True, "unlock_hours")
    shop.wait(1.2)
    assert shop.events()[-3:] == ["card ann", "unlock_hours", "hold_ended"]
    assert not shop.lock.unlocked


def release(door, **options):
    api = (bridge_api if options else admin_api)(*options.values(), SimpleNamespace(ask=door.take))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("time.time", door.clock().timestamp)
        modes.release(door.store, full_admin("root"), api)
    door.follow()
    return door.status().mode, door.status().unlock_hours, door.lock.unlocked


@pytest.mark.parametrize("entry", ["before the hold", "during it"])
@pytest.mark.parametrize("end", ["an admin ends it", "it runs out"])
def test_unlock_hours_go_on_after_a_hold(shop, entry, end):
    steps = [lambda: shop.tap(101), lambda: shop.ask(Reason.HOLD_OPEN, 5)]
    for step in steps if entry == "before the hold" else reversed(steps):
        step()
    assert shop.status().mode == "hold_open"
    release(shop) if end == "an admin ends it" else shop.wait(6)
    assert (shop.status().mode, len(shop.lock.changes)) == ("unlock_hours", 1)
    assert release(shop) == ("normal", "ended", False)
    assert shop.events().count("hold_ended") == 1


def test_unlock_hours_still_wait_for_the_first_person_after_a_hold(shop):
    shop.ask(Reason.HOLD_OPEN, 600)
    assert release(shop) == ("normal", "waiting", False)
    shop.wait(1)
    shop.tap(101)
    assert shop.status().mode == "unlock_hours"


def test_home_assistants_lock_ends_both_a_hold_and_the_unlock_hours(shop):
    shop.tap(101)
    shop.ask(Reason.HOLD_OPEN, 600)
    assert release(shop, config=shop.config) == ("normal", "ended", False)


@pytest.mark.parametrize(("signalled", "event"), [(False, "opened_by_hand"), (True, "forced")])
def test_the_inside_handle_is_no_alarm_unless_every_exit_is_signalled(bench, signalled, event):
    door = bench(inputs={"door_contact": 23, "exits_signalled": signalled})
    door.take(Switch("door_contact", False), Switch("door_contact", True))
    assert (door.events(), door.config.wiring) == ([event], {"door_contact": 23})
    assert (door.log[0].reason.result == "alarm") == signalled


def test_unlock_hours_end_with_the_trust_in_the_clock(shop):
    shop.tap(101)
    shop.noon = None
    shop.wait(1)
    shop.tap(101)
    shop.wait(3)
    assert shop.events() == ["card ann", "unlock_hours", "hold_ended", "card ann"]
    assert not shop.lock.unlocked


@pytest.mark.parametrize("then", ["they next begin", "they are set again"])
def test_unlock_hours_that_an_admin_ended_stay_ended_over_a_restart_until(shop, then):
    shop.tap(101)
    release(shop)
    assert not shop.lock.unlocked
    shop.start("card")
    shop.tap(102)
    shop.wait(3)
    assert not shop.lock.unlocked
    if then == "they next begin":
        shop.noon += timedelta(hours=22)
    else:
        modes.set_unlock_hours(shop.store, full_admin("root"), shop.config, "Mon-Fri 09:00-12:01")
    shop.follow()
    shop.tap(102)
    assert shop.status().mode == "unlock_hours"


@pytest.mark.parametrize(
    ("calendar", "mode"),
    [
        (Calendar("DE"), "normal"),
        (Calendar(closures=(Closure(date(2027, 3, 29), date(2027, 3, 29)),)), "normal"),
        (Calendar("US"), "unlock_hours"),
    ],
)
def test_unlock_hours_do_not_begin_on_a_day_off(shop, calendar, mode):
    shop.store.settings.set_calendar(calendar)
    shop.noon = datetime(2027, 3, 29, 10)  # Easter Monday
    shop.follow()
    shop.tap(101)
    assert (shop.events()[0], shop.status().mode) == ("card ann", mode)


def test_a_lockdown_ends_a_hold_outlives_a_restart_and_never_stops_the_exit_button(bench):
    door = bench(["card", "face"])
    door.ask(Reason.HOLD_OPEN, 600)
    modes.set_lockdown(door.store, full_admin("root"), True)
    door.follow()
    assert (door.lock.unlocked, door.events()) == (False, ["hold_open", "lockdown", "hold_ended"])
    door.start(["card", "face"])
    assert door.view().cue is Cue.LOCKDOWN
    door.tap(101)
    door.type("4444444")
    door.see("bob")
    asked = Reason.BY_ADMIN, Reason.REMOTE_UNLOCK, Reason.HOLD_OPEN
    assert ({door.ask(reason, 9) for reason in asked}, door.pulses()) == ({"locked_down"}, 0)
    door.take(Switch("exit_button", True))
    door.wait(SECONDS - 0.1)
    assert door.lock.unlocked


def test_a_fire_alarm_is_logged_and_shown_and_moves_nothing(bench):
    door = bench()
    door.take(Switch("fire_alarm", False), Switch("fire_alarm", True))
    assert (door.view().cue, door.status().fire_alarm) == (Cue.FIRE_ALARM, True)
    door.take(Switch("fire_alarm", False))
    assert (door.events(), door.pulses()) == (["fire_alarm", "fire_alarm_ended"], 0)


def test_a_relay_without_the_kernels_timer_is_never_held(shop):
    shop.start("card", lock={"kind": "gpio"})
    assert shop.ask(Reason.HOLD_OPEN, 60) is Reason.CANNOT_HOLD
    with pytest.raises(FoveagateError, match="cannot be held open"):
        modes.set_unlock_hours(shop.store, full_admin("root"), shop.config, "09:00-17:00")
    shop.tap(101)
    shop.wait(SECONDS + 0.1)
    assert (shop.pulses(), shop.lock.unlocked) == (1, False)


def test_while_faces_are_off_only_the_other_ways_in_work(bench, foveagate):
    door = bench(["face", "card"])
    modes.set_faces_off(door.store, full_admin("Home Assistant"), True)
    door.start(["face", "card"])
    assert (door.status().wants_faces, door.view().cue) == (False, "no_faces")
    door.see("ann")  # as from a frame that was already being judged
    assert (door.pulses(), door.events()) == (0, ["faces_off"])
    door.wait(3)
    door.tap(102)
    assert door.events()[-1] == "card bob"

    assert foveagate("--state", door.store.folder, "mode", "--json").records[0]["faces_off"]
    assert foveagate("--state", door.store.folder, "faces-on").status == 0
    door.follow()
    door.wait(5)
    door.see("ann", track=2)
    assert door.events()[-1] == "recognised ann"
