"""From one frame to what the door may act on: a face that several fresh frames agree about."""

import math
from collections.abc import Callable
from functools import partial

from edge.access.lock import is_fresh
from edge.access.observation import FaceCredential, Observation
from edge.access.person import Person
from edge.access.reasons import Reason
from edge.access.voting import FrameVoter, Vote
from edge.config import Config
from edge.hardware.frames import Frame
from edge.recognition.analysis import FrameAnalyser
from edge.recognition.crops import make_crop
from edge.recognition.gallery import Gallery
from edge.recognition.presentation import Verdict
from edge.recognition.recogniser import Recogniser
from edge.vision.face import Face

COMPANY_SECONDS = 15.0  # for which a second face may still be near, though it is out of view


class FacePipeline:
    face: Face | None = None  # the one that counted in the last frame

    def __init__(
        self, config: Config, recogniser: Recogniser, gallery: Callable[[], Gallery]
    ) -> None:
        self._checks_liveness, self._learns = recogniser.liveness is not None, config.door.learn
        config.door.require_liveness(self._checks_liveness)
        self._analyser, self._voter = FrameAnalyser(config, recogniser, gallery), FrameVoter()
        self._last_frame = self._last_company = -math.inf

    def observe(self, frame: Frame, now: float, holder: Person | None = None) -> Observation:
        """Judges one frame. `holder` has shown a card, and is always compared with the face."""
        picture, taken = frame
        if taken <= self._last_frame or not is_fresh(taken, now):
            return Observation(taken, None, Reason.STALE)
        seen = self._analyser.analyse(picture, taken, holder)
        track, verdict, match = seen.track, seen.verdict, seen.match
        self._last_frame, self.face = taken, track.face if track else None
        if seen.visitors > 1:
            self._last_company = taken
        if not (track and verdict):
            return Observation(taken, track.number if track else None, seen.issue)

        failure = None if match.likely else match.reason
        vote = Vote(match.certain, match.likely, failure, verdict.is_live)
        agreed = self._voter.add(track.number, vote, taken, attempt=not seen.is_still)
        if issue := seen.issue or agreed.issue or (Reason.MOVING if track.passing else None):
            return Observation(taken, track.number, issue)
        teaches = self._learns and (agreed.live or not self._checks_liveness)
        view = partial(self._crop, frame, track.face) if teaches else None
        moved = verdict is Verdict.MOVED
        credential = FaceCredential(
            taken, track.number, agreed.certain, agreed.likely, agreed.live, moved, view
        )
        return Observation(taken, track.number, None, credential)

    def _crop(self, frame: Frame, face: Face) -> bytes | None:
        """Makes the face to learn, unless somebody else was near, whose PIN it may have been."""
        is_alone = self._last_company < frame.time - COMPANY_SECONDS
        return make_crop(frame.picture, face) if is_alone else None
