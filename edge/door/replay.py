"""Plays a recorded visit through the real controller, on a simulated clock and lock."""

from collections import Counter, deque
from collections.abc import Iterable
from typing import NamedTuple

from edge.access.cues import Cue
from edge.access.decision import Decision
from edge.access.keypad import ENTER
from edge.access.observation import Observation
from edge.access.reasons import Reason
from edge.access.session import Attempt
from edge.config import Config, InputsConfig, KeypadConfig
from edge.door.checker import Checked, Checker, LearningSample, sample_to_learn
from edge.door.controller import Controller, Input
from edge.door.pipeline import FacePipeline
from edge.door.relay import Relay
from edge.hardware.clock import WallClock, local_now
from edge.hardware.frames import Frame
from edge.hardware.locks import SimulatedLock
from edge.hardware.readers import CardRead
from edge.recognition.cache import GalleryCache
from edge.store.store import Store
from edge.terminal import count

TICK_SECONDS = 0.05


class Outcome(NamedTuple):
    decision: Decision  # the grant, or what best explains the refusal
    frames: int  # up to the grant, or all of them
    relay: list[tuple[float, bool]]  # when it changed, and whether to unlocked
    sample: LearningSample | None = None  # what the door would learn from

    def in_words(self) -> str:
        frames = count(self.frames, "frame", "frames")
        if self.relay and (person := self.decision.person):
            seconds = self.relay[1][0] - self.relay[0][0]
            return f"unlocked for {person.name} after {frames}; relay on for {seconds:.1f} s"
        return f"stayed locked for {frames} ({self.decision.reason.explanation})"


def replay(
    frames: Iterable[Frame],
    config: Config,
    store: Store,
    cache: GalleryCache,
    clock: WallClock = local_now,
    *,
    pin: str | None = None,
    card: str | None = None,
) -> Outcome:
    """Plays from a fresh start, until the door has opened and locked again or the frames end.

    The card is shown as the visit begins, and the PIN is typed once, when it is asked for.
    The store is left as it is.
    """
    keypad = KeypadConfig(usb=True) if pin else config.keypad
    config = config.model_copy(update={"inputs": InputsConfig(), "keypad": keypad})
    door = SimulatedDoor(config, store, cache, clock)
    issues: Counter[Reason] = Counter()
    count = 0
    for count, frame in enumerate(frames, 1):
        door.now = frame.time
        if card:
            door.take(CardRead(card, frame.time))
            card = None
        if not door.lock.unlocked and (seen := door.observe(frame)):
            door.take(seen)
            if not seen.followed:
                issues[seen.issue or Reason.UNKNOWN] += 1  # an answer to the face counts first
        if pin and door.controller.status(door.now).view.cue is Cue.PIN:
            for key in [*pin, ENTER]:
                door.take(key)
            pin = None
        if door.lock.unlocked:
            grant = door.answers[-1]
            door.run_out()
            return Outcome(grant.decision, count, list(door.lock.changes), sample_to_learn(grant))
    if not (door.answers or config.door.faces_first):
        return Outcome(Decision(door.now, Reason.CARD_NEEDED), count, [])
    return Outcome(Decision(door.now, _explain(door.answers, issues)), count, [])


class SimulatedDoor:
    """Wires the door's parts together as the service does, but on one thread."""

    def __init__(
        self, config: Config, store: Store, cache: GalleryCache, clock: WallClock = local_now
    ) -> None:
        self.now, self._pipeline = 0.0, FacePipeline(config, cache.recogniser, cache.gallery)
        self.answers: list[Checked] = []
        self.lock = SimulatedLock(lambda: self.now)
        self._attempts: deque[Attempt] = deque()
        self.controller = Controller(
            config, Relay(self.lock), self._attempts.append, lambda _: None
        )
        self._store, self._checker = store, Checker(config, clock, lambda: self.now, dry_run=True)

    def observe(self, frame: Frame) -> Observation | None:
        """Puts a frame through the pipeline, if the door wants faces."""
        self.now, status = frame.time, self.controller.status(frame.time)
        if not status.wants_faces:
            return None
        return self._pipeline.observe(frame, self.now, status.holder, status.need)

    def take(self, event: Input) -> None:
        self.controller.take(event, self.now)
        while self._attempts:
            self.answers.append(self._checker.check(self._store, self._attempts.popleft()))
            self.controller.take(self.answers[-1], self.now)

    def run_out(self) -> None:
        while self.lock.unlocked:
            self.now += TICK_SECONDS
            self.controller.advance(self.now)


def _explain(answers: list[Checked], issues: Counter[Reason]) -> Reason:
    """Gives the answer to a PIN or a card, or else the commonest thing that held the visitor up."""
    asking = Reason.PIN_NEEDED, Reason.FACE_NEEDED
    for attempt, decision, *_ in reversed(answers):
        if attempt.digits or (attempt.tapped and decision.reason not in asking):
            return decision.reason
    decided = Counter(each.decision.reason for each in answers)
    unmet = decided.pop(Reason.FACE_NEEDED, 0)
    mismatches = [each for each in issues if each.cue is Cue.NOT_RECOGNISED]
    unjudged = [each for each in issues if each not in (Reason.NO_FACE, Reason.STALE)]
    for counts, group in (decided, list(decided)), (issues, mismatches), (issues, unjudged):
        if group:
            return max(group, key=counts.__getitem__)
    return Reason.FACE_NEEDED if unmet else Reason.NO_FACE
