"""An empty room, and how many frames it takes from a good one to the relay."""

from itertools import cycle, islice

import cv2
import numpy as np

from edge.access.decision import MISMATCHES, Reason
from edge.cli.output import say
from edge.door.pipeline import FacePipeline
from edge.hardware.frames import Frame
from edge.hardware.recordings import FOLDER_RATE, frames_of, recorded_frames
from tools.benchmark.bench import Bench, Door
from tools.benchmark.frames import USUAL_SIZE
from tools.benchmark.timings import timed
from tools.protocols.plans import Clip, sequences

ROOM, EMPTY_FRAMES = "video/one-by-one-person-detection.mp4", 20  # before anybody walks in
NOISE = 3.0  # levels. The video's codec has removed the sensor's own
SECONDS = 120
_JUDGED = *MISMATCHES, Reason.TOO_FEW_FRAMES, Reason.MOVING, Reason.RECOGNISED


def time_scenes(bench: Bench) -> None:
    visits = [
        clip for each in sequences(bench.faces / "faces96")[0].visits.values() for clip in each
    ]
    for door in bench.doors_near(USUAL_SIZE):
        times = _empty_room(bench, door)
        mean, median = np.mean(times), np.median(times)
        say(f"an empty scene, {door}: mean {mean:.3f} ms with its rescans, median {median:.3f}")
        counts = [n for clip in bench.clips + visits if (n := _frames_to_relay(clip, door))]
        quick = sum(count <= 3 for count in counts)
        say(f"  at most 3 frames from the first good one to the relay: {quick} of {len(counts)}")


def _empty_room(bench: Bench, door: Door) -> list[float]:
    recorded = islice(recorded_frames(bench.faces / ROOM), EMPTY_FRAMES)
    room = cycle([cv2.resize(frame.picture, (640, 480)) for frame in recorded])
    noise = np.random.default_rng(0).normal(0, NOISE, (7, 480, 640, 3)).round().astype(np.int16)
    pipeline = FacePipeline(door.config, door.cache)
    times: list[float] = []
    for index in range(SECONDS * FOLDER_RATE):
        picture = cv2.add(next(room), noise[index % len(noise)], dtype=cv2.CV_8U)
        with timed(times):
            pipeline.decide(
                Frame(picture, index / FOLDER_RATE), index / FOLDER_RATE, door_free=True
            )
    return times


def _frames_to_relay(clip: Clip, door: Door) -> int | None:
    """Counted from the first frame that is fit to be judged. None if the door stays locked."""
    pipeline, count = FacePipeline(door.config, door.cache), 0
    for frame in frames_of(clip):
        decision = pipeline.decide(frame, frame.time, door_free=True)
        count += bool(count) or decision.reason in _JUDGED
        if decision.granted:
            return count
    return None
