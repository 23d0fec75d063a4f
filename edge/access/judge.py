"""Decides, frame by frame, whether the face at the door has earned a grant."""

from edge.access.budget import Budget
from edge.access.decision import Decision, Person, Reason
from edge.access.evidence import Evidence


class Judge:
    def __init__(self) -> None:
        self._budget = Budget()
        self._track: int | None = None
        self._evidence = Evidence()
        self._admitted: set[Person] = set()

    def decide(self, track: int, verdict: Person | Reason, now: float, door_free: bool) -> Decision:
        """`verdict` is whom one frame of `track` names, or why it names nobody."""
        if track != self._track:
            self._track, self._evidence, self._admitted = track, Evidence(), set()
        if not self._budget.allows(now):
            return Decision(now, Reason.TOO_MANY_ATTEMPTS)
        if isinstance(verdict, Reason):
            self._evidence.add(None, now)
            self._budget.spend(now)
            return Decision(now, verdict)
        self._evidence.add(verdict, now)
        if verdict in self._admitted:
            return Decision(now, Reason.ALREADY_ADMITTED)
        if not self._evidence.convincing:
            return Decision(now, Reason.TOO_FEW_FRAMES)
        if not door_free:
            return Decision(now, Reason.DOOR_BUSY)
        self._admitted.add(verdict)
        return Decision(now, Reason.RECOGNISED, verdict)
