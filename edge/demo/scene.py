"""A camera in front of which the demo's people take turns."""

import itertools
import time
from collections.abc import Callable, Iterator

import numpy as np

from edge.access.cues import Cue
from edge.arrays import Picture
from edge.demo.walk import SIDE, walk_up
from edge.hardware.frames import Frame, Frames
from edge.hardware.recordings import FOLDER_RATE
from edge.recognition.recogniser import FaceDetector

_APPROACH, _POSING = np.geomspace(0.1, 0.42, 45), np.geomspace(0.3, 0.45, 150)
_NOBODY = np.full((SIDE, SIDE, 3), 120, np.uint8)
_PAUSE = 4 * FOLDER_RATE  # frames between two visitors
_TYPING = Cue.NUMBER, Cue.PIN, Cue.WRONG_PIN, Cue.WAIT


def taking_turns(
    visitors: list[list[Picture]], detector: FaceDetector, cue: Callable[[], Cue]
) -> Frames:
    """They stay away while somebody uses the keypad.

    The last of `visitors` is the stranger, who also poses when the console enrols somebody.
    """

    def walking(stills: list[Picture], posing: bool) -> Iterator[Picture]:
        for frame in walk_up(stills, detector, _POSING if posing else _APPROACH):
            if cue() in _TYPING or (cue() is Cue.CAPTURE) != posing:
                return
            yield frame.picture

    def pictures() -> Iterator[Picture]:
        for stills in itertools.cycle(visitors):
            yield from walking(stills, posing=False)
            quiet = 0
            while quiet < _PAUSE:
                quiet = 0 if cue() in _TYPING else quiet + 1
                if cue() is Cue.CAPTURE:
                    yield from walking(visitors[-1], posing=True)
                yield _NOBODY

    for picture in pictures():
        time.sleep(1 / FOLDER_RATE)
        yield Frame(picture, time.monotonic())
