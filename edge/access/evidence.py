"""What the frames of one tracked face add up to."""

from edge.access.decision import Person

FRAMES_TO_AGREE = 3
MAX_DOUBT = 2  # bounded, so that a resident who began badly can still get in
MEMORY_SECONDS = 2.0


class VoteTally:
    """A frame that names the person counts for them, and any other judged frame against."""

    def __init__(self) -> None:
        self._person: Person | None = None
        self._tally = 0
        self._last_named = 0.0

    def add(self, person: Person | None, now: float) -> None:
        if person is None:
            self._tally = max(self._tally - 1, -MAX_DOUBT)
            return
        if person != self._person or now - self._last_named > MEMORY_SECONDS:
            self._tally = min(self._tally, 0)
        self._person, self._last_named = person, now
        self._tally = min(self._tally + 1, FRAMES_TO_AGREE)

    @property
    def convincing(self) -> bool:
        return self._tally == FRAMES_TO_AGREE
