"""Talks to `tools.peers.timing`, which runs in the peers' own Python."""

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from edge.errors import FoveagateError
from tools.benchmark.timings import Cost

_ONE_CORE = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")


@contextmanager
def peer(python: Path, *arguments: object) -> Iterator[Callable[[object], Cost | None]]:
    """A function from a task to its cost, or to None if the peer saw no face."""
    with subprocess.Popen(
        [str(python), "-m", "tools.peers.timing", *map(str, arguments)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | _ONE_CORE,
    ) as process:

        def ask(task: object) -> Cost | None:
            assert process.stdin and process.stdout
            print(task, file=process.stdin, flush=True)
            if not (answer := process.stdout.readline().strip()):
                raise FoveagateError(f"the peer {arguments[0]} stopped")
            return None if answer == "none" else Cost(*map(float, answer.split()))

        yield ask
