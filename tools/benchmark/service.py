"""Measures the door's start and memory under Linux, on a recording and a simulated lock."""

import json
import os
import re
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from edge.errors import FoveagateError
from edge.terminal import say
from tools.benchmark.bench import Bench, Door
from tools.benchmark.commands import REPEATS, foveagate
from tools.benchmark.timings import show, timed

PATIENCE_SECONDS = 60


def time_service(bench: Bench) -> None:
    for door in bench.doors:
        starts: list[float] = []
        peak = max(_serve(door, bench.clips[0][0].parents[1], starts) for _ in range(REPEATS))
        show(f"start to ready, {door}", starts)
        say(f"  its memory at most: {peak / 1e6:.0f} MB")


def _serve(door: Door, recording: Path, starts: list[float]) -> int:
    """Runs until the recording ends. It gives the peak resident memory, in bytes."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd,
    ):
        config, address = Path(scratch, "door.toml"), f"{scratch}/notify"
        config.write_text(
            "[keypad]\nscreen = true\n"
            f'[camera]\nkind = "recording"\npath = {json.dumps(str(recording))}\n'
            '[lock]\nkind = "simulated"\n'
        )
        systemd.bind(address)
        systemd.settimeout(PATIENCE_SECONDS)
        command = foveagate("--state", door.store.folder, "--config", config, "run")
        environment = os.environ | {"NOTIFY_SOCKET": address}
        with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as process:
            try:
                with timed(starts, time.perf_counter):
                    while b"READY=1" not in systemd.recv(4096):
                        pass
                return _peak_memory(process)
            except TimeoutError:
                raise FoveagateError(f"the service did not start for {door}") from None
            finally:
                process.terminate()


def _peak_memory(process: "subprocess.Popen[bytes]") -> int:
    peak = 0
    while process.poll() is None:
        with suppress(OSError):
            peak = max(peak, _memory(process.pid))
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.05)
    return peak


def _memory(pid: int) -> int:
    """Counts the children too. A page that several processes use is shared among them."""
    children = " ".join(each.read_text() for each in Path(f"/proc/{pid}/task").glob("*/children"))
    own = re.findall(r"^Pss:\s*(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)
    return 1024 * sum(map(int, own)) + sum(_memory(int(child)) for child in children.split())
