"""Collects times in milliseconds, and prints them."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from edge.terminal import say


class Cost(NamedTuple):
    cpu: float  # of all the process's threads
    wall: float

    @staticmethod
    def total(costs: Iterable["Cost"]) -> "Cost":
        return Cost(*map(sum, zip(*costs, strict=True)))


@contextmanager
def costed(costs: list[Cost]) -> Iterator[None]:
    cpu, wall = time.process_time(), time.perf_counter()
    yield
    costs.append(Cost((time.process_time() - cpu) * 1000, (time.perf_counter() - wall) * 1000))


@contextmanager
def timed(times: list[float], clock: Callable[[], float] = time.process_time) -> Iterator[None]:
    """Measures CPU time by default, which other work on the machine disturbs least."""
    start = clock()
    yield
    times.append((clock() - start) * 1000)


def show(label: str, times: Sequence[float], peers: Mapping[str, Sequence[float]] = {}) -> None:
    """Prints the times, and how many times as fast the median is as each peer's."""
    if not times:
        say(f"{label:52} nothing was timed")
        return
    median, slow = np.percentile(times, (50, 95))
    ratios = "".join(f"; {np.median(t) / median:.2f}x {name}" for name, t in peers.items() if t)
    say(f"{label:52} {median:8.2f} ms, 95% {slow:8.2f}, n = {len(times)}{ratios}")
