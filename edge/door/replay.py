"""A recorded visit, through the real loop, on a simulated clock and lock."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from edge.access.decision import DENIALS, HINTS, MISMATCHES, Decision, Reason
from edge.config import DoorConfig
from edge.door.lock import LockController
from edge.door.pipeline import FacePipeline
from edge.hardware.clock import WallClock, local_now
from edge.hardware.frames import Frame
from edge.hardware.locks import SimulatedLock
from edge.recognition.cache import GalleryCache

TICK_SECONDS = 0.05


class Outcome(NamedTuple):
    decision: Decision  # the grant, or what best explains the refusal
    frames: int  # up to the grant, or all of them
    relay: list[tuple[float, bool]]  # when it changed, and whether to unlocked


def replay(
    frames: Iterable[Frame],
    config: DoorConfig,
    cache: GalleryCache,
    clock: WallClock = local_now,
    noir: bool = False,
) -> Outcome:
    """From a fresh start, until the door has opened and locked again or the frames end."""
    now = 0.0
    lock = SimulatedLock(lambda: now)
    pipeline, keeper = (
        FacePipeline(config, cache, clock, noir),
        LockController(lock, config.unlock_seconds),
    )
    reasons: Counter[Reason] = Counter()
    for frame in frames:
        now = frame.time
        decision = pipeline.decide(frame, now, keeper.free)
        reasons[decision.reason] += 1
        if keeper.advance(now, decision):
            while lock.unlocked:
                now += TICK_SECONDS
                keeper.advance(now)
            return Outcome(decision, reasons.total(), list(lock.changes))
    return Outcome(Decision(now, _explain(reasons)), reasons.total(), list(lock.changes))


def _explain(reasons: Counter[Reason]) -> Reason:
    """The commonest thing that counted against the visitor, or else that did not count."""
    unjudged = *HINTS, Reason.FROZEN, Reason.TOO_FEW_FRAMES
    for group in (*DENIALS, Reason.PIN_NEEDED), MISMATCHES, unjudged:
        if reasons[commonest := max(group, key=reasons.__getitem__)]:
            return commonest
    return Reason.NO_FACE
