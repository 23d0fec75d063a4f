"""The lock, its modes and the faults, on a simulated clock."""

from datetime import datetime

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from edge.access.authorise import Request
from edge.access.cues import Cue
from edge.access.decision import Fault
from edge.access.keypad import KEYS
from edge.access.reasons import Reason
from edge.admin.actors import full_admin
from edge.admin.site import modes
from edge.door.controller import Release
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

FACE = "face", "ann", 1, True, True, True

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
        self.ways += [{"card", "likely", "pin"}] * ("card+face" in policy)  # if it has no colour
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
                modes.set_lockdown(door.store, full_admin("root"), on)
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

    # Each way in is taken at least once, whichever orders are drawn.
    @example(["face", "card+pin"], False, [FACE, ("wait", 3), ("card and", "pin", "bob", "bob")])
    @example(["face+pin", "card"], True, [FACE, ("pin", "ann"), ("card", "bob", 0)])
    @example(["card+face"], False, [("card and", "face", "ann", "ann"), ("hold", 1)])
    @given(
        st.lists(st.sampled_from(sorted(NEEDS)), min_size=1, max_size=2),
        st.booleans(),
        st.lists(STEPS, min_size=20, max_size=60),
    )
    def play(policy, unlock_hours, steps):
        modes.set_lockdown(door.store, full_admin("root"), False)
        hours = "09:00-17:00" if unlock_hours else None
        modes.set_unlock_hours(door.store, full_admin("root"), door.config, hours)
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
    modes.set_lockdown(door.store, full_admin("root"), True)
    door.follow()
    door.wait(1)
    assert (door.lock.unlocked, Reason.BY_ADMIN in door.events()) == (leaving, False)


def test_a_lockdown_overtakes_a_grant_that_is_on_its_way(bench):
    door = bench()
    grant = door.checked_only(*"4444444", "enter")
    modes.set_lockdown(door.store, full_admin("root"), True)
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


def test_the_log_ends_on_the_state_that_a_flapping_part_is_in(bench):
    door = bench()
    flap = Fault("camera", None), Fault("camera", "unplugged")
    door.take(*flap * 2)
    assert door.events() == ["fault", "recovered", "fault"]
    door.take(*flap * 500)
    door.wait(61)
    assert (len(door.log) < 15, door.log[-1], door.view().cue) == (True, flap[1], Cue.NO_FACES)
