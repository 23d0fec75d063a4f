"""The service in one process, as fast as it goes. FOVEAGATE_SOAK_FRAMES sets the length."""

import itertools
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import closing, redirect_stdout
from pathlib import Path

import numpy as np
import pytest

from edge.cli.main import main
from edge.config import ClockConfig, Config, DoorConfig, RetentionConfig
from edge.door import camera as grabber
from edge.door.service import Service
from edge.errors import HardwareError
from edge.hardware.frames import Frame
from edge.hardware.locks import SimulatedLock
from edge.store.store import Store
from edge.vision.photos import entries, read_photo

pytestmark = pytest.mark.slow

FRAMES = int(os.environ.get("FOVEAGATE_SOAK_FRAMES", 5000))
ROUND, VISIT = 250, 100  # frames: somebody's visit, and then nobody


def soak(state, scenes):
    """Prints memory, handles, threads and the store's size after each round."""
    visitors = itertools.cycle(
        [
            [read_photo(file) for file in entries(scenes / name)]
            for name in ("ann", "stranger", "bob")
        ]
    )
    rounds, taken, noise = (
        iter(range(FRAMES // ROUND)),
        threading.Semaphore(0),
        np.random.default_rng(0),
    )
    store = Store(state)
    photos = entries(scenes / "stranger")[:3]

    def command(*words):
        with redirect_stdout(sys.stderr):
            assert main(["--state", str(state), *map(str, words)]) == 0

    def camera(stops):
        for number in rounds:
            empty = noise.integers(100, 104, (480 - number % 3 * 60, 640, 3), np.uint8)
            for picture in [*next(visitors) * (VISIT // 20), *[empty] * (ROUND - VISIT)]:
                now[0] += 0.1
                yield Frame(picture, now[0])
                assert taken.acquire(timeout=30)
            if store.people.named("dee"):
                command("remove", "dee")
            else:
                command("enrol", "dee", *photos)
            service.admin("unlock", by="the soak")
            service.screen("preview")
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            size = sum(file.stat().st_size for file in state.glob("foveagate.db*"))
            counts = (len(list(Path("/proc/self", each).iterdir())) for each in ("fd", "task"))
            print(json.dumps([pages * os.sysconf("SC_PAGE_SIZE"), *counts, size]))
            if number % 5 == 4:
                raise HardwareError("unplugged")
        threading.Timer(1, service.stop).start()  # the clock has stopped, with the door unlocked

    def next_frame(self, seconds, real=grabber.FrameGrabber.next_frame):
        if frame := real(self, seconds):
            taken.release()
        return frame

    now = [time.monotonic()]  # the frames drive the clock, at ten a second
    time.monotonic, os.environ["WATCHDOG_USEC"] = lambda: now[0], str(10**12)
    grabber.FrameGrabber.next_frame, grabber.MAX_PAUSE = next_frame, 0.01
    config = Config(
        door=DoorConfig(policy="cmqe", unlock_seconds=0.1),
        clock=ClockConfig(source="system"),
        retention=RetentionConfig(most_events=100),
    )
    service = Service(config, state, camera, SimulatedLock())
    service.run()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_handles_threads_and_the_log_stay_flat(store, state, scenes, root):
    line = [sys.executable, __file__, state, scenes]
    environment = os.environ | {"PYTHONPATH": str(root), "OPENBLAS_NUM_THREADS": "1"}
    output = subprocess.run(line, env=environment, check=True, stdout=subprocess.PIPE).stdout
    rounds = np.array([json.loads(each) for each in output.splitlines()])
    _, early, _, late = (np.median(part, axis=0) for part in np.array_split(rounds, 4))
    print(f"memory, handles, threads, store: {early} in the second quarter, {late} in the last")
    assert len(rounds) == FRAMES // ROUND
    assert (late - early <= [8 << 20, 0, 0, 1 << 20]).all()
    with closing(store.sql.execute("SELECT reason FROM events")) as rows:
        reasons = [reason for (reason,) in rows]
    assert len(reasons) <= 100
    assert {"recognised", "unknown", "by_admin", "fault", "recovered"} <= set(reasons)


if __name__ == "__main__":
    soak(*map(Path, sys.argv[1:]))
