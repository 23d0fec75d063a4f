"""A door-wide allowance of failed frames, so that trying for long buys a stranger little."""

BURST = 30
SECONDS_PER_FAILURE = 2.0


class Budget:
    """Only failures spend it, so a resident who follows a stranger waits one period at most."""

    def __init__(self) -> None:
        self._repaid_at = float("-inf")

    def allows(self, now: float) -> bool:
        return self._repaid_at - now <= (BURST - 1) * SECONDS_PER_FAILURE

    def spend(self, now: float) -> None:
        self._repaid_at = max(self._repaid_at, now) + SECONDS_PER_FAILURE
