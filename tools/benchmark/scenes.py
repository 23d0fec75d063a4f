"""Compares the cost of an empty room with that of a judged frame."""

from itertools import cycle, islice

import cv2
import numpy as np

from edge.door.pipeline import FacePipeline
from edge.hardware.frames import Frame
from edge.hardware.recordings import FOLDER_RATE, frames_of, recorded_frames
from edge.terminal import say
from tools.benchmark.bench import CONFIG, USUAL_SIZE, Bench, Door
from tools.benchmark.timings import timed
from tools.benchmark.visits import play

ROOM, EMPTY_FRAMES = "video/one-by-one-person-detection.mp4", 20  # before anybody walks in
NOISE = 3.0  # levels. The video's codec has removed the sensor's own
SECONDS = 120


def time_scenes(bench: Bench) -> None:
    for door in bench.doors_near(USUAL_SIZE):
        visits = [play(list(frames_of(clip)), door) for clip in bench.clips]
        frame = np.median([cost.cpu for visit in visits for cost in visit.judged])
        mean = np.mean(_empty_room(bench, door))
        say(
            f"an empty scene, {door}: {mean:.3f} ms with its rescans, {mean / frame:.1%} of a frame"
        )


def _empty_room(bench: Bench, door: Door) -> list[float]:
    recorded = islice(recorded_frames(bench.faces / ROOM), EMPTY_FRAMES)
    room = cycle([cv2.resize(frame.picture, (640, 480)) for frame in recorded])
    noise = np.random.default_rng(0).normal(0, NOISE, (7, 480, 640, 3)).round().astype(np.int16)
    pipeline = FacePipeline(CONFIG, door.recogniser, door.cache.gallery)
    times: list[float] = []
    for index in range(SECONDS * FOLDER_RATE):
        picture = cv2.add(next(room), noise[index % len(noise)], dtype=cv2.CV_8U)
        with timed(times):
            pipeline.observe(Frame(picture, index / FOLDER_RATE), index / FOLDER_RATE)
    return times
