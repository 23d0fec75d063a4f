"""The door's thread, on a simulated clock."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.access.cues import Cue, View, signals
from edge.access.decision import Decision, Person, Reason
from edge.access.keypad import KEYS
from edge.config import Config, DoorConfig, InputsConfig
from edge.door.controller import Controller
from edge.hardware.locks import SimulatedLock
from edge.hardware.panel import Switch

ANN, BOB = Person(1, "ann"), Person(2, "bob")
SECONDS, TICK = 2, 0.05
SWITCHES = ["exit_button", "door_contact", "scan_button", "motion_sensor"]


class Bench:
    def __init__(self, **inputs):
        self.now, self.attempts, self.log = 100.0, [], []
        self.lock = SimulatedLock(lambda: self.now)
        config = Config(door=DoorConfig(unlock_seconds=SECONDS), inputs=InputsConfig(**inputs))
        self.door = Controller(config, self.lock, self.attempts.append, self.log.append)

    def take(self, *events):
        for event in events:
            self.door.take(event, self.now)

    def see(self, reason, person=None, seconds=0.1):
        for _ in range(round(seconds * 10)):
            claimants = (person,) if reason is Reason.PIN_NEEDED else ()
            self.take(Decision(self.now, reason, person, claimants))
            self.wait(0.1)

    def wait(self, seconds):
        for _ in range(round(seconds / TICK)):
            self.now += TICK
            self.door.advance(self.now)

    def view(self):
        self.door.display.update(self.now, self.lock.unlocked, True, False)
        return self.door.display.view

    def reasons(self):
        return [decision.reason for decision in self.log]


@given(
    st.lists(
        st.one_of(
            st.tuples(st.sampled_from(Reason), st.sampled_from([0, 0.5, 1.5, -1.5, 1e6])),
            st.builds(Switch, st.sampled_from(SWITCHES), st.booleans()),
            st.sampled_from(sorted(KEYS)),
            st.floats(0, 3),
        ),
        min_size=20,
        max_size=80,
    )
)
def test_in_any_order_the_relay_moves_only_for_a_fresh_grant_and_never_for_longer(steps):
    bench, grants = Bench(scan_button=24), []
    for step in steps:
        if isinstance(step, float):
            bench.wait(step)
        elif isinstance(step, Switch | str):
            grants += [bench.now] * (step == Switch("exit_button", True))
            bench.take(step)
        else:
            decision = Decision(bench.now - step[1], step[0], ANN)
            grants += [decision.time] * (decision.granted and abs(step[1]) <= 1)
            bench.take(decision)
        assert bench.view().text != "ann" or bench.lock.unlocked
    bench.wait(SECONDS + 1)
    times = [time for time, _ in bench.lock.changes]
    starts, ends = times[::2], times[1::2]
    assert (
        len(starts) == len(ends) == sum(decision.granted for decision in bench.log) <= len(grants)
    )
    for start, end in zip(starts, ends, strict=True):
        assert any(0 <= start - grant <= 1 + 1e-9 for grant in grants)
        assert end - start <= SECONDS + TICK + 1e-6
    assert all(start - end >= 0.5 - 1e-6 for end, start in zip(ends, starts[1:], strict=False))


def test_a_stranger_who_stays_is_one_event_and_a_residents_bad_start_is_none():
    bench = Bench()
    bench.see(Reason.NOT_LIVE, seconds=60)
    assert (bench.reasons(), bench.view()) == ([Reason.NOT_LIVE], View(Cue.NOT_RECOGNISED))
    bench.wait(20)
    bench.log.clear()
    bench.see(Reason.FROZEN, seconds=0.5)
    bench.see(Reason.UNKNOWN, seconds=0.5)
    bench.see(Reason.RECOGNISED, ANN)
    assert bench.view() == View(Cue.WELCOME, "ann")
    bench.wait(5)
    assert (bench.reasons(), bench.view()) == ([Reason.RECOGNISED], View(Cue.IDLE))
    bench.see(Reason.TOO_DARK, seconds=2)
    assert (bench.reasons()[1:], bench.view().cue) == ([Reason.TOO_DARK], Cue.HINT)


def test_a_face_waits_for_its_pin_without_a_name_and_not_for_ever():
    bench = Bench()
    bench.see(Reason.PIN_NEEDED, ANN)
    bench.take(*"123")
    bench.see(Reason.PIN_NEEDED, BOB)  # behind her
    bench.see(Reason.UNKNOWN, seconds=2)  # as she looks down
    assert bench.view() == View(Cue.PIN, "", 3)
    bench.take(*"459", "delete", "6", "enter")
    bench.wait(16)
    bench.take(*"12", "enter", *"654321", "enter")
    assert [each[1:] for each in bench.attempts] == [(None, "123456", (ANN,)), (12, "654321", ())]
    assert bench.reasons()[-1] is Reason.PIN_NEEDED


def test_the_exit_button_is_not_lost_while_the_door_rests():
    bench = Bench()
    bench.see(Reason.RECOGNISED, ANN)
    bench.wait(SECONDS)
    bench.take(Switch("exit_button", True))
    assert not bench.lock.unlocked
    bench.wait(0.6)
    assert bench.lock.unlocked


def test_a_motion_sensor_keeps_the_camera_looking_for_a_while():
    bench, looking = Bench(motion_sensor=25), []
    for active, seconds in (False, 1), (True, 40), (False, 14), (None, 2):
        bench.take(*[Switch("motion_sensor", active)] * (active is not None))
        bench.wait(seconds)
        looking.append(bench.door.scanning(bench.now))
    assert looking == [False, True, True, False]


@pytest.mark.parametrize("output", [0, 1])
def test_the_led_or_the_buzzer_alone_tells_the_main_states_apart(output):
    cues = Cue.IDLE, Cue.PIN, Cue.WELCOME, Cue.NOT_RECOGNISED, Cue.HELD_OPEN if output else Cue.HINT
    for pair in itertools.combinations(cues, 2):
        first, second = ([signals(cue, t / 10 + 0.05)[output] for t in range(30)] for cue in pair)
        assert first != second


def test_a_guest_after_a_resident_types_as_always_and_a_late_frame_asks_for_no_more():
    bench = Bench()
    bench.see(Reason.PIN_NEEDED, ANN)
    bench.take("4", "enter", *"654321", "enter")
    assert [each[1:3] for each in bench.attempts] == [(4, "654321")]
    bench.see(Reason.FACE_AND_PIN, ANN)
    bench.see(Reason.PIN_NEEDED, ANN)
    bench.wait(20)
    assert bench.reasons() == [Reason.FACE_AND_PIN]


def test_a_newcomer_sees_the_first_pose_and_not_their_refusal_as_a_stranger():
    bench = Bench()
    bench.see(Reason.UNKNOWN, seconds=3)
    assert bench.view().cue is Cue.NOT_RECOGNISED
    bench.door.display.prompt("Look straight at the camera", bench.now)
    assert bench.view() == View(Cue.CAPTURE, "Look straight at the camera")
