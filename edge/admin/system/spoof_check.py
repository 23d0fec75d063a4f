"""Watches the door's camera, to learn whether it tells a face from a picture of one."""

from contextlib import closing
from typing import NamedTuple

from edge.access.person import Person
from edge.access.policy import Policy, Security
from edge.access.reasons import Reason
from edge.access.voting import VoteTally
from edge.config import Config
from edge.hardware.frames import Frames
from edge.recognition.analysis import FrameAnalyser
from edge.recognition.gallery import Gallery, Match
from edge.recognition.presentation import Verdict
from edge.recognition.recogniser import Probe, Recogniser

SECONDS = 12.0
_ANYONE = Person("", 0, "")


class Tally(NamedTuple):
    judged: int
    live: int
    opens: bool  # had it been a resident's face


class _Everybody(Gallery):
    """Takes every face for one resident's."""

    def match(
        self,
        probe: Probe,
        security: Security = Security.STANDARD,
        among: Person | None = None,
        shortlist: int = 0,
    ) -> Match:
        return Match(_ANYONE, (_ANYONE,), Reason.RECOGNISED)


def watch(frames: Frames, config: Config, recogniser: Recogniser) -> Tally:
    """Judges the frames as a door would that opens for a face alone."""
    door = config.door.model_copy(update={"policy": frozenset([Policy.FACE])})
    config, gallery = config.model_copy(update={"door": door}), _Everybody(recogniser, {})
    analyser, votes = FrameAnalyser(config, recogniser, lambda: gallery), VoteTally()
    tally, start = Tally(0, 0, False), None
    with closing(frames):
        for picture, taken in frames:
            start = taken if start is None else start
            if taken - start > SECONDS:
                break
            if verdict := analyser.analyse(picture, taken).verdict:
                agreed = votes.add([_ANYONE] * verdict.is_live, taken, near_miss=True)
                opens = tally.opens or (bool(agreed) and verdict is Verdict.MOVED)
                tally = Tally(tally.judged + 1, tally.live + verdict.is_live, opens)
    return tally
