"""Matches the frames of one camera, and spares the verifier while CMQE follows the same face."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from edge.access.person import Person
from edge.access.policy import Security
from edge.access.voting import FRAMES_TO_AGREE
from edge.arrays import Array, Picture
from edge.cmqe.cmqe import Masks
from edge.recognition.gallery import Gallery, Match
from edge.recognition.recogniser import Probe, Recogniser
from edge.recognition.workers import in_background
from edge.vision.face import Face
from edge.vision.tracking import Track

MIN_RESEMBLANCE = 0.25  # to the verified view. Two people in one light have reached 0.14
MIN_CLEARANCE = 0.08  # between views that resemble so, 99% of scores fall by less
MAX_FRAMES = FRAMES_TO_AGREE - 1  # so that the verifier has seen one of any frames that agree
MAX_SECONDS = 1.0


class _Verified(NamedTuple):
    """In this view the verifier was certain, with room to spare."""

    track: Track
    time: float
    probe: Probe
    match: Match
    gallery: Gallery
    revision: int  # the gallery's
    frames_left: int = MAX_FRAMES

    def stands_for(self, descriptors: Array, background_cmqe: float, gallery: Gallery) -> bool:
        """Says whether this is the same face, among the same people."""
        mask = Masks([self.probe.descriptors])  # they stand in for a SOM's units
        resemblance = 1 - float(mask.cmqe(descriptors)[0]) / background_cmqe
        unchanged = gallery is self.gallery and gallery.revision == self.revision
        return unchanged and resemblance >= MIN_RESEMBLANCE


class FrameMatcher:
    def __init__(
        self, recogniser: Recogniser, gallery: Callable[[], Gallery], security: Security
    ) -> None:
        self._recogniser, self._gallery, self._security = recogniser, gallery, security
        self._verified: _Verified | None = None

    def match(
        self, picture: Picture, track: Track, now: float, holder: Person | None
    ) -> tuple[Match, Probe]:
        """`holder` is likely if the face is likely theirs, though the search may miss them."""
        cmqe, verifier, face = self._recogniser.cmqe, self._recogniser.verifier, track.face
        verified = self._verified if self.is_following(now) else None
        self.forget()
        if not verifier:
            probe = self._recogniser.describe(picture, face)
            return self._search(probe, self._gallery(), holder), probe
        if verified and verified.track is track:
            described = cmqe.describe(picture, face)
            if verified.stands_for(*described, self._gallery()):
                self._verified = verified._replace(frames_left=verified.frames_left - 1)
                return verified.match, Probe(*described, verified.probe.embedding)
            probe = Probe(*described, verifier.describe(picture, face))
        else:
            embedding = in_background(verifier.describe, picture, face)
            probe = Probe(*cmqe.describe(picture, face), embedding.result())
        gallery = self._gallery()  # read last, so that someone removed a moment ago is not named
        match = self._search(probe, gallery, holder)
        if match.clearance >= MIN_CLEARANCE:
            self._verified = _Verified(track, now, probe, match, gallery, gallery.revision)
        return match, probe

    def name(self, picture: Picture, face: Face) -> Person | None:
        """Gives the likeliest person for one view, apart from the frames round it."""
        match = self._gallery().match(self._recogniser.describe(picture, face), self._security)
        return match.likely[0] if match.likely else None

    def is_following(self, now: float) -> bool:
        """Says whether the next frame may go without the verifier."""
        verified = self._verified
        return bool(verified and verified.frames_left and now - verified.time <= MAX_SECONDS)

    def forget(self) -> None:
        """Has the next frame verified, as it must be after one that was not live."""
        self._verified = None

    def _search(self, probe: Probe, gallery: Gallery, holder: Person | None) -> Match:
        match = gallery.match(probe, self._security)
        if holder and not match.certain and holder not in match.likely:
            alone = gallery.match(probe, self._security, among=holder)
            return replace(match, likely=match.likely + alone.likely)
        return match
