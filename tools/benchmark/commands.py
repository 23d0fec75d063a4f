"""The commands, each from its start to its end: by the wall clock, and in CPU time."""

import os
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import NamedTuple

import cv2

from edge.errors import FoveagateError
from edge.formats.gallery import write_archive
from edge.terminal import progress
from edge.vision.photos import read_photo
from tools.benchmark.bench import Bench, trained
from tools.benchmark.timings import show, timed

REPEATS = 3
HUGE = 8000, 6000


class _Times(NamedTuple):
    wall: list[float]
    cpu: list[float]


def foveagate(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "edge", *map(str, arguments)]


def time_commands(bench: Bench) -> None:
    times: dict[str, _Times] = defaultdict(lambda: _Times([], []))
    embedded, huge, archive = bench.recognisers[0], bench.work / "huge.jpg", bench.work / "gallery"
    for subject in progress(bench.outsiders[:REPEATS], "rounds"):
        name, photos = subject.name, subject.enrolment
        cv2.imwrite(str(huge), cv2.resize(read_photo(photos[0]), HUGE))
        write_archive(archive, embedded.fingerprint, trained([subject], embedded))
        _run(times["--help"], "--help")
        for door in bench.doors:
            with door.store.transaction():  # or `import` would refuse them on a second run
                door.store.sql.execute("DELETE FROM marks")  # or the import would leave them out
            for label, arguments in _script(name, photos, huge, archive):
                _run(times[f"{label}, {door}"], "--state", door.store.folder, *arguments)
    for label in sorted(times, key=lambda label: label.split(",")[0]):
        wall, cpu = times[label]
        show(f"{label} (CPU {median(cpu):.0f})", wall)


def _script(
    name: str, photos: list[Path], huge: Path, archive: Path
) -> list[tuple[str, list[object]]]:
    """It leaves the gallery as it was."""
    remove: tuple[str, list[object]] = "remove", ["remove", name]
    return [
        ("people", ["people"]),
        ("identify", ["identify", photos[0]]),
        ("identify 48 MP", ["identify", huge]),
        ("import one", ["import", archive]),
        remove,
        (f"enrol {len(photos)} photos", ["enrol", name, *photos]),
        remove,
        ("enrol 48 MP", ["enrol", name, huge]),
        remove,
    ]


def _children_cpu() -> float:
    return sum(os.times()[2:4])


def _run(times: _Times, *arguments: object) -> None:
    with timed(times.wall, time.perf_counter), timed(times.cpu, _children_cpu):
        done = subprocess.run(foveagate(*arguments), capture_output=True, text=True, check=False)
    if done.returncode:
        raise FoveagateError(f"{' '.join(map(str, arguments))} failed: {done.stderr.strip()}")
