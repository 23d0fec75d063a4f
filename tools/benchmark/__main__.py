"""Times both set-ups and their peers in turn, and then the commands. Each peer has one core."""

import gc
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

from edge.errors import UsageError
from edge.recognition.recogniser import EMBEDDED, NETWORKS
from edge.terminal import exit_status, say
from tools.benchmark import (
    agreement,
    commands,
    flood,
    identify,
    pages,
    scenes,
    search,
    service,
    visits,
    whole_visits,
)
from tools.benchmark.bench import Bench

SETUPS = EMBEDDED, NETWORKS
PARTS = {
    "visits": visits.time_visits,
    "whole_visits": whole_visits.time_whole_visits,
    "identify": identify.time_identify,
    "scenes": scenes.time_scenes,
    "search": search.time_search,
    "agreement": agreement.compare_with_exhaustive,
    "service": service.time_service,
    "commands": commands.time_commands,
    "flood": flood.time_flood,
    "pages": pages.time_pages,  # last, since it leaves a million events in each gallery
}


def benchmark(arguments: Namespace) -> int:
    if min(arguments.sizes) < 1:
        raise UsageError("a gallery needs at least one person")
    cv2.setNumThreads(1)
    with ExitStack() as stack:
        stack.enter_context(threadpool_limits(1))
        work = arguments.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        work.mkdir(parents=True, exist_ok=True)
        bench = Bench(arguments, work)
        stack.callback(bench.close)
        gc.freeze()  # as the door does
        stack.callback(gc.unfreeze)
        for part in arguments.parts:
            say(f"\n{part.capitalize().replace('_', ' ')}")
            PARTS[part](bench)
    return 0


def main(argv: list[str] | None = None) -> int:
    parser = ArgumentParser("python -m tools.benchmark", description=__doc__)
    add = parser.add_argument
    add(
        "--faces",
        type=Path,
        required=True,
        metavar="DIR",
        help="the sets of docs/research/accuracy.md",
    )
    add("--models", type=Path, metavar="DIR", help="the makers' files, to time the networks too")
    add("--peer-python", type=Path, metavar="FILE", help="a Python with dlib, OpenCV 4 and ncnn")
    add("--native", type=Path, metavar="DIR", help="the native peer's four .param files")
    add("--sizes", type=int, nargs="+", default=[10, 100, 1000, 10_000], metavar="PEOPLE")
    add("--setups", nargs="+", choices=SETUPS, default=SETUPS)
    add("--parts", nargs="+", choices=list(PARTS), default=list(PARTS))
    add("--keep", type=Path, metavar="DIR", help="keep the galleries here, for the next run")
    arguments = parser.parse_args(argv)
    return exit_status(lambda: benchmark(arguments))


if __name__ == "__main__":
    sys.exit(main())
