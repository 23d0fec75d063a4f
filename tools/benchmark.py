"""Times a judged frame beside tuned dlib, in turn, each on one core; and an enrolment."""

import os
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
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
from edge.recognition.verified import VerifiedRecogniser
from edge.vision.photos import files_under, read_photo
from tools.datasets import subjects_in
from tools.protocols.visits import scratch_roster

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
    recogniser = VerifiedRecogniser(arguments.networks) if arguments.networks else Recogniser()
    timings = Timings(list)
    with scratch_roster([], recogniser) as roster:
        for subject in progress(subjects_in(arguments.people), "people"):
            problems = Problems()
            with timings.of("enrolling a person"), problems.reported():
                for name, faces in faces_of(
                    {subject.name: subject.enrolment}, recogniser, problems
                ):
                    enrol(roster, name, faces, problems.report)
        people = len(roster.store.people())
        roster.gallery()
        with _peer(arguments.peer_python, people) as peer:
            for file in progress(files_under(arguments.frames), "frames"):
                _time_frame(file, peer, roster, timings)
    if not timings[OURS]:
        raise FoveagateError(f"{arguments.frames}: no frame in which both found a face")
    say(f"{people} people enrolled; a template is {recogniser.template_size} bytes")
    for name, times in timings.items():
        median, slow = np.percentile(times, (50, 95))
        say(f"{name:20} median {median:7.2f} ms, 95th percentile {slow:7.2f} ms, n = {len(times)}")
    say(f"{np.median(timings[PEER]) / np.median(timings[OURS]):.2f} times the speed of {PEER}")
    return 0


def _peer(python: Path, people: int) -> "subprocess.Popen[str]":
    one_core = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")
    command = [str(python), "-m", "tools.peers.timing", str(people)]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=os.environ | one_core
    )


def _time_frame(
    file: Path,
    peer: "subprocess.Popen[str]",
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
    picture, recogniser = read_photo(file), roster.recogniser
    kiosk = Kiosk(DoorConfig(policy=Policy.FACE if recogniser.is_live else Policy.CMQE), roster)
    with timings.of(OURS):
        decision = kiosk.decide(Frame(picture, 0), 0, door_free=True)
    if decision.reason not in JUDGED:
        timings[OURS].pop()
        return
    timings[PEER].append(float(answer))
    with timings.of("- locating"):
        face = recogniser.locator.faces(picture)[0]
    with timings.of("- quality"):
        recogniser.flaw(picture, face)
    if recogniser.is_live:
        with timings.of("- liveness"):
            recogniser.is_live(picture, face)
    with timings.of("- describing"):
        probe = recogniser.describe(picture, face)
    with timings.of("- matching"):
        roster.gallery().match(probe)


def main(argv: list[str] | None = None) -> int:
    parser = ArgumentParser("python -m tools.benchmark", description=__doc__)
    parser.add_argument("--people", type=Path, required=True, metavar="DIR", help="to enrol")
    parser.add_argument("--frames", type=Path, required=True, metavar="DIR", help="to time")
    parser.add_argument("--peer-python", type=Path, required=True, metavar="FILE")
    parser.add_argument("--networks", type=Path, metavar="DIR", help="STATE/networks")
    arguments = parser.parse_args(argv)
    with threadpool_limits(1):
        return exit_status(lambda: benchmark(arguments))


if __name__ == "__main__":
    sys.exit(main())
