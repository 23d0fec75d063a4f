"""`foveagate identify` on one core, for each further photo, beside tuned dlib."""

import os
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

from tools.benchmark.bench import USUAL_SIZE, Bench, Door
from tools.benchmark.commands import REPEATS, foveagate
from tools.benchmark.peer import peer
from tools.benchmark.timings import show, timed


def time_identify(bench: Bench) -> None:
    """Here dlib's time includes reading the photo, as ours does."""
    photos = [file for clip in bench.clips for file in clip]
    ours: dict[Door, list[float]] = {door: [] for door in bench.doors_near(USUAL_SIZE)}
    dlib: list[float] = []
    with ExitStack() as stack:
        ask = bench.peer and stack.enter_context(peer(bench.peer, "tuned dlib", USUAL_SIZE))
        for _ in range(REPEATS):
            for door, times in ours.items():
                further = _identify(door, photos) - _identify(door, photos[:1])
                times.append(further / (len(photos) - 1))
            if ask:
                ask(photos[0])  # once it has started
                with timed(dlib, time.perf_counter):
                    for photo in photos:
                        ask(photo)
                dlib[-1] /= len(photos)
    for door, times in ours.items():
        show(f"each further photo, {door}", times, {"tuned dlib": dlib})


def _identify(door: Door, photos: list[Path]) -> float:
    command = foveagate("--state", door.store.folder, "identify", "--json", *photos)
    core, times = str(min(os.sched_getaffinity(0))), list[float]()
    with timed(times, time.perf_counter):
        subprocess.run(["taskset", "-c", core, *command], stdout=subprocess.DEVNULL, check=True)
    return times[0]
