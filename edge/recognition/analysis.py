"""What one frame shows: which face counts, whether it is fit and live, and whose it is.

The door, `explain` and the spoof check all judge a frame here.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from edge.access.person import Person
from edge.access.reasons import Reason
from edge.arrays import Picture
from edge.config import Config
from edge.recognition.checks import cause_of_failure, is_near, view_issue
from edge.recognition.following import FOLLOW_SECONDS, LOOK_SECONDS, KnownFace
from edge.recognition.frames import FrameMatcher
from edge.recognition.gallery import Gallery, Match
from edge.recognition.presentation import AttackDetector, Verdict
from edge.recognition.recogniser import Probe, Recogniser
from edge.vision.frozen import FrozenFrameDetector
from edge.vision.scheduler import DetectionScheduler
from edge.vision.tracking import REACH, STEP_SECONDS, Track

_NOBODY = Match.nobody(Reason.UNKNOWN)


class Analysis(NamedTuple):
    track: Track | None  # of the face that counts
    issue: Reason | None  # why it names nobody, as far as the visitor can mend that
    verdict: Verdict | None = None  # None for a frame that counts neither for nor against
    match: Match = _NOBODY  # of a picture, only the candidates
    is_still: bool = False  # as a poster is
    is_alone: bool = False
    probe: Probe | None = None  # of a frame with a verdict


class FrameAnalyser:
    """Takes the frames of one camera, in order."""

    last_company = -math.inf  # when a second face was in view that is not scenery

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
        if not (tracks := self._visitors(picture, now, self._matcher.is_following(now))):
            return Analysis(None, Reason.NO_FACE)
        near = [track for track in tracks if is_near(picture, track.face, self._min_share)]
        far = [track for track in tracks if track not in near]
        track = self._attacks.first_person(picture, near, far) if near else tracks[0]
        is_still, is_alone = self._attacks.is_still(track), _stands_alone(track, tracks)
        seen = Analysis(track, None, is_still=is_still, is_alone=is_alone)
        if issue := view_issue(picture, track.face, self._recogniser, self._min_share):
            return seen._replace(issue=issue)
        if not self._frozen.is_new(picture, track.face):
            self._attacks.repeat(track)
            return seen._replace(issue=Reason.FROZEN)

        verdict_for = self._attacks.judge(picture, track)
        match, probe = self._matcher.match(picture, track, now, holder)
        verdict = verdict_for(match.likely[0] if match.likely else None)
        if verdict is Verdict.PICTURE:
            self._matcher.forget()
            match = Match.nobody(Reason.NOT_LIVE, match.candidates)
        issue = None if match.likely else cause_of_failure(match.reason, picture, track.face)
        return seen._replace(issue=issue, verdict=verdict, match=match, probe=probe)

    def follows(self, known: KnownFace, picture: Picture, now: float) -> bool:
        """Says whether that face seems to be there still, and alone, at a fraction of the cost."""
        self._matcher.forget()  # so that the verifier sees the next frame that is judged
        if now - known.judged >= FOLLOW_SECONDS:
            return False
        if now - known.glanced < STEP_SECONDS:
            return True
        known.glanced = now
        if now - known.looked < LOOK_SECONDS and self._seems_unchanged(picture, known.track):
            return True
        known.looked, describe = now, self._recogniser.cmqe.describe
        is_alone = _stands_alone(known.track, self._visitors(picture, now, glance=False))
        return is_alone and known.resembles(*describe(picture, known.track.face))

    def _seems_unchanged(self, picture: Picture, track: Track) -> bool:
        """Glances for a face in that track's place, and for any new one."""
        faces = self._recogniser.detector.glance(picture)
        return len(faces) <= self._faces_seen and any(track.step_to(f) <= REACH for f in faces)

    def _visitors(self, picture: Picture, now: float, glance: bool) -> list[Track]:
        faces = self._scheduler.faces(picture, now, glance and self._faces_seen == 1)
        self._faces_seen = len(faces)
        tracks = self._attacks.visitors(picture, faces, now) if faces else []
        if faces and not tracks:
            self._scheduler.allow_rest()
        if len(tracks) > 1:
            self.last_company = now
        return tracks


def _stands_alone(track: Track, tracks: list[Track]) -> bool:
    """Says whether it is in view, and every other face is at least twice as far away."""
    return [each for each in tracks if 2 * each.face.size > track.face.size] == [track]
