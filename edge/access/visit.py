"""From a decision for every frame to the few that are worth telling."""

from collections import Counter

from edge.access.decision import Decision, Reason

MIN_FRAMES = 3
PATIENCE_SECONDS = 1.0
REPEAT_SECONDS = 10.0


class Mismatches:
    """A resident's first frames may fail too, so a refusal waits a second, or for them to leave."""

    def __init__(self) -> None:
        self.reasons: Counter[Reason] = Counter()
        self._first = self._last = 0.0

    def add(self, decision: Decision) -> None:
        if not self.reasons:
            self._first = decision.time
        self.reasons[decision.reason] += 1
        self._last = decision.time

    def conclude(self, now: float) -> Decision | None:
        if not self.reasons or now - self._first < PATIENCE_SECONDS:
            return None
        [(reason, _)], enough = self.reasons.most_common(1), self.reasons.total() >= MIN_FRAMES
        if enough or now - self._last > PATIENCE_SECONDS:
            self.reasons.clear()
        return Decision(now, reason) if enough else None


class Repeats:
    """Somebody who stands there is one event, or they could push everything else out of the log."""

    def __init__(self) -> None:
        self._seen: dict[object, float] = {}

    def is_news(self, decision: Decision, now: float) -> bool:
        self._seen = {key: at for key, at in self._seen.items() if now - at < REPEAT_SECONDS}
        key = decision.reason, decision.person, decision.reason is Reason.FAULT and decision.detail
        news, self._seen[key] = key not in self._seen, now
        return news
