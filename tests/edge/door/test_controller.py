"""The lock, its modes and the faults, on a simulated clock."""

from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.access.authorise import Request
from edge.access.calendar import Calendar, Closure
from edge.access.cues import Cue
from edge.access.decision import Fault
from edge.access.keypad import KEYS
from edge.access.reasons import Reason
from edge.admin import modes
from edge.door.controller import Release
from edge.errors import FoveagateError
from edge.hardware.panel import Switch

SECONDS, TICK = 2, 0.05
NOON = datetime(2027, 3, 1, 12)
NAMES = ["ann", "bob", "cy"]
SWITCHES = ["exit_button", "door_contact", "scan_button", "motion_sensor", "bell", "fire_alarm"]
NEEDS = {
    "face+pin": {"likely", "pin"},
    "face": {"live and certain"},
    "card": {"card"},
    "card+pin": {"card", "pin"},
    "card+face": {"card", "live"},
}
_names, _flags = st.sampled_from(NAMES), st.booleans()
STEPS = st.one_of(
    st.tuples(st.just("face"), _names, st.integers(1, 3), _flags, _flags, _flags),
    st.tuples(st.just("issue"), st.sampled_from([Reason.UNKNOWN, Reason.TOO_FAR, Reason.FROZEN])),
    st.tuples(st.just("pin"), _names),
    st.tuples(st.just("card and"), st.sampled_from(["pin", "face"]), _names, _names),
    st.tuples(st.just("card"), _names | st.none(), st.sampled_from([1.5, 0, 0.5, -1.5])),
    st.tuples(st.just("key"), st.sampled_from(sorted(KEYS - set("1234")))),
    st.tuples(st.just("switch"), st.builds(Switch, st.sampled_from(SWITCHES), _flags)),
    st.tuples(st.just("unlock"), st.sampled_from([0, 1.5, 1e6])),
    st.tuples(st.sampled_from(["lockdown", "clock"]), _flags),
    st.tuples(st.just("hold"), st.sampled_from([0, 1, 4])),
    st.tuples(st.just("wait"), st.sampled_from([0.1, 0.6, 1.5, 3, 6])),
)


class Oracle:
    """What has been shown, and so until when the relay may be on. Cy is suspended."""

    def __init__(self, door, policy, unlock_hours):
        self.door, self.unlock_hours = door, unlock_hours
        self.ways = [NEEDS[each] for each in policy] + [NEEDS["face+pin"]] * ("face" in policy)
        self.shown = {name: {} for name in NAMES}
        self.exit = self.asked = self.entered = self.hold_until = -1
        self.lockdown = self.in_hours = False
        self.earned, self.checked = dict.fromkeys(NAMES, -1), 0

    def show(self, name, *credentials):
        now, shown = self.door.now, self.shown[name]
        shown |= dict.fromkeys(credentials, now)
        recent = {each for each, at in shown.items() if now - at <= 30}
        if name != "cy" and any(way <= recent for way in self.ways):
            self.entered = self.earned[name] = now

    def check(self):
        door, now = self.door, self.door.now
        lately = now - (SECONDS + 2 + 2 * TICK)  # a card may wait out another's pulse
        for event in door.log[self.checked :]:
            if getattr(event, "granted", False) and event.person:
                assert self.earned[event.person.name] > lately
        self.checked = len(door.log)
        self.in_hours |= self.unlock_hours and self.entered > lately
        self.in_hours &= bool(door.noon) and not self.lockdown
        others = max(self.asked, self.entered) > lately or now < self.hold_until or self.in_hours
        assert not door.lock.unlocked or self.exit > lately or (others and not self.lockdown)
        assert door.view().text not in NAMES or door.lock.unlocked

    def take(self, kind, *values):
        door = self.door
        match kind, *values:
            case "face", name, track, certain, live, moved:
                proof = ["live"] * live + ["live and certain"] * (live and certain and moved)
                self.show(name, "likely", *proof)
                door.see(name, track, certain=certain, live=live, moved=moved)
            case "issue", reason:
                door.see(reason, seconds=0.4)
            case "pin", name:
                self.show(name, "pin")
                door.type(str(door.people[name].number) * 6)
            case "card", name, age:
                if name and abs(age) <= 1:
                    self.show(name, "card")
                door.tap(100 + door.people[name].number if name else 999, age)
            case "card and", second, holder, name:
                self.take("card", holder, 0)
                self.take(second, name, *[1, False, True, False] * (second == "face"))
            case "key", key:
                door.take(key)
            case "switch", switch:
                self.exit = door.now if switch == ("exit_button", True) else self.exit
                door.take(switch)
            case "unlock", age:
                self.asked = self.asked if age or self.lockdown else door.now
                door.take(Request(door.now - age, Reason.REMOTE_UNLOCK))
            case "hold", 0:
                door.take(Release("root"))
                self.hold_until = -1
            case "hold", seconds:
                self.hold_until = (
                    -1 if self.lockdown or not door.noon else door.now + seconds + TICK
                )
                door.ask(Reason.HOLD_OPEN, seconds)
            case "lockdown", on:
                modes.set_lockdown(door.store, "root", on)
                self.lockdown, self.hold_until = on, -1 if on else self.hold_until
                door.follow()
            case "clock", trusted:
                door.noon = NOON if trusted else None
                self.hold_until = self.hold_until if trusted else -1
                door.follow()
            case "wait", seconds:
                for _ in range(round(seconds / TICK)):
                    door.wait(TICK)
                    self.check()
        self.check()


def test_in_any_order_the_relay_is_on_only_for_a_fresh_grant_or_a_mode(bench):
    door, seen = bench(dry_run=True), set()
    door.rules("cy", suspended=True)

    @given(
        st.lists(st.sampled_from(sorted(NEEDS)), min_size=1, max_size=2),
        st.booleans(),
        st.lists(STEPS, min_size=20, max_size=60),
    )
    def play(policy, unlock_hours, steps):
        modes.set_lockdown(door.store, "root", False)
        hours = "09:00-17:00" if unlock_hours else None
        modes.set_unlock_hours(door.store, "root", door.config, hours)
        door.start(policy, SECONDS)
        oracle = Oracle(door, policy, unlock_hours)
        for step in steps:
            oracle.take(*step)
        grants = [each for each in door.log if getattr(each, "granted", False)]
        seen.update(each.reason for each in grants)
        times = [time for time, _ in door.lock.changes]
        assert len(times[::2]) <= len(grants)
        if not any(each.reason.cue is Cue.OPEN for each in grants):
            pulses = zip(times[::2], times[1::2], strict=False)
            assert all(end - start <= SECONDS + TICK + 1e-6 for start, end in pulses)
            rests = zip(times[1::2], times[2::2], strict=False)
            assert all(start - end >= 0.5 - 1e-6 for end, start in rests)

    play()
    assert seen >= {"card", "card_and_pin", "card_and_face", "face_and_pin", "recognised"}
    assert seen >= {"exit_button", "remote_unlock", "hold_open", "unlock_hours"}


@pytest.mark.parametrize("delay", [SECONDS - 0.1, SECONDS + 0.1], ids=["unlocked", "cooldown"])
@pytest.mark.parametrize("reason", [Reason.EXIT_BUTTON, Reason.BY_ADMIN])
def test_a_request_at_the_end_of_a_pulse_gets_one_of_its_own(bench, reason, delay):
    door = bench("cmqe")
    door.see("ann", seconds=delay)
    door.ask(reason)
    door.wait(1)
    assert (door.events(), door.pulses()) == (["recognised ann", reason], 2)
    assert door.lock.unlocked


@pytest.mark.parametrize("delay", [0.1, SECONDS - 0.1])
@pytest.mark.parametrize("leaving", [False, True])
def test_a_lockdown_cuts_short_every_pulse_but_the_exit_buttons(bench, delay, leaving):
    door = bench("cmqe")
    door.see("ann", seconds=delay)
    door.ask(Reason.BY_ADMIN)
    door.take(Switch("exit_button", leaving))
    modes.set_lockdown(door.store, "root", True)
    door.follow()
    door.wait(1)
    assert (door.lock.unlocked, Reason.BY_ADMIN in door.events()) == (leaving, False)


def test_a_lockdown_overtakes_a_grant_that_is_on_its_way(bench):
    door = bench()
    grant = door.checked_only(*"4444444", "enter")
    modes.set_lockdown(door.store, "root", True)
    door.follow()
    door.take(grant)
    assert grant.decision.granted
    assert (door.events(), door.pulses()) == (["lockdown", "locked_down dee"], 0)


def test_a_motion_sensor_keeps_the_camera_looking_for_a_while(bench):
    door, looking = bench(inputs={"motion_sensor": 25}), []
    for active, seconds in (False, 1), (True, 40), (False, 14), (None, 2):
        if active is not None:
            door.take(Switch("motion_sensor", active))
        door.wait(seconds)
        looking.append(door.status().wants_faces)
        door.take(Switch("fire_alarm", True))  # whatever the screen says
        assert door.status().shows_video == looking[-1]
    assert looking == [False, True, True, False]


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
    modes.set_unlock_hours(door.store, "root", door.config, "Mon-Fri 09:00-12:01")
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


def test_unlock_hours_end_with_the_trust_in_the_clock(shop):
    shop.tap(101)
    shop.noon = None
    shop.wait(1)
    shop.tap(101)
    shop.wait(3)
    assert shop.events() == ["card ann", "unlock_hours", "hold_ended", "card ann"]
    assert not shop.lock.unlocked


@pytest.mark.parametrize("then", ["they next begin", "they are set again"])
def test_unlock_hours_that_an_admin_ended_stay_ended_over_a_restart_until(shop, monkeypatch, then):
    shop.tap(101)
    with monkeypatch.context() as patch:
        patch.setattr("time.time", shop.clock().timestamp)
        modes.release(shop.store, "root", lambda _, by: shop.take(Release(by)) or {})
    assert not shop.lock.unlocked
    shop.start("card")
    shop.tap(102)
    shop.wait(3)
    assert not shop.lock.unlocked
    if then == "they next begin":
        shop.noon += timedelta(hours=22)
    else:
        modes.set_unlock_hours(shop.store, "root", shop.config, "Mon-Fri 09:00-12:01")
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
    shop.store.settings.set("calendar", calendar.to_json())
    shop.noon = datetime(2027, 3, 29, 10)  # Easter Monday
    shop.follow()
    shop.tap(101)
    assert (shop.events()[0], shop.status().mode) == ("card ann", mode)


def test_a_lockdown_ends_a_hold_outlives_a_restart_and_never_stops_the_exit_button(bench):
    door = bench(["card", "face"])
    door.ask(Reason.HOLD_OPEN, 600)
    modes.set_lockdown(door.store, "root", True)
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


def test_the_log_ends_on_the_state_that_a_flapping_part_is_in(bench):
    door = bench()
    flap = Fault("camera", None), Fault("camera", "unplugged")
    door.take(*flap * 2)
    assert door.events() == ["fault", "recovered", "fault"]
    door.take(*flap * 500)
    door.wait(61)
    assert (len(door.log) < 15, door.log[-1], door.view().cue) == (True, flap[1], Cue.NO_FACES)


def test_a_relay_without_the_kernels_timer_is_never_held(shop):
    shop.start("card", lock={"kind": "gpio"})
    assert shop.ask(Reason.HOLD_OPEN, 60) is Reason.CANNOT_HOLD
    with pytest.raises(FoveagateError, match="kernel's timer"):
        modes.set_unlock_hours(shop.store, "root", shop.config, "09:00-17:00")
    shop.tap(101)
    shop.wait(SECONDS + 0.1)
    assert (shop.pulses(), shop.lock.unlocked) == (1, False)
