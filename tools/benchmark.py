"""Times a judged frame beside tuned dlib, in turn, each on one core; and an enrolment."""

import os
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from edge.access.decision import Reason
from edge.access.policy import Policy
from edge.cli.intake import faces_of
from edge.cli.main import exit_status
from edge.cli.output import Problems, progress, say
from edge.config import DoorConfig
from edge.errors import FoveagateError
from edge.hardware.frames import Frame
from edge.kiosk import Kiosk
from edge.recognition.enrolment import enrol
from edge.recognition.recogniser import Recogniser
from edge.recognition.roster import Roster
from edge.store.people import Store
from edge.vision.photos import files_under, read_photo
from tools.datasets import subjects_in

JUDGED = {Reason.UNKNOWN, Reason.AMBIGUOUS, Reason.TOO_FEW_FRAMES}
OURS, PEER = "judged frame", "tuned dlib"


class Timings(defaultdict[str, list[float]]):
    @contextmanager
    def of(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self[name].append((time.perf_counter() - start) * 1000)


def benchmark(arguments: Namespace) -> int:
    cv2.setNumThreads(1)
    recogniser, timings = Recogniser(), Timings(list)
    with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder))) as store:
        for subject in progress(subjects_in(arguments.people), "people"):
            with timings.of("enrolling a person"):
                photos = {subject.name: subject.enrolment}
                for name, faces in faces_of(photos, recogniser.locator, Problems()):
                    enrol(store, recogniser, name, faces)
        people = len(store.people())
        with _peer(arguments.dlib_python, people) as peer:
            roster = Roster(store, recogniser)
            for file in progress(files_under(arguments.frames), "frames"):
                _time_frame(file, peer, recogniser, roster, timings)
    if not timings[OURS]:
        raise FoveagateError(f"{arguments.frames}: no frame in which both found a face")
    say(f"{people} people enrolled; a template is {recogniser.model.background.nbytes} bytes")
    for name, times in timings.items():
        median, slow = np.percentile(times, (50, 95))
        say(f"{name:20} median {median:7.2f} ms, 95th percentile {slow:7.2f} ms, n = {len(times)}")
    say(f"{np.median(timings[PEER]) / np.median(timings[OURS]):.2f} times the speed of {PEER}")
    return 0


def _peer(python: Path, people: int) -> "subprocess.Popen[str]":
    one_core = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")
    command = [str(python), str(Path(__file__).with_name("dlib_peer.py")), str(people)]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=os.environ | one_core
    )


def _time_frame(
    file: Path,
    peer: "subprocess.Popen[str]",
    recogniser: Recogniser,
    roster: Roster,
    timings: Timings,
) -> None:
    """A frame counts only if both did all their work on it."""
    assert peer.stdin and peer.stdout
    print(file, file=peer.stdin, flush=True)
    answer = peer.stdout.readline().strip()
    if not answer:
        raise FoveagateError("the dlib peer stopped")
    if answer == "none":
        return
    picture, kiosk = read_photo(file), Kiosk(DoorConfig(policy=Policy.CMQE), recogniser, roster)
    with timings.of(OURS):
        decision = kiosk.decide(Frame(picture, 0), 0, door_free=True)
    if decision.reason not in JUDGED:
        timings[OURS].pop()
        return
    timings[PEER].append(float(answer))
    with timings.of("- skin, locating"):
        face = recogniser.locator.faces(picture)[0]
    with timings.of("- points, RFD"):
        descriptors = recogniser.describe(picture, face)
    with timings.of("- BMU, CMQE"):
        roster.gallery().match(descriptors)


def main(argv: list[str] | None = None) -> int:
    parser = ArgumentParser("python -m tools.benchmark", description=__doc__)
    parser.add_argument("--people", type=Path, required=True, metavar="DIR", help="to enrol")
    parser.add_argument("--frames", type=Path, required=True, metavar="DIR", help="to time")
    parser.add_argument("--dlib-python", type=Path, required=True, metavar="FILE")
    arguments = parser.parse_args(argv)
    with threadpool_limits(1):
        return exit_status(lambda: benchmark(arguments))


if __name__ == "__main__":
    sys.exit(main())
