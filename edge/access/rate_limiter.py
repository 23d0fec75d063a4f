"""A door-wide allowance of time spent failing, so that trying for long buys a stranger little."""

ALLOWANCE_SECONDS = 4.0
PAUSE_SECONDS = 5.0
RETRY_SECONDS = 0.8  # earned by a pause: enough frames in a row for a resident to get in
LONGEST_FRAME_SECONDS = 0.1


class RateLimiter:
    def __init__(self) -> None:
        self._left = ALLOWANCE_SECONDS
        self._last_frame = self._paused_until = float("-inf")

    def allows(self, now: float) -> bool:
        return now >= self._paused_until

    def record(self, now: float, failed: bool) -> None:
        """Counts time, not frames, so that a fast camera spends it no sooner."""
        elapsed, self._last_frame = now - self._last_frame, now
        spent = min(elapsed, LONGEST_FRAME_SECONDS) if failed else 0
        earned = (elapsed - spent) * RETRY_SECONDS / PAUSE_SECONDS
        self._left = min(self._left + earned, ALLOWANCE_SECONDS) - spent
        if self._left <= 0:
            self._paused_until = now + PAUSE_SECONDS
