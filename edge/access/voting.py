"""What the frames of one tracked face add up to, and the limit on faces that keep failing."""

from collections.abc import Sequence
from typing import NamedTuple

from edge.access.person import Person
from edge.access.reasons import Reason

FRAMES_TO_AGREE = 3
MAX_DOUBT = 2  # bounded, so that a resident who began badly can still get in
MEMORY_SECONDS = 2.0

ALLOWANCE_SECONDS = 4.0
PAUSE_SECONDS = 5.0
RETRY_SECONDS = 0.8  # earned by a pause: enough frames in a row for a resident to be found likely
MAX_FRAME_SECONDS = 0.1


class Vote(NamedTuple):
    """This says whom one frame names, or whom several agree on."""

    certain: Person | None = None
    likely: tuple[Person, ...] = ()  # it includes the certain one
    issue: Reason | None = None  # why nobody is likely
    live: bool = False


class VoteTally:
    """A frame counts for the people whom it names, and one that names nobody counts against."""

    def __init__(self) -> None:
        self._votes: dict[Person, int] = {}
        self._doubt = 0  # frames to be made up for before any vote counts
        self._last_named = 0.0

    def add(
        self, people: Sequence[Person], now: float, near_miss: bool = False
    ) -> tuple[Person, ...]:
        """Gives those of `people` on whom enough frames now agree.

        Only a near miss leaves doubt, since a plain stranger's frames must not slow the next face.
        """
        if not people:
            self._doubt = min(self._doubt + (not self._votes), MAX_DOUBT) if near_miss else 0
            self._votes = {person: votes - 1 for person, votes in self._votes.items() if votes > 1}
        elif self._doubt:
            self._doubt -= 1
        else:
            before = self._votes if now - self._last_named <= MEMORY_SECONDS else {}
            self._votes = {each: min(before.get(each, 0) + 1, FRAMES_TO_AGREE) for each in people}
            self._last_named = now
        return tuple(person for person in people if self._votes.get(person) == FRAMES_TO_AGREE)

    def keep(self, now: float) -> None:
        """Stops the votes from lapsing, and adds none."""
        self._last_named = now


class RateLimiter:
    """Limits the time that the whole door spends failing, so that trying for long buys little."""

    def __init__(self) -> None:
        self._left = ALLOWANCE_SECONDS
        self._last_frame = self._paused_until = float("-inf")

    def allows(self, now: float) -> bool:
        return now >= self._paused_until

    def record(self, now: float, failed: bool) -> None:
        """Counts time, not frames, so that a fast camera spends it no sooner."""
        if not self.allows(now):
            return
        elapsed, self._last_frame = now - self._last_frame, now
        spent = min(elapsed, MAX_FRAME_SECONDS) if failed else 0
        earned = (elapsed - spent) * RETRY_SECONDS / PAUSE_SECONDS
        self._left = min(self._left + earned, ALLOWANCE_SECONDS) - spent
        if self._left <= 0:
            self._paused_until = now + PAUSE_SECONDS


class FrameVoter:
    """Tallies both levels. The rate limit pauses the likely one, and never a certain face."""

    _live_frames: int  # in a row, of those that named somebody

    def __init__(self) -> None:
        self._limiter = RateLimiter()
        self._start(None)

    def add(self, track: int, vote: Vote, now: float, attempt: bool = True) -> Vote:
        """Gives what the frames of `track` agree on. A poster on the wall makes no `attempt`."""
        if track != self._track:
            self._start(track)
        paused = not (vote.certain or self._limiter.allows(now))
        self._limiter.record(now, failed=attempt and not vote.likely)
        spoof = vote.issue is Reason.NOT_LIVE
        named = [vote.certain] if vote.certain else []
        certain = self._certain.add(named, now, near_miss=spoof or bool(vote.likely))
        likely = self._likely.add(() if paused else vote.likely, now, near_miss=spoof)
        if not vote.likely:
            return vote
        self._live_frames = self._live_frames + 1 if vote.live else 0
        if not (certain or likely):
            return Vote(issue=Reason.TOO_MANY_ATTEMPTS if paused else Reason.TOO_FEW_FRAMES)
        live = self._live_frames >= FRAMES_TO_AGREE
        return Vote(certain[0] if certain else None, likely or certain, live=live)

    def keep(self, now: float) -> None:
        """Takes a frame in which the face was only followed."""
        self._certain.keep(now)
        self._likely.keep(now)

    def _start(self, track: int | None) -> None:
        self._track, self._certain, self._likely = track, VoteTally(), VoteTally()
        self._live_frames = 0
