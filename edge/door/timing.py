"""Times a visit through the door's own face pipeline, with nobody at the door and no lock."""

import time
from collections.abc import Sequence
from dataclasses import replace

from edge.access.person import Person
from edge.arrays import Picture
from edge.config import Config
from edge.door.pipeline import FacePipeline
from edge.errors import FoveagateError
from edge.hardware.frames import Frame
from edge.recognition.gallery import Gallery
from edge.recognition.stills import sole_face

VISITS = 5
_VISITOR = Person("test visitor", 0, "")


def time_visit(pictures: Sequence[Picture], gallery: Gallery) -> list[float]:
    """Gives the seconds of each frame until the face is recognised, in the median visit.

    The person of the first picture joins `gallery`, in memory, and visits with the others.
    """
    recogniser = gallery.recogniser
    crop = sole_face(pictures[0], recogniser)
    gallery.put(_VISITOR, recogniser.train([recogniser.extract(crop)]))
    if liveness := recogniser.liveness:  # it takes its time, but a drawing need not pass it
        recogniser = replace(recogniser, liveness=lambda *seen: liveness(*seen) or True)
    pipelines = [FacePipeline(Config(), recogniser, lambda: gallery) for _ in range(VISITS)]
    return sorted((_visit(each, pictures[1:]) for each in pipelines), key=sum)[VISITS // 2]


def _visit(pipeline: FacePipeline, pictures: Sequence[Picture]) -> list[float]:
    seconds = []
    for index, picture in enumerate(pictures):
        start, frame = time.perf_counter(), Frame(picture, index / 10)
        seen = pipeline.observe(frame, frame.time)
        seconds.append(time.perf_counter() - start)
        if seen.face:
            return seconds
    raise FoveagateError("the test visitor is not recognised; install Foveagate again")
