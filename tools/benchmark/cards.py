"""Measures the running door's time from a card's read to the relay, among many people."""

import argparse
import random
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path
from queue import SimpleQueue

import numpy as np

from edge.access.hours import parse_hours
from edge.access.rules import Group, Rules
from edge.config import Config
from edge.demo.drawing import draw_person
from edge.door.service import Service
from edge.hardware.frames import Frame, Frames
from edge.hardware.locks import SimulatedLock
from edge.hardware.readers import CardRead
from edge.store.store import Store

FIRST_CARD = 1_000_000


class TimedLock(SimulatedLock):
    def __init__(self) -> None:
        super().__init__()
        self.opened: SimpleQueue[float] = SimpleQueue()

    def pulse(self, seconds: float, deadline: float) -> None:
        self.opened.put(time.monotonic())


def fill(folder: Path, people: int) -> None:
    """Everybody has a card, hours of their own and a group."""
    always = parse_hours("00:00-24:00")
    with closing(Store(folder)) as store, store.transaction():
        store.groups.save(group := Group("1" * 32, "members", always))
        for number in range(people):
            token = store.people.add(f"member {number}", Rules(always), groups=[group.token]).token
            store.credentials.add_card(token, str(FIRST_CARD + number))


def stranger(_: object) -> Frames:
    """Shows a stranger, so that the face pipeline is at work while each card is decided."""
    pictures = [draw_person(0, shot) for shot in range(20)]
    while True:
        for picture in pictures:
            time.sleep(1 / 15)
            yield Frame(picture, time.monotonic())


def measure(folder: Path, policy: list[str], people: int, taps: int) -> list[float]:
    door = {"policy": policy, "unlock_seconds": 0.1}
    config = Config.model_validate({"door": door, "clock": {"source": "system"}})
    service = Service(config, folder, stranger, lock := TimedLock())
    (thread := threading.Thread(target=service.run)).start()
    seconds = []
    try:
        time.sleep(2)
        for number in random.Random(0).choices(range(people), k=taps):
            service.post(CardRead(str(FIRST_CARD + number), read := time.monotonic()))
            seconds.append(lock.opened.get(timeout=5) - read)
            time.sleep(0.8)  # for the pulse and its cooldown
    finally:
        service.stop()
        thread.join()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=10_000)
    parser.add_argument("--taps", type=int, default=40)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        fill(Path(folder), arguments.people)
        for policy in ["card"], ["card", "face+pin"]:
            seconds = measure(Path(folder), policy, arguments.people, arguments.taps)
            median, p95, worst = np.percentile(seconds, [50, 95, 100]) * 1000
            print(
                f"{' or '.join(policy)}, {arguments.people} people, {len(seconds)} taps: median "
                f"{median:.1f} ms, 95% {p95:.1f} ms, worst {worst:.1f} ms"
            )


if __name__ == "__main__":
    main()
