"""Decides, frame by frame, whether the face at the door has earned a grant."""

from edge.access.decision import Decision, Person, Reason
from edge.access.evidence import VoteTally
from edge.access.rate_limiter import RateLimiter


class FrameVoter:
    _granted: Person | None

    def __init__(self) -> None:
        self._budget = RateLimiter()
        self._start(None)

    def decide(
        self,
        track: int,
        verdict: Person | Reason,
        now: float,
        door_free: bool,
        passing: bool = False,
    ) -> Decision:
        """`verdict` is whom one frame of `track` names, or why it names nobody."""
        if track != self._track:
            self._start(track)
        self.watch_door(door_free)
        if not self._budget.allows(now):
            self._evidence = VoteTally()
            return Decision(now, Reason.TOO_MANY_ATTEMPTS)
        self._budget.record(now, failed=isinstance(verdict, Reason))
        if isinstance(verdict, Reason):
            self._evidence.add(None, now)
            return Decision(now, verdict)
        self._evidence.add(verdict, now)
        if verdict in self._admitted:
            return Decision(now, Reason.ALREADY_ADMITTED)
        if not self._evidence.convincing:
            return Decision(now, Reason.TOO_FEW_FRAMES)
        if passing:
            return Decision(now, Reason.MOVING)
        if not door_free:
            return Decision(now, Reason.DOOR_BUSY)
        self._granted = verdict
        return Decision(now, Reason.RECOGNISED, verdict)

    def watch_door(self, door_free: bool) -> None:
        """A grant is spent once the door has opened, and not if it came too late for that."""
        if self._granted and not door_free:
            self._admitted.add(self._granted)

    def withdraw(self) -> None:
        """The last grant was overruled, so it is not what the door may open for."""
        self._granted = None

    def _start(self, track: int | None) -> None:
        self._track, self._evidence = track, VoteTally()
        self._granted = None
        self._admitted: set[Person] = set()
