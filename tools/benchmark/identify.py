"""Times `foveagate identify` on one core, for each further photo, beside tuned dlib."""

import os
import resource
import subprocess
from contextlib import ExitStack
from pathlib import Path

from edge.terminal import say
from edge.vision.photos import files_under
from tools.benchmark.bench import USUAL_SIZE, Bench, Door
from tools.benchmark.commands import foveagate
from tools.benchmark.peer import peer
from tools.benchmark.timings import show, timed

CAMERAS = "nuaa/live", "gt", "yaleb", "london", "lfw/people"
PHOTOS, ROUNDS = 200, 3


def time_identify(bench: Bench) -> None:
    """Both sides count CPU time, and reading the photo. dlib saves most where it misses a face."""
    with ExitStack() as stack:
        dlib = bench.peer and stack.enter_context(peer(bench.peer, "tuned dlib", USUAL_SIZE))
        for camera in CAMERAS:
            files = files_under(bench.faces / camera)
            photos = files[:: max(len(files) // PHOTOS, 1)][:PHOTOS]
            ours: dict[Door, list[float]] = {door: [] for door in bench.doors_near(USUAL_SIZE)}
            theirs: dict[str, list[float]] = {"tuned dlib": [], "where it finds a face": []}
            for _ in range(ROUNDS):
                for door, times in ours.items():
                    further = _identify(door, photos) - _identify(door, photos[:1])
                    times.append(further / (len(photos) - 1))
                answers = [dlib(photo) for photo in photos] if dlib else []
                found = [answer for answer in answers if answer.saw_face]
                for times, counted in zip(theirs.values(), (answers, found), strict=True):
                    if counted:
                        times.append(
                            sum(each.cpu + each.reading for each in counted) / len(counted)
                        )
            say(f"{camera}, {len(photos)} photos" + f"; dlib found {len(found)} faces" * bool(dlib))
            for door, times in ours.items():
                show(f"  each further photo, {door}", times, theirs)


def _identify(door: Door, photos: list[Path]) -> float:
    command = foveagate("--state", door.store.folder, "identify", "--json", *photos)
    core, times = str(min(os.sched_getaffinity(0))), list[float]()
    with timed(times, lambda: sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])):
        subprocess.run(["taskset", "-c", core, *command], stdout=subprocess.DEVNULL, check=True)
    return times[0]
