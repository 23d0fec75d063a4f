"""The loop's body: one frame in, one decision out."""

from edge.access.decision import Decision, Reason
from edge.access.door import is_fresh
from edge.access.judge import Judge
from edge.access.policy import require_usable
from edge.config import DoorConfig
from edge.hardware.frames import Frame
from edge.recognition.recogniser import Recogniser
from edge.recognition.roster import Roster
from edge.vision.novelty import Novelty
from edge.vision.tracking import Tracker

MOST_TURN = 0.16  # see Face.turn


class Kiosk:
    def __init__(self, config: DoorConfig, recogniser: Recogniser, roster: Roster) -> None:
        require_usable(config.policy)
        self._config, self._recogniser, self._roster = config, recogniser, roster
        self._tracker, self._novelty, self._judge = Tracker(), Novelty(), Judge()
        self._last_frame = float("-inf")

    def decide(self, frame: Frame, now: float, door_free: bool) -> Decision:
        picture, taken = frame
        if taken <= self._last_frame or not is_fresh(taken, now):
            return Decision(taken, Reason.STALE)
        self._last_frame = taken
        faces = self._recogniser.locator.faces(picture)
        if not faces:
            return Decision(taken, Reason.NO_FACE)
        face = self._tracker.follow(faces, taken)
        if face.size < self._config.least_face_share * min(picture.shape[:2]):
            return Decision(taken, Reason.TOO_FAR)
        if abs(face.turn) > MOST_TURN:
            return Decision(taken, Reason.NOT_FACING)
        if not self._novelty.is_new(picture):
            return Decision(taken, Reason.FROZEN)
        descriptors = self._recogniser.describe(picture, face)
        # The roster is read last, so that someone removed a moment ago is not let in.
        verdict = self._roster.gallery().match(descriptors).verdict
        return self._judge.decide(self._tracker.track, verdict, taken, door_free)
