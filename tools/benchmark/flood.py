"""Times a visit up to the relay, with the pages idle, flooded and dead. It needs Linux."""

import http.client
import itertools
import multiprocessing
import os
import signal
import socket
import subprocess
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.sharedctypes import Synchronized

import numpy as np

from edge.access.policy import Policy
from edge.arrays import Picture
from edge.config import Config, DoorConfig
from edge.door.replay import replay
from edge.door.service import Service
from edge.hardware import sockets
from edge.hardware.frames import Frame, Frames
from edge.hardware.locks import SimulatedLock
from edge.terminal import say
from edge.vision.photos import read_photo
from tools.benchmark.bench import CONFIG, Bench, Door
from tools.benchmark.commands import foveagate
from tools.benchmark.timings import show

RATE, VISITS, CLIENTS = 30, 24, 32
_REQUESTS = [
    ("GET", "/screen/view", None),
    ("GET", "/screen/preview.jpg", None),
    ("POST", "/screen/key", '"clear"'),
    ("GET", "/admin/setup", None),
    ("GET", "/admin/people", None),
]


def time_flood(bench: Bench) -> None:
    door = bench.doors_near(100)[-1]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (config := bench.work / "web.toml").write_text(f"[web]\nport = {port}\n[keypad]\nscreen = true")
    spawning = multiprocessing.get_context("spawn")
    answered = spawning.Value("i", 0)
    flood = spawning.Process(target=_flood, args=(port, answered), daemon=True)
    flood.start()
    command = foveagate("--state", door.store.folder, "--config", config, "web")
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as web:

        def arrange(condition: str) -> None:
            for process, runs in (web, condition != "dead"), (flood, condition == "flooded"):
                os.kill(process.pid or 0, signal.SIGCONT if runs else signal.SIGSTOP)

        try:
            while not answered.value and web.poll() is None:
                time.sleep(0.1)
            times, missed = _visit(door, _welcome_clips(bench, door), arrange)
        finally:
            flood.kill()
            web.kill()
    for condition, each in times.items():
        show(f"to the relay, pages {condition}", each, {"idle": times["idle"]})
    say(f"  {door}; {answered.value:,} requests answered; visits refused: {dict(missed) or 0}")


def _config(door: Door) -> Config:
    policy = Policy.FACE if door.recogniser.liveness else Policy.CMQE
    return Config(
        door=DoorConfig(policy=frozenset([policy]), unlock_seconds=0.1), keypad=CONFIG.keypad
    )


def _welcome_clips(bench: Bench, door: Door) -> list[list[Picture]]:
    def opens(clip: list[Picture]) -> bool:
        frames = (Frame(picture, index / RATE) for index, picture in enumerate(clip))
        return replay(frames, _config(door), door.store, door.cache).decision.granted

    clips = ([read_photo(file) for file in clip] for clip in bench.clips)
    return list(itertools.islice(filter(opens, clips), VISITS))


def _visit(
    door: Door, clips: list[list[Picture]], arrange: Callable[[str], None]
) -> tuple[dict[str, list[float]], Counter[str]]:
    times: dict[str, list[float]] = defaultdict(list)
    lock, missed, nobody = SimulatedLock(), Counter[str](), np.zeros_like(clips[0][0])

    def paced(pictures: list[Picture]) -> Frames:
        start = time.monotonic()
        for index, picture in enumerate(pictures):
            time.sleep(max(0, start + index / RATE - time.monotonic()))
            yield Frame(picture, time.monotonic())

    def camera(_: object) -> Frames:
        for condition in ["idle", "flooded", "dead"] * 2:
            arrange(condition)
            for clip in clips:
                yield from paced([nobody] * (RATE + 6))
                lock.changes.clear()
                start = time.monotonic()
                yield from itertools.takewhile(lambda _: not lock.changes, paced(clip))
                yield from paced([nobody] * 3)
                if lock.changes:
                    times[condition].append((lock.changes[0][0] - start) * 1000)
                else:
                    missed[condition] += 1

    with sockets.claim(door.store.folder) as runtime:
        service = Service(_config(door), door.store.folder, camera, lock)
        service.listen(runtime)
        service.run()
    return times, missed


def _flood(port: int, answered: "Synchronized[int]") -> None:
    """Runs at low priority, since it stands for other computers."""

    def ask() -> None:
        connection = http.client.HTTPConnection("127.0.0.1", port)
        for method, address, body in itertools.cycle(_REQUESTS):
            with suppress(OSError, http.client.HTTPException):
                connection.request(method, address, body, {"Content-Type": "application/json"})
                connection.getresponse().read()
                answered.value += 1
                continue
            connection.close()
            time.sleep(0.1)

    os.nice(19)
    for _ in range(CLIENTS):
        threading.Thread(target=ask).start()
