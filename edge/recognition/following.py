"""Keeps a recognised face in sight by CMQE alone, and notices when another takes its place.

Following is never evidence for a grant. It only decides when the whole pipeline must run again.
"""

from edge.arrays import Array
from edge.cmqe.cmqe import Masks
from edge.recognition.recogniser import Probe
from edge.vision.tracking import MAX_GROWTH, Track

LOOK_SECONDS = 0.38
FOLLOW_SECONDS = 3.0  # after which it is judged again, since CMQE cannot tell it from its print
MIN_RESEMBLANCE = 0.16  # two people in one light have reached 0.14
MIN_COSINE = 0.4  # between two views of one person at one camera; two people have reached 0.37


class KnownFace:
    """This is a tracked face, as the whole pipeline last saw it."""

    def __init__(self, track: Track, probe: Probe, now: float) -> None:
        self.track, self._probe = track, probe
        self._latest = probe.descriptors
        self.judged = self.looked = self.glanced = now

    def resembles(self, descriptors: Array, background_cmqe: float) -> bool:
        """Compares a view with the judged one and the last, whose descriptors serve as units."""
        masks, self._latest = Masks([self._probe.descriptors, self._latest]), descriptors
        return bool(1 - masks.cmqe(descriptors).min() / background_cmqe >= MIN_RESEMBLANCE)

    def is_other_person(self, probe: Probe) -> bool:
        """Only the verifier can tell another person from this one, looking down."""
        return bool(probe.embedding.size and probe.embedding @ self._probe.embedding < MIN_COSINE)

    def has_place_taken_by(self, track: Track) -> bool:
        """Says whether that face stands where this one last did, and not beside or behind it."""
        if track is self.track:
            return True
        old, new = self.track.face, track.face
        overlaps = old.holds(new.centre) or new.holds(old.centre)
        return self.track.seen < track.seen and overlaps and new.size * MAX_GROWTH > old.size
