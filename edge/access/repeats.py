"""Thins out each frame's refusal, and faults that flap, to the few events worth logging."""

from collections import Counter, defaultdict

from edge.access.decision import Decision, Fault
from edge.access.reasons import Reason
from edge.access.throttling import TokenBucket

MIN_FRAMES = 3
DELAY_SECONDS = 1.0
REPEAT_SECONDS = 10.0


class FailedFrames:
    """A resident's first frames may fail too, so a refusal waits a second."""

    def __init__(self) -> None:
        self.reasons: Counter[Reason] = Counter()
        self._first = self._last = 0.0

    def add(self, reason: Reason, time: float) -> None:
        if not self.reasons:
            self._first = time
        self.reasons[reason] += 1
        self._last = time

    def conclude(self, now: float) -> Decision | None:
        if not self.reasons or now - self._first < DELAY_SECONDS:
            return None
        [(reason, _)], enough = self.reasons.most_common(1), self.reasons.total() >= MIN_FRAMES
        if enough or now - self._last > DELAY_SECONDS:
            self.reasons.clear()
        return Decision(now, reason) if enough else None


class Repeats:
    """Somebody who stands there is one event, or they could push everything else out of the log."""

    def __init__(self) -> None:
        self._seen: dict[object, float] = {}

    def is_news(self, decision: Decision, now: float, card: str | None) -> bool:
        """Unknown cards are told apart by their numbers."""
        self._seen = {key: at for key, at in self._seen.items() if now - at < REPEAT_SECONDS}
        key = decision.reason, decision.person, decision.reason is Reason.UNKNOWN_CARD and card
        news, self._seen[key] = key not in self._seen, now
        return news


class Faults:
    """Keeps what is wrong now.

    A part that flaps is logged once a minute, and always ends as it is.
    """

    def __init__(self) -> None:
        self.causes: dict[str, str | None] = {}
        self._logged: dict[str, str | None] = {}
        self._allowance: dict[str, TokenBucket] = defaultdict(lambda: TokenBucket(10, 60))

    def news(self, now: float) -> list[Fault]:
        changed = [
            Fault(part, cause)
            for part, cause in self.causes.items()
            if cause != self._logged.get(part) and self._allowance[part].take(now)
        ]
        self._logged |= {fault.part: fault.cause for fault in changed}
        return changed
