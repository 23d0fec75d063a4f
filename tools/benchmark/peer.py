"""Talks to `tools.peers.timing`, which runs in the peers' own Python."""

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from edge.errors import FoveagateError

_ONE_CORE = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class Answer(NamedTuple):
    """This is what one task cost a peer, in milliseconds."""

    saw_face: bool
    cpu: float
    wall: float
    reading: float  # the CPU time of decoding the frame, which the others leave out


@contextmanager
def peer(python: Path, *arguments: object) -> Iterator[Callable[[object], Answer]]:
    """Starts a peer, and gives a function that has it do one task."""
    with subprocess.Popen(
        [str(python), "-m", "tools.peers.timing", *map(str, arguments)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | _ONE_CORE,
    ) as process:

        def ask(task: object) -> Answer:
            assert process.stdin and process.stdout
            print(task, file=process.stdin, flush=True)
            if not (answer := process.stdout.readline().strip()):
                raise FoveagateError(f"the peer {arguments[0]} stopped")
            saw_face, *times = map(float, answer.split())
            return Answer(bool(saw_face), *times)

        yield ask
