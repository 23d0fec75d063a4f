"""Turns frames into what the door may act on: a face that several fresh frames agree about."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from edge.access.lock import is_fresh
from edge.access.observation import FaceCredential, Need, Observation
from edge.access.person import Person
from edge.access.policy import Policy
from edge.access.reasons import Reason
from edge.access.voting import FrameVoter, Vote
from edge.config import Config
from edge.hardware.frames import Frame
from edge.recognition.analysis import Analysis, FrameAnalyser
from edge.recognition.crops import make_crop
from edge.recognition.following import KnownFace
from edge.recognition.gallery import Gallery
from edge.recognition.presentation import Verdict
from edge.recognition.recogniser import Recogniser
from edge.vision.face import Face

COMPANY_SECONDS = 15.0  # for which a second face may still be near, though it is out of view
SWAPPED_FRAMES = 2  # in a row, that show a picture or somebody else in a face's place
_ILLEGIBLE = Reason.COVERED, Reason.TOO_DARK  # such a view fails even where the face is the same


class FacePipeline:
    face: Face | None = None  # the one that counted in the last frame

    def __init__(
        self, config: Config, recogniser: Recogniser, gallery: Callable[[], Gallery]
    ) -> None:
        self._checks_liveness, self._learns = recogniser.liveness is not None, config.door.learn
        config.door.require_liveness(self._checks_liveness)
        self._analyser, self._voter = FrameAnalyser(config, recogniser, gallery), FrameVoter()
        self._last_frame = -math.inf
        self._door = config.door
        self._standing: tuple[FaceCredential, KnownFace] | None = None  # the latest credential
        self._may_follow, self._swapped_frames = False, 0

    def observe(
        self, frame: Frame, now: float, holder: Person | None = None, need: Need = Need.BEST
    ) -> Observation:
        """Judges one frame, or only follows its face, which gives no new credential.

        `holder` has shown a card, and is always compared with the face.
        """
        picture, taken = frame
        if taken <= self._last_frame or not is_fresh(taken, now):
            return Observation(taken, None, Reason.STALE)
        self._last_frame = taken
        if self._standing and self._may_follow and not holder:
            standing, known = self._standing
            if self._meets(need, standing) and self._analyser.follows(known, picture, taken):
                self.face = known.track.face
                self._voter.keep(taken)
                return Observation(taken, standing.track, None, None, standing, is_unsettled=True)

        seen = self._analyser.analyse(picture, taken, holder)
        self.face = seen.track.face if seen.track else None
        replaced, observation = self._replaced(seen), self._vote(frame, seen)
        face = observation.face
        if face and seen.track and seen.probe:
            self._standing = face, KnownFace(seen.track, seen.probe, taken)
            self._swapped_frames = 0
        self._may_follow = bool(face and seen.is_alone and face.certain == seen.match.certain)
        is_unsettled = bool(seen.track and self._swapped_frames)
        return replace(observation, replaced=replaced, is_unsettled=is_unsettled)

    def _meets(self, need: Need, face: FaceCredential) -> bool:
        """Says whether the door would gain nothing if the next frame were judged."""
        if need is not Need.BEST:
            return need is Need.NOTHING
        if Policy.CMQE in self._door.policy:
            return bool(face.certain)
        may_open_alone = Policy.FACE in self._door.policy or self._door.face_alone_hours
        return bool(face.certain and face.live and face.moved) or not may_open_alone

    def _replaced(self, seen: Analysis) -> FaceCredential | None:
        """Gives up the standing credential once a picture or another person is in its place."""
        if not (self._standing and seen.track and seen.probe) or seen.issue in _ILLEGIBLE:
            return None
        standing, known = self._standing
        is_other = seen.verdict is Verdict.PICTURE or known.is_other_person(seen.probe)
        is_swapped = is_other and known.has_place_taken_by(seen.track)
        self._swapped_frames = self._swapped_frames + 1 if is_swapped else 0
        if self._swapped_frames < SWAPPED_FRAMES:
            return None
        self._standing, self._swapped_frames = None, 0
        return standing

    def _vote(self, frame: Frame, seen: Analysis) -> Observation:
        track, verdict, match, taken = seen.track, seen.verdict, seen.match, frame.time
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
        is_alone = self._analyser.last_company < frame.time - COMPANY_SECONDS
        return make_crop(frame.picture, face) if is_alone else None
