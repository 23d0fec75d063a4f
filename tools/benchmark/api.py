"""Times the API's changes among many people, and how soon each holds at the running door.

It runs only on Linux.
"""

import argparse
import http.client
import json
import multiprocessing
import os
import socket
import ssl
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
from edge.web.certificate import certificate_in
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
port = {screen}
lan = true
lan_port = {api}
"""


class Client:
    def __init__(self, folder: Path, port: int, token: str) -> None:
        trust = ssl.create_default_context(cafile=certificate_in(folder))
        self._connection = http.client.HTTPSConnection("localhost", port, context=trust)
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


def time_screen(port: int) -> list[float]:
    """The screen and its keys go through the same process as the API."""
    connection, seconds = http.client.HTTPConnection("127.0.0.1", port), []
    for _ in range(50):
        start = time.monotonic()
        connection.request("GET", "/screen/view")
        connection.getresponse().read()
        seconds.append(time.monotonic() - start)
        time.sleep(0.1)
    return seconds


def flood(folder: Path, port: int, token: str) -> None:
    def change(member: int) -> None:
        client = Client(folder, port, token)
        while True:
            for last_day in "2098-01-01", "2099-01-01":
                with suppress(RuntimeError, OSError):
                    client.put(member, until=last_day)

    for member in range(FLOODERS):
        threading.Thread(target=change, args=[member]).start()


def measure(folder: Path, config: Path, web: int, people: int, taps: int) -> None:
    port, screen = (ports := read_config(config).web).lan_port, ports.port

    def token(name: str) -> str:
        with closing(Store(folder)) as store:
            return tokens.make(store, full_admin("benchmark"), name, [Scope.PEOPLE], date.today())

    def time_calls(title: str, members: range, call: Callable[[Client, int], float]) -> None:
        client, before = Client(folder, port, token(title)), cpu_seconds(web)
        show(title, [call(client, each) for each in members])
        print(f"  CPU time of each: {(cpu_seconds(web) - before) / len(members) * 1000:.1f} ms")

    with running_door(folder, config) as tap:
        everybody = range(people)
        time_calls("Adding members", everybody, Client.put)
        time_calls("Repeating some of those calls", everybody[::20], Client.put)
        time_calls("Changing some", everybody[::20], partial(Client.put, until="2098-01-01"))
        time_calls("Erasing some", everybody[-taps:], lambda it, each: it.call("DELETE", each))
        client = Client(folder, port, token("taps"))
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
        show("The screen's view", time_screen(screen))
        spawning = multiprocessing.get_context("spawn")
        (flooder := spawning.Process(target=flood, args=(folder, port, token("flood")))).start()
        try:
            time.sleep(5)
            print(f"While {FLOODERS} clients flood the API:")
            show("Card to relay", list(filter(None, map(tap, members))))
            show("The screen's view", time_screen(screen))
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
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        screen, port = a.getsockname()[1], b.getsockname()[1]
    with tempfile.TemporaryDirectory() as work:
        folder, config = Path(work) / "state", Path(work) / "door.toml"
        config.write_text(CONFIG.format(screen=screen, api=port))
        command = foveagate("--state", folder, "--config", config, "web")
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as web:
            try:
                until(lambda: listens(port))
                measure(folder, config, web.pid, arguments.people, arguments.taps)
            finally:
                web.terminate()


if __name__ == "__main__":
    main()
