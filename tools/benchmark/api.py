"""Times the API's changes among many people, and how soon each holds at the running door.

It runs only on Linux.
"""

import argparse
import http.client
import json
import multiprocessing
import os
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date
from functools import partial
from pathlib import Path
from queue import Empty

import numpy as np

from edge.admin.actors import full_admin
from edge.admin.integrations import tokens
from edge.config import read_config
from edge.door.service import Service
from edge.hardware.readers import CardRead
from edge.store.records.subjects import Scope
from edge.store.store import Store
from tools.benchmark.cards import FIRST_CARD, TimedLock, stranger
from tools.benchmark.commands import foveagate
from tools.benchmark.simulated_site import until

FLOODERS = 32
CONFIG = """[door]
policy = ["card", "face+pin"]
unlock_seconds = 0.1
[clock]
source = "system"
[web]
port = {port}
"""


class Client:
    def __init__(self, port: int, token: str) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        self._headers = {"Authorization": f"Bearer {token}"}

    def call(self, method: str, member: int, body: object = None) -> float:
        """Gives the seconds that it took."""
        start, data = time.monotonic(), json.dumps(body).encode() if body else None
        self._connection.request(method, f"/api/v1/members/m{member}", data, self._headers)
        text = (answer := self._connection.getresponse()).read()
        if answer.status >= 300:
            raise RuntimeError(text)
        return time.monotonic() - start

    def put(self, member: int, **more: object) -> float:
        body = {"name": f"Member {member}", "cards": [str(FIRST_CARD + member)], "active": True}
        return self.call(
            "PUT", member, body | {"groups": ["Members"], "until": "2099-01-01"} | more
        )


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def show(title: str, seconds: list[float]) -> None:
    median, p95, worst = np.percentile(seconds, [50, 95, 100]) * 1000
    print(
        f"{title}: {len(seconds)} in {sum(seconds):.1f} s; median {median:.1f} ms, "
        f"95% {p95:.1f} ms, worst {worst:.1f} ms",
        flush=True,
    )


@contextmanager
def running_door(folder: Path, config: Path) -> Iterator[Callable[[int], float | None]]:
    """Gives a tap of a member's card, which says how soon the relay closed, if it did."""
    service = Service(read_config(config), folder, stranger, lock := TimedLock())
    (thread := threading.Thread(target=service.run)).start()

    def tap(member: int) -> float | None:
        service.post(CardRead(str(FIRST_CARD + member), read := time.monotonic()))
        with suppress(Empty):
            seconds = lock.opened.get(timeout=0.8) - read
            time.sleep(0.8)  # for the pulse and its cooldown
            return seconds
        return None

    try:
        yield tap
    finally:
        service.stop()
        thread.join()


def flood(port: int, token: str) -> None:
    def change(member: int) -> None:
        client = Client(port, token)
        while True:
            for last_day in "2098-01-01", "2099-01-01":
                with suppress(RuntimeError, OSError):
                    client.put(member, until=last_day)

    for member in range(FLOODERS):
        threading.Thread(target=change, args=[member]).start()


def measure(folder: Path, config: Path, port: int, web: int, people: int, taps: int) -> None:
    def token(name: str) -> str:
        with closing(Store(folder)) as store:
            return tokens.make(store, full_admin("benchmark"), name, [Scope.PEOPLE], date.today())

    def time_calls(title: str, members: range, call: Callable[[Client, int], float]) -> None:
        client, before = Client(port, token(title)), cpu_seconds(web)
        show(title, [call(client, each) for each in members])
        print(f"  CPU time of each: {(cpu_seconds(web) - before) / len(members) * 1000:.1f} ms")

    with running_door(folder, config) as tap:
        everybody = range(people)
        time_calls("Adding members", everybody, Client.put)
        time_calls("Repeating some of those calls", everybody[::20], Client.put)
        time_calls("Changing some", everybody[::20], partial(Client.put, until="2098-01-01"))
        time_calls("Erasing some", everybody[-taps:], lambda it, each: it.call("DELETE", each))
        client = Client(port, token("taps"))
        idle, refused, members = [], 0, range(FLOODERS, FLOODERS + taps)
        for member in members:
            client.put(member, active=False)
            refused += tap(member) is None
        for member in members:
            client.put(member)
            idle.append(tap(member))
        admitted = [each for each in idle if each]
        print(f"Straight after a call, {refused} of {taps} lapsed members were refused,")
        print(f"and {len(admitted)} of {taps} returning members were let in.")
        show("Card to relay", admitted)
        spawning = multiprocessing.get_context("spawn")
        (flooder := spawning.Process(target=flood, args=(port, token("flood")))).start()
        try:
            time.sleep(5)
            show(f"The same under {FLOODERS} clients", list(filter(None, map(tap, members))))
        finally:
            flooder.kill()


def listens(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=10_000)
    parser.add_argument("--taps", type=int, default=20)
    arguments = parser.parse_args()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as work:
        folder, config = Path(work) / "state", Path(work) / "door.toml"
        config.write_text(CONFIG.format(port=port))
        with subprocess.Popen(foveagate("--state", folder, "--config", config, "web")) as web:
            try:
                until(lambda: listens(port))
                measure(folder, config, port, web.pid, arguments.people, arguments.taps)
            finally:
                web.terminate()


if __name__ == "__main__":
    main()
