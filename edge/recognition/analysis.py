"""What one frame shows: which face counts, whether it is fit and live, and whose it is.

The door, `explain` and the spoof check all judge a frame here.
"""

from collections.abc import Callable
from typing import NamedTuple

from edge.access.person import Person
from edge.access.reasons import Reason
from edge.arrays import Picture
from edge.config import Config
from edge.recognition.checks import cause_of_failure, is_near, view_issue
from edge.recognition.frames import FrameMatcher
from edge.recognition.gallery import Gallery, Match
from edge.recognition.presentation import AttackDetector, Verdict
from edge.recognition.recogniser import Recogniser
from edge.vision.frozen import FrozenFrameDetector
from edge.vision.scheduler import DetectionScheduler
from edge.vision.tracking import Track

_NOBODY = Match.nobody(Reason.UNKNOWN)


class Analysis(NamedTuple):
    track: Track | None  # of the face that counts
    issue: Reason | None  # why it names nobody, as far as the visitor can mend that
    verdict: Verdict | None = None  # None for a frame that counts neither for nor against
    match: Match = _NOBODY  # of a picture, only the candidates
    is_still: bool = False  # as a poster is
    visitors: int = 0  # the faces in view that are not scenery


class FrameAnalyser:
    """Takes the frames of one camera, in order."""

    def __init__(
        self, config: Config, recogniser: Recogniser, gallery: Callable[[], Gallery]
    ) -> None:
        self._recogniser, self._min_share = recogniser, config.door.least_face_share
        self._matcher = FrameMatcher(recogniser, gallery, config.door.security)
        self._scheduler = DetectionScheduler(recogniser.detector.faces)
        self._attacks = AttackDetector(config, recogniser.liveness, self._matcher.name)
        self._frozen, self._faces_seen = FrozenFrameDetector(), 0

    def analyse(self, picture: Picture, now: float, holder: Person | None = None) -> Analysis:
        """Judges one frame. `holder` has shown a card, and is always compared with the face."""
        if not (tracks := self._visitors(picture, now)):
            return Analysis(None, Reason.NO_FACE)
        near = [track for track in tracks if is_near(picture, track.face, self._min_share)]
        far = [track for track in tracks if track not in near]
        track = self._attacks.first_person(picture, near, far) if near else tracks[0]
        seen = Analysis(track, None, is_still=self._attacks.is_still(track), visitors=len(tracks))
        if issue := view_issue(picture, track.face, self._recogniser, self._min_share):
            return seen._replace(issue=issue)
        if not self._frozen.is_new(picture, track.face):
            self._attacks.repeat(track)
            return seen._replace(issue=Reason.FROZEN)

        verdict_for = self._attacks.judge(picture, track)
        match = self._matcher.match(picture, track, now, holder)
        verdict = verdict_for(match.likely[0] if match.likely else None)
        if verdict is Verdict.PICTURE:
            self._matcher.forget()
            match = Match.nobody(Reason.NOT_LIVE, match.candidates)
        issue = None if match.likely else cause_of_failure(match.reason, picture, track.face)
        return seen._replace(issue=issue, verdict=verdict, match=match)

    def _visitors(self, picture: Picture, now: float) -> list[Track]:
        glance = self._faces_seen == 1 and self._matcher.is_following(now)
        faces = self._scheduler.faces(picture, now, glance)
        self._faces_seen = len(faces)
        tracks = self._attacks.visitors(picture, faces, now) if faces else []
        if faces and not tracks:
            self._scheduler.allow_rest()
        return tracks
